"""What is news since the previous run, and what the analyst must hear."""

from reportgen.core.conclusions import (
    Topic,
)
from reportgen.core.findings import Finding
from reportgen.core.result import Result

NOTABLE_LOSS_OF_ROWS = 0.1
FOR_THE_ANALYST = ("stale_data",)  # no news to the readers, but `alert_to` hears of it
MENDABLE = (
    *("sentinel_values", "unread_target", "influential", "collinear"),
    *("model_failed", "not_converged", "grid_edge"),
)
TOLD_AS_CHANGES = ("drift", "degraded")  # findings that a topic of the news already covers


def for_the_analyst(result: Result) -> list[Finding]:
    """What the analyst can mend is told on its first night only."""
    known = result.changes.findings_before if result.changes else []
    return [
        each
        for each in result.findings
        if each.code in FOR_THE_ANALYST or (_is_mendable(each) and each.code not in known)
    ]


def _is_mendable(finding: Finding) -> bool:
    if finding.code == "leak":  # a critical one holds the mail, unless it was accepted
        return finding.severity == "warning"
    return finding.code in MENDABLE and finding.severity != "info"


def news_of(result: Result) -> list[Topic]:
    changes = result.changes
    if changes is None:
        return []
    happened: dict[Topic, object] = {
        "focus": changes.focus_before,
        "subject": changes.subject and (changes.subject.is_clear or changes.subject.is_unexpected),
        "live": changes.live and changes.live.worse,
        "accuracy": changes.accuracy in ("better", "worse"),
        "drift": changes.shifts,
        "moved": changes.moved,
        "findings": new_findings_of(result),
        "winner": changes.new_winner,
        "shrunk": not changes.steps_changed
        and result.data.rows_used < (1 - NOTABLE_LOSS_OF_ROWS) * changes.rows_before,
        "columns_added": changes.columns_added,
        "columns_removed": changes.columns_removed,
        "levels_added": changes.levels_added,
        "levels_removed": changes.levels_removed,
        "incomparable": not changes.comparable,
    }
    return [topic for topic, evidence in happened.items() if evidence]


def routine_of(result: Result, news: list[Topic]) -> list[Topic]:
    """What was measured, and is no news."""
    changes = result.changes
    if changes is None:
        return []
    measured: dict[Topic, object] = {
        "rows": True,
        "subject": changes.subject,
        "accuracy": changes.accuracy,
        "live": changes.live,
    }
    return [topic for topic, evidence in measured.items() if evidence and topic not in news]


def new_findings_of(result: Result) -> list[Finding]:
    if result.changes is None:
        return []
    known = {*FOR_THE_ANALYST, *TOLD_AS_CHANGES, *result.changes.findings_before}
    return [each for each in result.findings if each.severity != "info" and each.code not in known]
