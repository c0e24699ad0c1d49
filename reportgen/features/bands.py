"""Rows in bands of a column, and how much of something else the bands explain."""

from typing import NamedTuple

import numpy as np

from reportgen.core.table import Floats, Rows

MIN_BAND_ROWS = 8
EDGE_ROWS = 20_000


class Between(NamedTuple):
    means: Floats  # of the bands that have rows
    share: float  # of the variance, beyond what chance explains
    p_value: float


def bands_of(values: Floats, count: int) -> Rows:
    """Up to `count` bands of about equal size, none of them tiny. Gaps are in band `count`."""
    gaps = np.isnan(values)
    present = values[~gaps]
    ordered = np.sort(present[:: max(1, len(present) // EDGE_ROWS)])
    starts = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1  # of each distinct value
    if len(starts) >= count:
        wanted = len(ordered) * np.arange(1, count) // count
        starts = starts[np.minimum(starts.searchsorted(wanted), len(starts) - 1)]
    bands, placed = np.zeros(len(values), np.int8), 0
    for start in starts.tolist():
        if placed + MIN_BAND_ROWS <= start <= len(ordered) - MIN_BAND_ROWS:
            bands += values >= ordered[start]
            placed = start
    bands[gaps] = count
    return bands.astype(np.intp)


def level_ranks(codes: Rows, count: int) -> Rows:
    """The most common levels by their rank. All the others are in band `count`."""
    counts = np.bincount(codes + 1)
    ranks = np.argsort(np.argsort(-counts, kind="stable"))
    return np.minimum(ranks, count)[codes + 1]


def between_bands(bands: Rows, values: Floats, rows_as_one: float = 1.0) -> Between:
    """One-way analysis of variance. Related rows tell no more than fewer unrelated ones."""
    from scipy import special

    counts = np.bincount(bands)
    used = counts > 0
    if used.sum() < 2:
        return Between(np.ones(1), np.nan, np.nan)
    means = np.bincount(bands, values)[used] / counts[used]
    total, between = np.var(values) * len(values), counts[used] @ np.square(means - values.mean())
    freedom = len(means) - 1, len(values) - len(means)
    noise = rows_as_one * (total - between) / freedom[1]
    p_value = special.fdtrc(freedom[0], freedom[1] / rows_as_one, between / freedom[0] / noise)
    return Between(means, float((between - freedom[0] * noise) / total), float(p_value))
