"""`by`: a report for each value of a column, and an overview. `run.py` runs the steps.

division.py   the table in segments, and what all must agree on
readers.py    who gets which segment's mail
lanes.py      the segments sharing the cores
one.py        one segment's report, and what the overview takes from it
overview.py   the overview's numbers and files
troubles.py   what the analyst must hear
mail.py       one round of mail for all the folders
stored.py     finding a stored segment or overview
rerender.py   `render`
routing.py    `predict`
check.py      `check`
"""
