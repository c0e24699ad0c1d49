# y = 2 exp(0.3x) with noise, as a formula and as a named form.
data: ../examples/data/growth.csv
target: y
split: {test_size: 0}
models:
  - linear
  - {type: curve, formula: "a * exp(b * x)", start: {a: 1, b: 0.1}}
  - {type: curve, name: power law, form: power}
output: {dir: ../reports/growth}
