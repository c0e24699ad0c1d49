"""Whether to go by the predictions, the ranges and the effects: three separate questions."""

import math

from reportgen.checks.fit import beats_its_rule
from reportgen.checks.limits import limits_hide_coverage, limits_hide_scores
from reportgen.core.findings import Finding
from reportgen.core.headline import Answer, Aspect, Verdicts
from reportgen.core.reading import FEW_LIMITS
from reportgen.core.record import FindingCode
from reportgen.core.result import Result

USELESS_RANGE = 0.75  # of what it promises

_OF_THE_DATA: tuple[FindingCode, ...] = (
    "bad_load",  # a mere warning only in a forecast
    "leak",  # a mere warning for parts of the target
    "sentinel_values",
    "stale_data",
    "unread_target",
    "near_perfect",
    "few_rows",
    "duplicates",
)
# The warnings that bear on each. Any other is for the analyst, and changes no answer.
BEARING: dict[Aspect, tuple[FindingCode, ...]] = {
    "predictions": (
        *_OF_THE_DATA,
        *("unpredictable", "simple_rule", "degraded", "drift", "overfit", "underfit", "biased"),
        *("capped_target", "censored", "nonlinear"),
    ),
    "ranges": (
        *_OF_THE_DATA,
        *("degraded", "drift", "biased", "narrow_range", "heteroscedastic", "autocorrelated"),
    ),
    "effects": (
        *_OF_THE_DATA,
        *("capped_target", "censored", "nonlinear", "influential", "collinear"),
    ),
}
BEAR_ON_A_VERDICT = {code for codes in BEARING.values() for code in codes}


def verdicts_of(result: Result) -> Verdicts:
    found = {aspect: _answer(result, aspect) for aspect in BEARING}
    return Verdicts(
        **{aspect: answer for aspect, (answer, _) in found.items()},
        reasons={aspect: reason for aspect, (_, reason) in found.items()},
    )


def cautions_of(result: Result, verdicts: Verdicts) -> list[Finding]:
    """The warnings that the readers should hear, with the verdicts' reasons first."""
    found = [each for each in result.findings if each.severity == "warning"]
    found = [each for each in found if each.code in BEAR_ON_A_VERDICT]
    return sorted(found, key=lambda each: each.code not in verdicts.reasons.values())


def _answer(result: Result, aspect: Aspect) -> tuple[Answer, str]:
    critical = [each.code for each in result.findings if each.severity == "critical"]
    warnings = [each.code for each in result.findings if each.severity == "warning"]
    warnings = [code for code in warnings if code in BEARING[aspect]]
    warnings.sort(
        key=lambda code: code in ("few_rows", "stale_data")
    )  # any other tells the reader more
    if critical:
        return "no", critical[0]
    if reason := _rules_out(result, aspect, warnings):
        return "no", reason
    focus = result.focus
    if aspect == "effects" and focus and (focus.is_contested or not focus.is_clear):
        return "with_care", "contested" if focus.is_clear else "focus_uncertain"
    if aspect == "ranges" and limits_hide_coverage(result.accuracy):
        return "with_care", "narrow_range" if "narrow_range" in warnings else "limits"
    if warnings:
        return "with_care", warnings[0]
    if aspect == "predictions" and (reason := _reservation(result)):
        return "with_care", reason
    is_binary = result.structure.target_kind == "binary"
    if aspect == "ranges" and math.isnan(result.accuracy.coverage) and not is_binary:
        return "with_care", "untested"
    if aspect == "ranges" and result.accuracy.coverage_unknown > FEW_LIMITS:
        return "with_care", "limits"
    if aspect == "ranges" and limits_hide_scores(result) and not result.tested.true_bounds:
        return "with_care", "limits_as_values"  # as a stored run tested them
    return "yes", "sound"


def _reservation(result: Result) -> str | None:
    if result.winner.verdict == "unconfirmed":
        return "unconfirmed"
    if (working := result.tested.working_range) and working.is_asked and math.isnan(working.low):
        return "no_working_range"
    is_amount = result.structure.target_kind != "binary" and not result.winner.quantile
    return "no_better" if is_amount and not beats_its_rule(result.tested) else None


def _rules_out(result: Result, aspect: Aspect, warnings: list[FindingCode]) -> str | None:
    if aspect == "effects":
        return None if any(driver.stated for driver in result.drivers) else "none_stands"
    if aspect == "ranges":
        accuracy = result.accuracy
        is_useless = accuracy.coverage < USELESS_RANGE * accuracy.prediction_level
        return "narrow_range" if is_useless and "narrow_range" in warnings else None
    if result.gate.missed:
        return "missed"
    return next((code for code in warnings if code in ("unpredictable", "simple_rule")), None)
