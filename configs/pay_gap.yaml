# Made-up salaries. How large is the gap between women and men, and how much of it is left
# between people in the same job?
title: Gender pay gap
data: ../examples/data/pay.csv
target: salary
focus: gender
columns:
  salary: {unit: $}
  gender: {reference: man}
  grade: {reference: junior}
models:
  - {type: linear, name: same experience, formula: "log(salary) ~ gender + experience"}
  - {type: linear, name: same department, formula: "log(salary) ~ gender + experience + department"}
  - {type: linear, name: same job, formula: "log(salary) ~ gender + experience + department + grade"}
output: {dir: ../reports/pay_gap}
