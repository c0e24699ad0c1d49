# California housing (Pace and Barry, 1997). scikit-learn downloads it once.
title: California house values
data: {builtin: california_housing}
target: MedHouseVal
columns:
  MedHouseVal: {label: House value, unit: × $100k}
  MedInc: {label: Median income, unit: × $10k}
  HouseAge: {label: House age, unit: years}
  AveRooms: {label: Rooms per home}
  AveBedrms: {label: Bedrooms per home}
  AveOccup: {label: People per home}
  Latitude: {unit: °}
  Longitude: {unit: °}
models:
  - linear
  - {type: ridge, grid: {alpha: [0.01, 0.1, 1, 10, 100]}}
  - {type: ridge, name: ridge 1, params: {alpha: 1}}
  - {type: ridge, name: ridge 10, params: {alpha: 10}}
  - {type: lasso, name: lasso 0.01, params: {alpha: 0.01}}
  - {type: lasso, name: lasso 0.1, params: {alpha: 0.1}}
  - {type: elasticnet, params: {alpha: 0.01, l1_ratio: 0.5}}
output: {dir: ../reports/california}
