"""How well each scenario's average is known, and its difference from the first one's."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.contrasts import NUDGE, Contrast, Probe
from reportgen.core.inference import Interval, ScenarioMean
from reportgen.core.table import Columns, Floats

ONE = slice(0, 1)

Clip = Callable[[Floats], Floats]


@dataclass(frozen=True)
class _Point:
    mean: Floats  # with its interval's ends
    gradient: Floats  # on the model's scale
    slope: float  # of the mean against that scale
    levels: list[int]  # of the absorbed categories, whose errors are not known
    at_limit: bool  # the regression has passed it, so its errors do not hold there


def scenario_means(probe: Probe, rows: list[Columns], within_limits: Clip) -> list[ScenarioMean]:
    """Each row needs every input of the probe's fit."""
    points = [_point(probe, row, within_limits) for row in rows]
    return [
        ScenarioMean(
            estimate=each.mean[0],
            ci_low=np.nan if each.levels or each.at_limit else each.mean[1],
            ci_high=np.nan if each.levels or each.at_limit else each.mean[2],
            difference=_difference(probe, each, points[0], within_limits) if at else None,
            at_limit=each.at_limit,
        )
        for at, each in enumerate(points)
    ]


def _with_ends(probe: Probe, value: float, gradient: Floats) -> Floats:
    return np.array([value, *probe.interval(Contrast([], np.empty(0), value, gradient))])


def _point(probe: Probe, row: Columns, within_limits: Clip) -> _Point:
    fit = probe.fit
    response = fit.response.model_copy(update={"lower": None, "upper": None})
    fitted = float(fit.evaluate([fit], row, ONE)[0, 0])
    gradient = probe.uncertainty.table.linearised.gradient(row, np.ones((1, 1)))[0]
    exposure, nudge = response.exposures(row, ONE), NUDGE * max(abs(fitted), 1)
    before, after = response.restore(fitted + np.array([-nudge, nudge])) * exposure
    unlimited = response.restore(_with_ends(probe, fitted, gradient)) * exposure
    mean = within_limits(unlimited)
    return _Point(
        mean=mean,
        gradient=gradient,
        slope=(after - before) / (2 * nudge),
        levels=[int(each.slots(row, ONE)[0]) for each in fit.design.encoder.absorbed],
        at_limit=bool(abs(mean[0] - unlimited[0]) > 0),
    )


def _difference(probe: Probe, point: _Point, first: _Point, within_limits: Clip) -> Interval:
    # Within absorbed levels, only the step from the first scenario has a known error.
    first_slope = point.slope if point.levels else first.slope
    gradient = point.slope * point.gradient - first_slope * first.gradient
    estimate, low, high = _with_ends(probe, point.mean[0] - first.mean[0], gradient)
    widest = np.ptp(within_limits(np.array([-np.inf, np.inf])))
    low, high = np.clip([low, high], -widest, widest)
    if point.levels != first.levels or point.at_limit or first.at_limit:
        low = high = np.nan
    return Interval(estimate=estimate, ci_low=low, ci_high=high)
