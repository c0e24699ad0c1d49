"""Ranges from the errors of backtests: for each step, and for sums of forecasts."""

import numpy as np
from scipy import special

from reportgen.core.table import Floats
from reportgen.forecast.gaps import known_mean, or_zero

ENOUGH_ERRORS = 100  # a step with fewer borrows from its neighbours
HALF_SURE = 10  # errors that count as much as the assumption that they are normal
MEAN_TO_DEVIATION = np.sqrt(np.pi / 2)
UNSEEN = 1.25  # errors ahead against moves within the past, whose pattern was fitted to them
MOST_MULTIPLE = 50
ENOUGH_SUMS = 60


def multipliers(sizes: Floats, level: float) -> Floats:
    """How many spreads reach `level` of the errors, for each step.

    `sizes` are absolute errors in spreads, as origins × series × steps.
    """
    sizes = np.minimum(sizes, MOST_MULTIPLE)  # a series that was flat has no spread to speak of
    assumed = special.ndtri((1 + level) / 2) * MEAN_TO_DEVIATION * UNSEEN
    counts = np.isfinite(sizes).sum(axis=(0, 1))
    found = np.full(len(counts), assumed)
    for step in range(len(counts)):
        distance = np.abs(np.arange(len(counts)) - step)
        enough = np.bincount(distance, counts).cumsum() >= ENOUGH_ERRORS
        near = sizes[:, :, distance <= (enough.argmax() if enough.any() else len(counts))]
        tested = np.isfinite(near).any(axis=2).sum()
        if tested:
            measured = np.quantile(near[np.isfinite(near)], level)
            found[step] += (measured - assumed) * tested / (tested + HALF_SURE)
    return found


def reach_of_sums(
    errors: Floats, reaches: Floats, apart: Floats, level: float, free: float
) -> Floats:
    """The share of its parts' summed ranges that a sum needs, since their errors partly cancel.

    `errors` and `reaches` are sums in the backtests. `apart` is the share that independent errors
    would need, and `free` is about how many of the errors are independent of each other.
    """
    ratios = np.abs(errors[reaches > 0] / reaches[reaches > 0])
    ratios = ratios[np.isfinite(ratios)]
    if not len(ratios):
        return np.ones_like(apart)
    if free >= ENOUGH_SUMS:
        share = np.quantile(ratios, level)
    else:
        share = special.stdtrit(free + 1, (1 + level) / 2) * np.sqrt(known_mean(ratios**2))
    return np.clip(share, np.minimum(or_zero(apart), 1), 1)
