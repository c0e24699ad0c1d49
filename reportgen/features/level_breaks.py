"""What it takes for a move in a series to count as one step to a new level."""

import math

import numpy as np

from reportgen.core.table import Floats

FEWEST_PERIODS, FEWEST_ON_A_SIDE = 20, 5
SIGNIFICANCE = 0.001  # over all the places where it might lie
LEAD_OVER_A_CURVE = 8  # twice the log of the likelihoods' ratio
WANDERS = 0.7  # of a residual, left in the next: a series that only wanders has such steps too


def periods_behind_a_step(left: Floats, curved: float) -> float | None:
    """How many independent periods the step's residuals are worth. None where they wander, or
    where a smooth curve, whose squares add up to `curved`, does about as well."""
    kept = _persistence(left)
    if kept > WANDERS:
        return None
    independent = len(left) * (1 - kept) / (1 + kept)
    return independent if curved > left @ left * math.exp(LEAD_OVER_A_CURVE / independent) else None


def _persistence(left: Floats) -> float:
    """How much of a residual is left in the next, or as much as would explain their slow swings."""
    variance, window = left @ left or np.inf, math.isqrt(len(left))
    slow = np.square(np.convolve(left, np.ones(window))).sum() / window / variance
    kept = max(left[1:] @ left[:-1] / variance, (slow - 1) / (slow + 1), 0)
    return float(kept + (2 + 4 * kept) / len(left))  # fitting the step takes some of it out
