# y = 3x + 5 with noise, by least squares and by gradient descent.
data: ../examples/data/line.csv
target: y
split: {test_size: 0}
models:
  - linear
  - {type: gradient_descent, params: {learning_rate: 0.01, epochs: 1000}}
output: {dir: ../reports/line}
