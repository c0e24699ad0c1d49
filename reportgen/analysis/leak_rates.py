"""A target that is one column at a rate set by another, as a price in each year's money is."""

from collections.abc import Iterator

import numpy as np

from reportgen.analysis.leak_copies import Pair
from reportgen.analysis.leak_rules import (
    EXACT_SHARE,
    MAX_COMBINED_COLUMNS,
    MAX_ROUNDING,
    Values,
    rounding_step,
)
from reportgen.core.calendar_parts import calendar_part
from reportgen.core.table import Dataset, Floats, Rows

FEWEST_ROWS, ROWS_PER_RATE = 20, 3
FEWEST_PERIODS, FAR = 40, 9  # rows of a series, in order of time
MANY_PERIODS, SLIGHT = 120, 0.005  # in fewer, noise of over half a percent can pass for wandering
SMOOTH = 0.1  # of the target's jumps from row to row
WANDERS = 2  # a random walk strays three times as much over `FAR` rows, and noise no more at all

Key = tuple[str, Floats]  # a column's name, and its values or its periods


def keys_of(dataset: Dataset, names: list[str], rows: Rows) -> Iterator[Key]:
    """An index is set for a year, a quarter or a month, whatever the day of the row."""
    found = dataset.arrangement
    for name in names:
        column = dataset.columns[name]
        values = column.values[rows]
        yield name, values
        if column.kind == "date":
            years = calendar_part("year", values)
            yield name, years
            for part in ("quarter", "month"):
                yield name, 100 * years + calendar_part(part, values)
    if found.time and found.time_parts and found.times is not None:
        yield ", ".join([found.time, *found.time_parts]), found.times[rows]


def amount_and_key(amounts: Values, keys: list[Key], y: Floats) -> tuple[str, str] | None:
    """`amounts` are in order of their correlation with the target."""
    coded = [(key, np.unique(values, return_inverse=True)[1]) for key, values in keys]
    coarse = [(key, codes) for key, codes in coded if (codes.max() + 1) * ROWS_PER_RATE <= len(y)]
    coarse.sort(key=lambda each: each[1].max())
    for name in list(amounts)[:MAX_COMBINED_COLUMNS]:
        x = amounts[name]
        # Nil is nil at any rate. The largest amounts come first, since they show a rate best.
        rows = np.flatnonzero(np.isfinite(x) & ((x != 0) | (y != 0)))
        rows = rows[np.argsort(-np.abs(x[rows]), kind="stable")]
        if len(rows) < FEWEST_ROWS:
            continue
        steps = rounding_step(x), rounding_step(y)
        for key, codes in coarse:
            if key != name and _has_rates(x[rows], y[rows], codes[rows], *steps):
                return name, key
    return None


def _has_rates(x: Floats, y: Floats, codes: Rows, x_step: float, y_step: float) -> bool:
    _, first, level = np.unique(codes, return_index=True, return_inverse=True)
    rates = (y[first] / x[first])[level]
    # A row with the amount that its rate was read from would agree with it in any table.
    tells = x != x[first][level]
    if np.count_nonzero(tells) < max(FEWEST_ROWS, len(x) / 2) or len(set(rates[tells])) < 2:
        return False
    slack = np.fmin(y_step + np.abs(rates) * x_step, MAX_ROUNDING * y.std())
    exact = np.abs(rates * x - y) <= slack + 1e-9 * np.abs(y)
    # Where rounding hides the amount's part, the key alone would do as well.
    moves = np.abs(y - y[first][level]) > slack
    # A count that creeps up is its last value at any rate near 1, to within rounding.
    differs = np.abs((rates - np.median(rates)) * x) > 2 * slack
    is_exact = exact[tells].mean() >= EXACT_SHARE
    return bool(is_exact and moves[tells].mean() > 0.5 and differs.mean() > 1 - EXACT_SHARE)


def indexed_copy(dataset: Dataset, names: list[str]) -> str | None:
    """Where too few rows share a date to show its rate, the dates around them show it.

    Sales follow units at a price that drifts too, so the column must be named like the target.
    """
    found, y = dataset.arrangement, dataset.y
    if found.times is None:
        return None
    keys = [dataset.columns[name].values for name in found.series if name in dataset.columns]
    for name in names[:MAX_COMBINED_COLUMNS]:
        x = dataset.columns[name].values
        if not Pair(name, dataset.target, x, y).are_named_alike:
            continue
        rows = np.flatnonzero((x > 0) & (y > 0) & np.isfinite(found.times))
        # Last year's sales, or a list price that is mostly paid, hold the target's own values.
        if 2 * np.isin(x[rows], y).sum() > len(rows):
            continue
        rows = rows[np.lexsort([each[rows] for each in (found.times, *keys)])]
        series = np.zeros(len(rows), np.intp)
        for key in keys:
            series[1:] += np.cumsum(np.diff(key[rows]) != 0)
        if _follows_an_index(x[rows], y[rows], found.times[rows], series):
            return name
    return None


def _follows_an_index(x: Floats, y: Floats, times: Floats, series: Rows) -> bool:
    """A list price misses each row by noise of its own. An index has none, and only wanders."""
    periods = np.count_nonzero(series[2 * FAR :] == series[: -2 * FAR])
    if periods < FEWEST_PERIODS:
        return False
    rates = np.log(y / x)
    slack = rounding_step(x) / x + rounding_step(y) / y
    is_tied = (np.diff(times) == 0) & (np.diff(series) == 0)
    agrees = np.abs(np.diff(rates)) <= slack[1:] + slack[:-1]
    if is_tied.any() and agrees[is_tied].mean() < EXACT_SHARE:
        return False
    near, far = (_roughness(rates, series, gap) for gap in (1, FAR))
    jumps = _roughness(np.log(y), series, 1)
    # A target without jumps is at a smooth rate to its own last value.
    if jumps < SLIGHT or (periods < MANY_PERIODS and near > SLIGHT):
        return False
    return near < SMOOTH * jumps and far > WANDERS * near


def _roughness(values: Floats, series: Rows, gap: int) -> float:
    """How far a row usually lies from the middle of those `gap` rows before and after it."""
    misses = values[gap:-gap] - (values[: -2 * gap] + values[2 * gap :]) / 2
    return float(np.median(np.abs(misses[series[: -2 * gap] == series[2 * gap :]])))
