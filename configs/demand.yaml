# Made-up weekly sales in four regions. The last eight weeks have no sales yet, only the promotions
# that are planned; a promotion adds 30%.
title: Weekly demand
data: ../examples/data/demand.csv
target: units
forecast: {horizon: 8}
output: {dir: ../reports/demand, formats: [html, pdf, xlsx]}
