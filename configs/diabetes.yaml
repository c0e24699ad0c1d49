# The demo: 442 patients from Efron, Hastie, Johnstone and Tibshirani (2004), via scikit-learn.
title: Diabetes progression after one year
data: {builtin: diabetes}
target: target
columns:
  target: {label: Disease progression, unit: points}
  age: {label: Age, unit: years}
  sex: {label: Sex, kind: category}
  bmi: {label: Body mass index, unit: kg/m²}
  bp: {label: Blood pressure, unit: mmHg}
  s1: {label: Total cholesterol, unit: mg/dL}
  s2: {label: LDL cholesterol, unit: mg/dL}
  s3: {label: HDL cholesterol, unit: mg/dL}
  s4: {label: Cholesterol ratio}
  s5: {label: Log triglycerides}
  s6: {label: Blood sugar, unit: mg/dL}
scenarios:
  Lean: {bmi: 21, bp: 80}
  Obese with high blood pressure: {bmi: 34, bp: 115}
output: {dir: ../reports/diabetes}
