# A Korean report on made-up sales, with a template folder of its own and a workbook.
title: 서울 아파트 매매가 예측 (가상 데이터)
language: ko
data: ../examples/data/apartments.csv
target: 매매가
columns:
  매매가: {unit: 만 원}
  전용면적: {unit: m²}
  층: {unit: 층}
  연식: {unit: 년}
  역까지 거리: {unit: m}
models: [linear, ridge, lasso]
scenarios:
  마포구 신축 84: {자치구: 마포구, 전용면적: 84, 연식: 2}
  노원구 구축 59: {자치구: 노원구, 전용면적: 59, 연식: 30}
report:
  accent: "#23685a"
  templates: ../examples/templates
  sections: [summary, contents, changes, drivers, scenarios, models, accuracy, checks, coefficients, data, method, signoff]
output: {dir: ../reports/apartments, formats: [html, pdf, xlsx]}
