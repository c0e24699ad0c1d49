# Twenty features, of which five matter. Lasso finds them.
data: ../examples/data/sparse.csv
target: y
split: {test_size: 0}
models:
  - linear
  - ridge
  - {type: lasso, params: {alpha: 0.1}}
output: {dir: ../reports/sparse}
