"""Patterns left in the residuals, measured as effect sizes with their significance."""

from collections.abc import Callable

import numpy as np
from scipy import special

from reportgen.analysis.sampling import spread_out
from reportgen.analysis.sandwich import lag_correlation
from reportgen.core.measurements import Pattern, Residuals
from reportgen.core.table import Column, Floats, Rows

MIN_ROWS = 30
MIN_BAND_ROWS = 8
SCREENING_ROWS = 20_000  # enough to pick the column that is then measured on every row
MAX_COLUMNS = 60
BEND_BANDS = 8
FAN_BANDS = 5

Measure = Callable[[Floats, Floats], tuple[float, float]]


def measure_residuals(
    residuals: Floats, fitted: Floats, rows: Rows, columns: list[Column], target_spread: float
) -> Residuals | None:
    """`rows` are in time order where there is one; `columns` are numbers, most important first."""
    centred = residuals - residuals.mean()
    squares = np.square(centred)
    variance = squares.mean()
    if len(rows) < MIN_ROWS or not 1e-9 * target_spread < np.sqrt(variance) < np.inf:
        return None
    few = spread_out(len(rows), SCREENING_ROWS)
    # A few wild rows are the business of other checks.
    tamed = np.clip(centred, *np.quantile(centred[few], [0.005, 0.995]))
    screened = {None: fitted[few]} | {
        column.name: column.values[rows[few]] for column in columns[:MAX_COLUMNS]
    }

    def strongest(measure: Measure) -> Pattern | None:
        found = {name: measure(values, tamed[few]) for name, values in screened.items()}
        usable = [name for name in found if np.isfinite(found[name]).all()]
        if not usable:
            return None
        name = max(usable, key=lambda name: (found[name][1] * len(usable) < 1e-3, found[name][0]))
        size, p_value = found[name]
        if len(few) < len(rows):
            values = next((each.values[rows] for each in columns if each.name == name), fitted)
            size, p_value = measure(values, tamed)
        return Pattern(name, size, min(1.0, p_value * len(usable)))

    return Residuals(
        rows=len(rows),
        bend=strongest(_bend),
        fan=strongest(_fan),
        lag_correlation=lag_correlation(tamed),
        skew=float(squares @ centred / len(rows) / variance**1.5),
        excess_kurtosis=float(squares @ squares / len(rows) / variance**2 - 3),
    )


def _bands(values: Floats, residuals: Floats, count: int) -> tuple[Rows, Floats]:
    """Each row's band of about equal size, without gaps and without tiny bands."""
    if np.isnan(values).any():
        residuals, values = residuals[~np.isnan(values)], values[~np.isnan(values)]
    bands = np.zeros(len(values), np.int8)
    ordered = np.sort(values[:: max(1, len(values) // SCREENING_ROWS)])
    count, placed = min(count, len(values) // MIN_BAND_ROWS), 0
    for band in range(1, count):
        edge = ordered[len(ordered) * band // count]
        sides = (int(ordered.searchsorted(edge, "left")), int(ordered.searchsorted(edge, "right")))
        for below in sides[: 1 + (sides[0] < placed + MIN_BAND_ROWS)]:
            if placed + MIN_BAND_ROWS <= below <= len(ordered) - MIN_BAND_ROWS:
                bands += values >= ordered[below]
                placed = below
    return bands.astype(np.intp), residuals


def _between_bands(bands: Rows, values: Floats) -> tuple[Floats, float, float]:
    """One-way analysis of variance: the bands' means, the share explained, and its p-value."""
    counts = np.bincount(bands)
    if len(counts) < 2:
        return np.ones(1), np.nan, np.nan
    means = np.bincount(bands, values) / counts
    total, between = np.var(values) * len(values), counts @ np.square(means - values.mean())
    freedom = len(counts) - 1, len(values) - len(counts)
    noise = (total - between) / freedom[1]
    p_value = special.fdtrc(*freedom, between / freedom[0] / noise)
    return means, float((between - freedom[0] * noise) / total), float(p_value)


def _bend(values: Floats, residuals: Floats) -> tuple[float, float]:
    bands, residuals = _bands(values, residuals, BEND_BANDS)
    if bands.max(initial=0) < 2:  # two points cannot show a bend
        return np.nan, np.nan
    _, share, p_value = _between_bands(bands, residuals)
    return share, p_value


def _fan(values: Floats, residuals: Floats) -> tuple[float, float]:
    bands, residuals = _bands(values, residuals, FAN_BANDS)
    means, _, _ = _between_bands(bands, residuals)
    sizes, _, p_value = _between_bands(bands, np.abs(residuals - means[bands]))
    return float(sizes.max() / sizes.min()), p_value
