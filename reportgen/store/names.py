"""The files of a stored run."""

RESULTS = "results.json"
CHARTS = "charts.json"
SUMMARY = "summary.json"
CONFIG = "config.json"
TEST_PREDICTIONS = "test_predictions.csv"
FORECAST = "forecast.csv"  # a forecast has this, and neither rows nor a model
LATEX = "coefficients.tex"
STATSMODELS = "statsmodels.txt"
ROW_KEYS = "rows.npy"
MODEL = "model.json"
ESTIMATOR = "model.skops"
LETTER = "letter.json"
CHART = "chart.png"
LOG = "run.log"
FAILURE = "failure.json"  # of a failed run, in place of all those
# Empty files, so that finding undelivered mail opens no run.
MAIL_OWED = "mail-owed"
MAIL_RELEASED = "mail-released"
MAIL_HELD = "mail-held"
WITHDRAWN = "withdrawn"  # a segment's run that nobody was sent, since its overview never came
OVERVIEW = "overview"  # the run is an overview of segments, and has no model
