title: Sales outlook
data: {path: sales.csv, max_age: 90d}   # the made-up days start two months ago
target: sales
by: region
forecast: {horizon: 7}
columns:
  sales: {unit: $}

schedule: {cron: "* * * * *"}   # every minute, to have something to watch; nightly is "0 2 * * *"

email:
  smtp: {host: 127.0.0.1, port: 1025, security: none}   # inbox.py listens here
  from: Reports <reports@example.org>
  to: [director@example.org]    # the overview
  to_by:                        # each region's own report
    North: north@example.org
    South: south@example.org
    West: west@example.org
  alert_to: [analyst@example.org]
