"""Rows that belong together though no column names their group, as in a panel without its key."""

import numpy as np

from reportgen.analysis.covariance import lag_correlation
from reportgen.analysis.uncertainty import Uncertainty
from reportgen.core.table import Dataset, Rows

ALIKE, CHANCE_ERRORS = 0.3, 4
APART = 1 / 3  # of the neighbours' correlation, across a change of group
FEWEST_CHANGES, FEWEST_RUNS = 20, 30
LARGEST_RUN = 0.1  # of the rows


def hidden_groups(dataset: Dataset, errors: Uncertainty) -> Rows | None:
    """Each row's run of neighbours, where errors are alike until certain columns change.

    A table that is merely sorted by its target has no such columns.
    """
    rows, residuals = errors.sandwich.rows, errors.sandwich.residuals
    if len(rows) < 2 * FEWEST_RUNS:
        return None
    alike = lag_correlation(residuals)
    if not alike > max(ALIKE, CHANCE_ERRORS / np.sqrt(len(rows))):
        return None
    ends = np.zeros(len(rows) - 1, bool)
    for name in dataset.features:
        values = np.nan_to_num(dataset.columns[name].values[rows])
        changes = values[1:] != values[:-1]
        if FEWEST_CHANGES <= np.count_nonzero(changes) <= len(rows) / 2:
            across = np.corrcoef(residuals[:-1][changes], residuals[1:][changes])[0, 1]
            ends |= changes & (across < APART * alike)
    runs = np.searchsorted(rows[1:][ends], np.arange(len(dataset.y)), side="right")
    sizes = np.bincount(runs)
    return runs if len(sizes) >= FEWEST_RUNS and sizes.max() <= LARGEST_RUN * len(runs) else None
