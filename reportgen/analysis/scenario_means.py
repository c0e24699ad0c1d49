"""How well each scenario's average is known, and its difference from the first one's."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.contrasts import NUDGE, Contrast, Probe
from reportgen.core.inference import Interval, ScenarioMean
from reportgen.core.table import Columns, Floats

ONE = slice(0, 1)


@dataclass(frozen=True)
class _Point:
    mean: Floats  # with its interval's ends
    gradient: Floats  # on the model's scale
    slope: float  # of the mean against that scale
    levels: list[int]  # of the absorbed categories, whose errors are not known


def scenario_means(probe: Probe, rows: list[Columns]) -> list[ScenarioMean]:
    """Each row needs every input of the probe's fit."""
    points = [_point(probe, row) for row in rows]
    return [
        ScenarioMean(
            estimate=each.mean[0],
            ci_low=np.nan if each.levels else each.mean[1],
            ci_high=np.nan if each.levels else each.mean[2],
            difference=None if each is points[0] else _difference(probe, each, points[0]),
        )
        for each in points
    ]


def _with_ends(probe: Probe, value: float, gradient: Floats) -> Floats:
    return np.array([value, *probe.interval(Contrast([], np.empty(0), value, gradient))])


def _point(probe: Probe, row: Columns) -> _Point:
    fit = probe.fit
    response = fit.response.model_copy(update={"upper": None})
    fitted = float(fit.evaluate([fit], row, ONE)[0, 0])
    gradient = probe.uncertainty.table.linearised.gradient(row, np.ones((1, 1)))[0]
    exposure, nudge = response.exposures(row, ONE), NUDGE * max(abs(fitted), 1)
    before, after = response.restore(fitted + np.array([-nudge, nudge])) * exposure
    return _Point(
        mean=response.restore(_with_ends(probe, fitted, gradient)) * exposure,
        gradient=gradient,
        slope=(after - before) / (2 * nudge),
        levels=[int(each.slots(row, ONE)[0]) for each in fit.design.encoder.absorbed],
    )


def _difference(probe: Probe, point: _Point, first: _Point) -> Interval:
    # Within absorbed levels, only the step from the first scenario has a known error.
    first_slope = point.slope if point.levels else first.slope
    gradient = point.slope * point.gradient - first_slope * first.gradient
    estimate, low, high = _with_ends(probe, point.mean[0] - first.mean[0], gradient)
    if point.levels != first.levels:
        low = high = np.nan
    return Interval(estimate=estimate, ci_low=low, ci_high=high)
