"""One move to a new level, which a regression on time would tell as a steady trend."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.analysis.contrasts import Probe, with_settings
from reportgen.analysis.date_claims import daily_pace, fitted_step
from reportgen.analysis.sampling import spread_out
from reportgen.analysis.uncertainty import two_sided
from reportgen.core.drivers import Claim, Driver
from reportgen.core.table import Dataset, Floats
from reportgen.features.level_breaks import (
    FEWEST_ON_A_SIDE,
    FEWEST_PERIODS,
    SIGNIFICANCE,
    periods_behind_a_step,
)

MOST_ROWS = 20_000
FEWEST_YEARS = 3  # in two, with the weeks or months taken out, any trend is left as one step
ROUNDING = 1e-9


@dataclass(frozen=True)
class _Course:
    """The target in each period, with every effect taken out but the trend over time."""

    times: Floats
    values: Floats  # ratios, where differences are told in percent


def level_shift(probe: Probe, dataset: Dataset) -> Claim | None:
    """The regression's own, or one that follows the periods clearly better than a parabola."""
    if step := fitted_step(probe, str(dataset.arrangement.time)):
        return step.claim(probe) if step.p_value(probe) < 1 - probe.confidence else None
    course = _course(probe, dataset)
    if course is None:
        return None
    values, count = course.values, len(course.values)
    at = _best_break(values)
    sides = values[:at], values[at:]
    left = np.concatenate([side - side.mean() for side in sides])
    parabola = np.polynomial.Polynomial.fit(course.times, values, 2)
    stepped, curved = left @ left, np.square(values - parabola(course.times)).sum()
    if not curved > max(stepped, ROUNDING * (values @ values)):
        return None
    if (independent := periods_behind_a_step(left, curved)) is None:
        return None
    levels = np.array([side.mean() for side in sides])
    errors = np.sqrt([side.var(ddof=1) / len(side) * count / independent for side in sides])
    if probe.in_percent:
        levels, errors = np.log(levels), errors / levels
    size, error = levels[1] - levels[0], float(np.hypot(*errors))
    freedom = max(min(map(len, sides)) * independent / count, FEWEST_ON_A_SIDE - 1)
    if not count * two_sided(np.divide(size, error), independent) < SIGNIFICANCE:
        return None
    margin = special.stdtrit(freedom, (1 + probe.confidence) / 2) * error
    return Claim(
        shape="shift",
        start=course.times[at],
        effect=probe.told(size),
        low=probe.told(size - margin),
        high=probe.told(size + margin),
        percent=probe.in_percent,
    )


def with_shift(driver: Driver, shift: Claim, is_a_date: bool, is_a_term: bool) -> Driver:
    """In place of a trend that was fitted without it. A date keeps its other effects."""
    claims = [Claim(**driver.model_dump(include=set(Claim.model_fields))), *driver.also]
    claims = claims if driver.stated and (is_a_date or is_a_term) else []
    claims = [shift if each.shape == "trend" and not is_a_term else each for each in claims]
    first, *also = claims if shift in claims else [shift, *claims]
    kept = driver.model_dump(include={"column", "importance", "overlaps"})
    moves_with = driver.moves_with if driver.stated else []
    return Driver(**kept, **dict(first), stated=True, also=also, moves_with=moves_with)


def _best_break(values: Floats) -> int:
    """The first period of the later level."""
    count = len(values)
    before = np.arange(FEWEST_ON_A_SIDE, count - FEWEST_ON_A_SIDE + 1)
    totals = np.cumsum(values - values.mean())[before - 1]
    return int(before[np.argmax(np.square(totals) / (before * (count - before)))])


def _course(probe: Probe, dataset: Dataset) -> _Course | None:
    times, name, fit = dataset.arrangement.times, dataset.arrangement.time, probe.fit
    if times is None or name is None or probe.absorbs(name) or fit.response.quantile:
        return None
    if probe.censoring:  # its predictions are not of the recorded values
        return None
    rows = probe.uncertainty.table.fitted_rows.ascending()
    rows = rows[np.isfinite(times[rows])]
    rows = rows[spread_out(len(rows), MOST_ROWS)]
    periods, places = np.unique(times[rows], return_inverse=True)
    if len(periods) < FEWEST_PERIODS:
        return None
    if dataset.arrangement.time_parts and len(np.unique(periods // 1)) < FEWEST_YEARS:
        return None
    columns = {each: dataset.columns[each].take(rows) for each in fit.needs}
    if name not in fit.inputs:
        expected = fit.predict(columns, len(rows))
    elif columns[name].kind == "date":
        trend = daily_pace(probe, dataset.columns[name]) * (times[rows] - periods.mean())
        predicted = fit.predict(columns, len(rows))
        expected = predicted * np.exp(-trend) if probe.in_percent else predicted - trend
    else:
        middle = np.quantile(columns[name].values, 0.5, method="nearest")
        expected = fit.predict(with_settings(columns, [{name: middle}]), len(rows))
    weights = dataset.weights(rows)
    weights = np.ones(len(rows)) if weights is None else weights
    actual = np.bincount(places, weights * dataset.y[rows])
    if probe.in_percent:
        values = actual / np.bincount(places, weights * expected)
    else:
        exposures = fit.response.exposures(dataset.columns, rows)
        gaps = actual - np.bincount(places, weights * expected)
        values = gaps / np.bincount(places, weights * exposures)
    return _Course(periods, values) if np.isfinite(values).all() else None
