"""Whether the rows bear out a column that only its name makes a clock."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.table import Column, Floats, Rows
from reportgen.data.roles.keys import SIGNIFICANCE, codes_of
from reportgen.features.bands import between_bands

IN_ORDER = 0.8  # of the moves from one row to the next
CURVE_DEGREE = 5
MEMORY_ERRORS = 3.0
MOST_COLUMNS = 10
ROUNDING = 1e-9
ROWS_PER_PERIOD = 3
UNBROKEN = 0.95  # of the periods from each series' first to its last


def runs_like_time(times: Floats, series: Sequence[Rows], numbers: Sequence[Column]) -> bool:
    """A time that an experiment set comes in no order, and its neighbours share only its effect."""
    in_file_order = [times, times[np.lexsort(series)]] if series else [times]
    if any(map(_is_in_order, in_file_order)):
        return True
    return any(_remembers(times, each.values) for each in numbers[:MOST_COLUMNS])


def is_unbroken(times: Floats, series: Sequence[Rows]) -> bool:
    """Totals come for every period. The years of people or things leave gaps."""
    known = np.flatnonzero(~np.isnan(times))
    order = known[np.lexsort([each[known] for each in (times, *series)])]
    moves = np.diff(times[order])
    for codes in series:
        moves[np.diff(codes[order]) != 0] = 0
    steps = moves[moves > 0]
    return bool(len(steps) and len(steps) >= UNBROKEN * steps.sum() / np.median(steps))


def _is_in_order(times: Floats) -> bool:
    moves = np.diff(times[~np.isnan(times)])
    up, down = np.count_nonzero(moves > 0), np.count_nonzero(moves < 0)
    return bool(max(up, down) >= IN_ORDER * (up + down))


def _remembers(times: Floats, values: Floats) -> bool:
    """Whether each period leaves a smooth curve on the same side as the one before."""
    known = ~np.isnan(times + values)
    periods, places = np.unique(times[known], return_inverse=True)
    if len(periods) <= 2 * CURVE_DEGREE:
        return False
    means = np.bincount(places, values[known]) / np.bincount(places)
    left = means - np.polynomial.Legendre.fit(periods, means, CURVE_DEGREE)(periods)
    if not left.std() > ROUNDING * np.abs(means).max():
        return False
    # The curve takes some memory out with each term.
    kept = left[1:] @ left[:-1] / (left @ left) + (CURVE_DEGREE + 1) / len(left)
    return bool(kept > MEMORY_ERRORS / np.sqrt(len(left)))


def periods_differ(years: Floats, y: Floats) -> bool:
    """Where they do not, a test on the latest rows guards against nothing, and costs the models
    most of their rows in the early folds. A row or two in each period cannot show it."""
    known = ~np.isnan(years + y)
    years, y = years[known], y[known]
    periods = codes_of(years)
    if len(y) < ROWS_PER_PERIOD * (periods.max() + 1):
        return True
    ranks = codes_of(y).astype(float)
    return any(
        between_bands(each, ranks).p_value < SIGNIFICANCE
        for each in (periods, codes_of(years // 1))
    )
