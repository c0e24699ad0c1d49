# y = 0.5x² - 2x + 3 with noise: too low a degree, the right one, and too high a one.
data: ../examples/data/parabola.csv
target: y
split: {test_size: 0}
models:
  - {type: polynomial, grid: {degree: [1, 2, 10]}}
  - {type: polynomial, name: degree 1, params: {degree: 1}}
  - {type: polynomial, name: degree 10, params: {degree: 10}}
output: {dir: ../reports/parabola}
