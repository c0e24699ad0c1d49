"""Checks of what a regression assumes, each judged by the size of the departure."""

import math

from reportgen.checks.evidence import SIGNIFICANCE, Evidence, Flag, Outcome, Pass
from reportgen.core.findings import Severity
from reportgen.core.measurements import Pattern

BEND_SHARE = 0.05
FAN_RATIO = 1.5
LAG_CORRELATION = 0.3
SKEW = 0.8
EXCESS_KURTOSIS = 2.0
JARQUE_BERA = 30
ROWS_THAT_FORGIVE_SHAPE = 100
MAX_VIF = 10
COOKS_DISTANCE = 0.5
ONE_ROW_ERROR_SHARE = 0.25


def _judge(pattern: Pattern | None, limit: float, evidence_name: str) -> Outcome:
    if pattern is None:
        return None
    values = {evidence_name: max(pattern.size, 0)}
    if pattern.size < limit or not pattern.p_value < SIGNIFICANCE:
        return Pass(values)
    if pattern.column is None:
        return Flag("warning", values, variant="prediction")
    return Flag("warning", values, [pattern.column])


def nonlinear(evidence: Evidence) -> Outcome:
    residuals = evidence.measured.residuals
    if residuals is None or evidence.is_flexible:
        return None
    return _judge(residuals.bend, BEND_SHARE, "share")


def heteroscedastic(evidence: Evidence) -> Outcome:
    residuals = evidence.measured.residuals
    return _judge(residuals.fan, FAN_RATIO, "ratio") if residuals else None


def autocorrelated(evidence: Evidence) -> Outcome:
    residuals, split = evidence.measured.residuals, evidence.result.split
    if residuals is None:
        return None
    values = {"correlation": residuals.lag_correlation}
    strong = abs(residuals.lag_correlation) > max(LAG_CORRELATION, 3.3 / math.sqrt(residuals.rows))
    if split.method == "time":
        return Flag("warning", values, [split.column or ""]) if strong else Pass(values)
    # Without dates, the order of the file may or may not mean something.
    return (
        Flag("info", values, variant="file_order") if strong and split.method == "random" else None
    )


def non_normal(evidence: Evidence) -> Outcome:
    residuals = evidence.measured.residuals
    if residuals is None:
        return None
    skew, kurtosis = residuals.skew, residuals.excess_kurtosis
    values = {"skew": skew, "kurtosis": kurtosis}
    certain = residuals.rows / 6 * (skew**2 + kurtosis**2 / 4) > JARQUE_BERA
    if not certain or (abs(skew) < SKEW and kurtosis < EXCESS_KURTOSIS):
        return Pass(values)
    return Flag("info" if residuals.rows >= ROWS_THAT_FORGIVE_SHAPE else "warning", values)


def influential(evidence: Evidence) -> Outcome:
    result, table = evidence.result, evidence.result.main_table
    if table is None or not table.influential or table.rows < 2 * len(table.terms) + 6:
        return None
    if table.r2 > 1 - 1e-14:  # the residuals are rounding alone
        return None
    limit = max(COOKS_DISTANCE, 40 / table.rows)  # in a small table every row counts for much
    rows = [
        each
        for each in table.influential
        if each.cooks_distance > limit
        or each.residual**2 > max(ONE_ROW_ERROR_SHARE * table.rows, 25)
    ]
    values = {"distance": table.influential[0].cooks_distance}
    if not rows:
        return Pass(values)
    places = [{"row": each.row, "file": each.file} for each in rows]
    matters = not evidence.is_flexible and result.best != "baseline"
    return Flag("warning" if matters else "info", {**values, "places": places})


def collinear(evidence: Evidence) -> Outcome:
    result = evidence.result
    table = next((each for each in result.inference if each.type == "linear"), None)
    if table is None or len(table.terms) + len(table.collinear_terms) < 3:
        return None
    # Levels of one category overlap by construction, so only plain numbers are judged by VIF.
    built = {term.name: term for term in result.terms}
    numbers = [t for t in table.terms if t.name not in built and math.isfinite(t.vif)]
    inflated = sorted((t for t in numbers if t.vif > MAX_VIF), key=lambda term: -term.vif)
    values = {"vif": max((term.vif for term in numbers), default=1.0)}
    flags = []
    if inflated:
        severity: Severity = "info" if evidence.is_flexible else "warning"
        flags.append(Flag(severity, values, [term.name for term in inflated]))
    if table.collinear_terms:
        columns = [(built[n].column or n) if n in built else n for n in table.collinear_terms]
        exact_numbers = any(name not in built for name in table.collinear_terms)
        severity = "warning" if exact_numbers and not evidence.is_flexible else "info"
        flags.append(Flag(severity, {}, list(dict.fromkeys(columns)), "exact"))
    return flags or Pass(values)
