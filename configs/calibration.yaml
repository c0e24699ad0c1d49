# A made-up immunoassay: eight standards in triplicate, blanks among them.
# Read samples off the curve with `reportgen predict --inverse`.
title: Assay calibration
data: ../examples/data/calibration.csv
target: absorbance
features: [concentration]
columns:
  concentration: {unit: ng/mL}
split: {test_size: 0}
models:
  - {type: curve, form: four_parameter_logistic}
intervals: {prediction: 0.95}
output: {dir: ../reports/calibration}
