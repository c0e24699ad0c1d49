"""The report card of a forecast, and what its result amounts to."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from reportgen.checks import data, history
from reportgen.checks.card import judge
from reportgen.checks.conclusions import conclude
from reportgen.checks.evidence import Evidence, Flag, Judgement, Pass
from reportgen.checks.fit import range_fell_short
from reportgen.config.schema import Config
from reportgen.core.conclusions import ChoiceReason, Conclusions
from reportgen.core.forecast import BLENDED, Forecast
from reportgen.core.measurements import Edge, Measurements, Skill
from reportgen.core.record import FindingCode
from reportgen.core.result import Result

CLEARLY_WORSE = 1.1  # times the error of the plain guess
FEWEST_BACKTESTS = 6
SHORT_SHARE = 0.5  # of the series
LEAN_OF_ERROR, LEAN_OF_LEVEL = 0.7, 0.05
FEWEST_MISSES, EXCESS_MISSES = 2, 0.4  # periods, and their share beyond the expected one
DAYS_OF_GRACE = 1  # the table may be in another time zone
NOTABLE_LEAD = 0.95  # of the combination's error
NOTABLE_REVISION = 0.25  # of the way to the end of the range


def _forecast(evidence: Evidence) -> Forecast:
    assert evidence.result.forecast is not None
    return evidence.result.forecast


def bad_load(evidence: Evidence) -> Judgement:
    """Without an earlier run there is no telling a late load from a real fall, so it only warns."""
    found, handling = history.bad_load(evidence), _forecast(evidence).handling
    if isinstance(found, list):
        return found
    if handling.unfinished in ("low", "series"):
        return Flag("warning", {"period": handling.unfinished_period}, variant="partial")
    if lost := _forecast(evidence).lost_plans:
        return Flag("warning", columns=lost, variant="plan")
    if handling.behind:
        variant = "behind" if len(_forecast(evidence).series) > handling.behind else "all_behind"
        return Flag("warning", {"count": handling.behind}, variant=variant)
    return found


def stale_data(evidence: Evidence, days_past: float) -> Judgement:
    """`max_age` overrules this, for figures that are published long after their period."""
    if evidence.max_age is None and days_past >= DAYS_OF_GRACE:
        return Flag("warning", {"days": math.floor(days_past)}, variant="past")
    return history.stale_data(evidence)


def simple_rule(evidence: Evidence) -> Judgement:
    result = evidence.result
    held, naive = result.winner.cv.mean, result.model(_forecast(evidence).backtest.naive).cv.mean
    values = {"held": held, "expected": naive}
    is_worse = held > CLEARLY_WORSE * naive + 1e-6 * abs(result.data.target_mean)
    return Flag("warning", values, variant="forecast") if is_worse else Pass(values)


def degraded(evidence: Evidence) -> Judgement:
    review = _forecast(evidence).review
    if review is None:
        return None
    values = {"held": review.mae, "expected": review.expected_mae}
    if review.worse:
        return Flag("warning", values, variant="forecast")
    # The series can each be within their wide ranges, and yet all err the same way.
    missed, count = len(review.missed), len(review.ranged)
    expected = 1 - _forecast(evidence).level
    if missed >= FEWEST_MISSES and missed / count >= expected + EXCESS_MISSES - 1e-9:
        return Flag("warning", {"missed": missed, "count": count}, variant="totals")
    return Pass(values)


def few_rows(evidence: Evidence) -> Judgement:
    forecast = _forecast(evidence)
    values = {"count": len(forecast.backtest.origins)}
    if forecast.handling.short > SHORT_SHARE * len(forecast.series):
        return Flag("warning", values, variant="short")
    if values["count"] < FEWEST_BACKTESTS or math.isnan(forecast.backtest.steps[-1].mae):
        return Flag("warning", values, variant="untested")
    return Pass(values)


def biased(evidence: Evidence) -> Judgement:
    accuracy, missed = evidence.result.accuracy, _forecast(evidence).backtest.share_missed
    lean = abs(accuracy.bias) / (accuracy.scores.mae or math.nan)
    values = {"offset": abs(accuracy.bias)}
    if lean > LEAN_OF_ERROR and lean * missed > LEAN_OF_LEVEL:
        return Flag("warning", values, variant="ran_high" if accuracy.bias > 0 else "ran_low")
    return Pass(values)


def narrow_range(evidence: Evidence) -> Judgement:
    accuracy = evidence.result.accuracy
    values = {"share": accuracy.coverage, "promised": accuracy.prediction_level}
    return (
        Flag("warning", values, variant="forecast") if range_fell_short(accuracy) else Pass(values)
    )


CHECKS: dict[FindingCode, Callable[[Evidence], Judgement]] = {
    "bad_load": bad_load,
    "simple_rule": simple_rule,
    "sentinel_values": data.sentinel_values,
    "stale_data": history.stale_data,
    "unread_target": data.unread_target,
    "degraded": degraded,
    "few_rows": few_rows,
    "biased": biased,
    "narrow_range": narrow_range,
}


def judge_forecast(
    result: Result, edges: list[Edge], age: float, days_past: float, config: Config
) -> Result:
    """`days_past` have gone since the horizon ended, which matters only to a job with readers."""
    left = 1 - result.winner.cv.explained
    measured = Measurements(
        Skill(left, math.nan, math.nan, result.accuracy.rows), edges, None, None, age
    )
    card = dict(CHECKS)
    if config.has_channels:
        card["stale_data"] = partial(stale_data, days_past=days_past)
    return judge(result, measured, config, card)


def conclude_forecast(result: Result) -> Conclusions:
    """A forecast is news when it is of other periods, or has moved."""
    concluded, forecast = conclude(result), result.forecast
    assert forecast is not None
    total = forecast.total
    moved = abs(total.prediction - forecast.total_before)
    stands = moved <= NOTABLE_REVISION * (total.upper - total.lower) / 2
    return replace(
        concluded,
        choice_reason=_choice_reason(result),
        worth_mailing=concluded.worth_mailing or not stands,
    )


def _choice_reason(result: Result) -> ChoiceReason:
    """A tie is where one method was ahead, but not steadily enough to oust the combination."""
    is_ahead = result.model(result.choice.leader).cv.mean < NOTABLE_LEAD * result.winner.cv.mean
    return "tie" if result.best == BLENDED and is_ahead else "best"
