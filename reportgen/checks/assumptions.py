"""Checks of what a regression assumes, each judged by the size of the departure."""

import math
from dataclasses import replace

from reportgen.checks.evidence import SIGNIFICANCE, Evidence, Flag, Judgement, Pass
from reportgen.checks.fit import range_fell_short
from reportgen.core.findings import Severity
from reportgen.core.measurements import Pattern

BEND_SHARE = 0.05
FAN_RATIO = 1.5
LAG_CORRELATION = 0.3
LONG_SPELLS = 0.45
LAG_ERRORS = 3.3
SKEW = 0.8
EXCESS_KURTOSIS = 2.0
JARQUE_BERA = 30
MAX_VIF = 10
COOKS_DISTANCE = 0.5
ROWS_THAT_DILUTE_ONE = 80  # in a smaller table every row counts for much
OFF_THE_LINE = 3.3
WILD_RESIDUAL = 5
WILD_ERROR_SHARE = 0.25


def _judge(pattern: Pattern | None, limit: float, evidence_name: str) -> Judgement:
    if pattern is None:
        return None
    values = {evidence_name: max(pattern.size, 0)}
    if pattern.size < limit or not pattern.p_value < SIGNIFICANCE:
        return Pass(values)
    variant = ("prediction", "default", "pair")[len(pattern.columns)]
    return Flag("warning", values, list(pattern.columns), variant)


def nonlinear(evidence: Evidence) -> Judgement:
    residuals = evidence.measured.residuals
    if residuals is None or evidence.is_flexible:
        return None
    found, table = _judge(residuals.bend, BEND_SHARE, "share"), evidence.result.main_table
    if isinstance(found, Flag) and residuals.left_out:
        return replace(found, columns=list(residuals.left_out), variant="left_out")
    misfit = table.lack_of_fit if table and table.model == evidence.result.best else None
    if misfit and misfit.significant and not isinstance(found, Flag):
        is_calibration = evidence.result.tested.working_range is not None  # which opens with it
        severity: Severity = (
            "warning" if is_calibration or misfit.p_value < SIGNIFICANCE else "info"
        )
        return Flag(severity, {}, [misfit.column], "lack_of_fit")
    return found


def heteroscedastic(evidence: Evidence) -> Judgement:
    """Only a note where the ranges allow for it, as the coefficients' errors always do."""
    residuals = evidence.measured.residuals
    if residuals is None or evidence.is_binary:
        return None
    found = _judge(residuals.fan, FAN_RATIO, "ratio")
    if not isinstance(found, Flag):
        return found
    left = _judge(residuals.fan_left, FAN_RATIO, "ratio")
    accuracy = evidence.result.accuracy
    follows = accuracy.range_follows or accuracy.range_follows_prediction
    if not follows or range_fell_short(accuracy):
        return found
    if isinstance(left, Flag):  # the range allows for the widest fan, so this is what to warn of
        return replace(left, variant="left" if left.columns else "left_prediction")
    variant = "allowed_for" if found.columns else "allowed_for_prediction"
    return replace(found, severity="info", variant=variant)


def autocorrelated(evidence: Evidence) -> Judgement:
    residuals, split = evidence.measured.residuals, evidence.result.split
    if residuals is None or math.isnan(residuals.lag_correlation):
        return None
    values = {"correlation": residuals.lag_correlation}
    by_chance = LAG_ERRORS / math.sqrt(residuals.rows)
    strong = abs(residuals.lag_correlation) > max(LAG_CORRELATION, by_chance)
    is_in_file_order = split.method == "random" and not evidence.result.structure.groups
    if strong and residuals.lag_correlation < 0 and (split.method == "time" or is_in_file_order):
        # Such errors cancel sooner than independent ones, so nothing is flattered.
        return Flag("info", values, variant="alternating")
    if split.method == "time":
        # The effects' errors allow for it, and the range was set by errors that had it too.
        is_plain = residuals.lag_correlation > LONG_SPELLS and not evidence.is_binary
        severity: Severity = "warning" if is_plain else "info"
        return Flag(severity, values, [split.column or ""]) if strong else Pass(values)
    # Without dates, the order of the file may or may not mean something.
    if strong and is_in_file_order:
        return Flag("info", values, variant="file_order")
    return None


def non_normal(evidence: Evidence) -> Judgement:
    residuals = evidence.measured.residuals
    if residuals is None or math.isnan(residuals.skew) or evidence.is_binary:
        return None
    skew, kurtosis = residuals.skew, residuals.excess_kurtosis
    values = {"skew": skew, "kurtosis": kurtosis}
    certain = residuals.jarque_bera > JARQUE_BERA
    if not certain or (abs(skew) < SKEW and kurtosis < EXCESS_KURTOSIS):
        return Pass(values)
    return Flag("info", values)


def influential(evidence: Evidence) -> Judgement:
    table = evidence.result.main_table
    if table is None or not table.influential or table.rows < 2 * len(table.terms) + 6:
        return None
    if table.r2 > 1 - 1e-14:  # the residuals are rounding alone
        return None
    limit = COOKS_DISTANCE * max(1, ROWS_THAT_DILUTE_ONE / table.rows)
    swaying = [each for each in table.influential if each.cooks_distance > limit]
    freedom = table.rows - len(table.terms)

    def is_beyond(residual: float, errors: float) -> bool:
        """By the other rows' scatter: in a small table, its own would hide it."""
        return residual**2 * (freedom - 1) > errors**2 * (freedom - residual**2)

    wild = [each for each in table.influential if is_beyond(each.residual, WILD_RESIDUAL)]
    # A rare event is always far from its probability.
    if evidence.is_binary or sum(each.residual**2 for each in wild) < WILD_ERROR_SHARE * table.rows:
        wild = []
    values = {"distance": table.influential[0].cooks_distance}
    if not swaying and not wild:
        return Pass(values)
    places = [{"row": e.row, "file": e.file} for e in table.influential if e in swaying + wild]
    # A far-out row that lies on the line is what any skewed column has.
    off_the_line = not evidence.is_binary and any(
        is_beyond(each.residual, OFF_THE_LINE) for each in swaying
    )
    source = evidence.result.effects_model
    is_read = evidence.has_coefficients or (source is not None and source.name == table.model)
    matters = wild or (off_the_line and is_read)
    variant = "default" if swaying else "wild"
    return Flag("warning" if matters else "info", {**values, "places": places}, variant=variant)


def collinear(evidence: Evidence) -> Judgement:
    result = evidence.result
    linear = [each for each in result.inference if each.type == "linear"]
    table = max(linear, key=lambda each: (each.model == result.best, len(each.terms)), default=None)
    if table is None or len(table.terms) + len(table.collinear_terms) < 3:
        return None
    # Levels of one category overlap by construction, so only plain numbers are judged by VIF.
    built = {term.name: term for term in result.terms}
    numbers = [t for t in table.terms if t.name not in built and math.isfinite(t.vif)]
    # So do a number and its own powers and products.
    parts = (built[t.name] for t in table.terms if t.name in built)
    reused = {
        part.column
        for term in parts
        for part in term.factors or [term]
        if part.kind not in ("missing", "group_mean")
    }
    numbers = [term for term in numbers if term.name not in reused]
    inflated = sorted((t for t in numbers if t.vif > MAX_VIF), key=lambda term: -term.vif)
    values = {"vif": max((term.vif for term in numbers), default=1.0)}
    flags = []
    if inflated:
        # The effects of other models are told for each overlapping set as one.
        severity: Severity = "warning" if result.winner.formula else "info"
        flags.append(Flag(severity, values, [term.name for term in inflated]))
    if table.collinear_terms:
        columns = [built[n].subject if n in built else n for n in table.collinear_terms]
        exact_numbers = any(name not in built for name in table.collinear_terms)
        severity = "warning" if exact_numbers and result.winner.formula else "info"
        flags.append(Flag(severity, {}, list(dict.fromkeys(columns)), "exact"))
    return flags or Pass(values)
