title: Apartment prices
data: sales.csv
target: price
columns:
  price: {label: Sale price, unit: USD}
  area: {unit: m²}

gate: {min: {r2: 0.7}}
schedule: {cron: "* * * * *"}   # every minute, to have something to watch; nightly is "0 2 * * *"

email:
  smtp: {host: 127.0.0.1, port: 1025, security: none}   # inbox.py listens here
  from: Reports <reports@example.org>
  to: [team@example.org]
  alert_to: [analyst@example.org]
