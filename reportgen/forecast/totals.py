"""Forecasts added up over the series, over the horizon, or over both, each with its own range."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.table import Floats
from reportgen.forecast.backtest import Trials
from reportgen.forecast.gaps import or_zero
from reportgen.forecast.ranges import reach_of_sums

SERIES, STEPS = 1, 2  # axes of the trials


@dataclass(frozen=True, eq=False)
class Sums:
    prediction: Floats
    lower: Floats
    upper: Floats


def summed(trials: Trials, axes: tuple[int, ...], level: float) -> Sums:
    """The present forecast, with the summed axes gone."""
    chosen, actual = trials.chosen, trials.actual
    _, count, horizon = chosen.shape
    below, above = or_zero(chosen - trials.lower), or_zero(trials.upper - chosen)
    errors = or_zero(actual - chosen).sum(axes)[:-1]
    tested = np.isfinite(actual)
    downs, ups = ((side * tested).sum(axes)[:-1] for side in (below, above))
    reaches = np.where(errors < 0, downs, ups)

    span = trials.origins[-1] - trials.origins[0]
    if STEPS in axes:
        # Errors cancel less over a part of the horizon, so the nearly whole ones are used.
        steps = tested[:-1].any(axis=SERIES).sum(axis=1)
        reaches[steps < 0.75 * horizon] = 0
        free = min(len(errors), max(1, span / horizon))
    else:
        free = min(len(errors), max(1, 2 * span / horizon))
    if SERIES not in axes:
        free *= count

    widths = (below + above)[-1:]
    apart = np.sqrt((widths**2).sum(axes)) / np.maximum(widths.sum(axes), 1e-300)
    share = reach_of_sums(errors, reaches, apart[0], level, free)
    prediction, down, up = (or_zero(each[-1:]).sum(axes)[0] for each in (chosen, below, above))
    return Sums(prediction, prediction - share * down, prediction + share * up)
