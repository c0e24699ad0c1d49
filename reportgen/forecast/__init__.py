"""Looking ahead: a table as series, the methods, their backtests and their ranges."""
