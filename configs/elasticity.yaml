# Made-up weekly sales of one product in 40 stores. How many fewer are sold when it is 1% dearer?
title: Price elasticity
data: ../examples/data/prices.csv
target: units
focus: price
groups: store
columns:
  price: {unit: $}
  units: {label: units sold}
models:
  - {type: linear, name: across stores, formula: "log(units) ~ log(price) + display"}
  - {type: linear, name: within stores, formula: "log(units) ~ log(price) + display | store"}
scenarios:
  Today: {price: 3.00}
  Ten cents dearer: {price: 3.10}
output: {dir: ../reports/elasticity}
