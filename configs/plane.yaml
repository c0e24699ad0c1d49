# y = 3 x1 + 5 x2 + 7 with noise, drawn as a plane.
data: ../examples/data/plane.csv
target: y
split: {test_size: 0}
models:
  - linear
output: {dir: ../reports/plane}
