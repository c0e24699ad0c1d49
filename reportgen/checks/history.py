"""Checks against the previous run and the clock."""

from datetime import timedelta

from reportgen.checks.evidence import Evidence, Flag, Judgement, Pass


def stale_data(evidence: Evidence) -> Judgement:
    changes, age, limit = evidence.result.changes, evidence.measured.age_in_days, evidence.max_age
    if limit is not None and age is not None and age > limit / timedelta(days=1):
        return Flag("critical", {"age": age, "allowed": limit / timedelta(days=1)}, variant="age")
    if changes and changes.unchanged_input:
        return Flag("warning")
    return Pass() if changes or limit is not None else None


def bad_load(evidence: Evidence) -> Judgement:
    changes = evidence.result.changes
    if changes is None:
        return None
    return [
        Flag("critical", fault.values, [fault.column] if fault.column else [], fault.kind)
        for fault in changes.load_faults
    ] or Pass()


def drift(evidence: Evidence) -> Judgement:
    changes = evidence.result.changes
    if changes is None or not changes.drift_tested:
        return None
    twice = sum(each.values["rows"] for each in changes.load_faults if each.kind == "twice")
    values = {"rows": (changes.rows_added or 0) - twice or evidence.result.data.rows_used}
    columns = [shift.column for shift in changes.shifts]
    return Flag("warning", values, columns) if columns else Pass(values)


def degraded(evidence: Evidence) -> Judgement:
    live = evidence.result.changes.live if evidence.result.changes else None
    if live is None:
        return None
    values = {"rows": live.rows, "held": live.rmse, "expected": live.expected_rmse}
    return Flag("warning", values) if live.worse else Pass(values)
