"""`by`: a report for each value of a column, and an overview. `run.py` runs the steps.

division.py   the table in segments, and what all must agree on
readers.py    who gets which segment's mail
lanes.py      the segments sharing the cores
one.py        one segment's report
figures.py    what the overview takes from it
forecasts.py  the time and series that forecasts share, and their one table
overview.py   the overview's numbers and files
troubles.py   what the analyst must hear
mail.py       one round of mail for all the folders
stored.py     finding a stored segment or overview
predict.py    `predict`: each segment's model
router.py     `predict`: each row to its model
check.py      `check`
"""
