"""Judgements of a run: the report card, what changed since the last run, and the gate."""

from datetime import datetime
from typing import Any, Literal

from reportgen.core.focus import State
from reportgen.core.record import FindingCode, Real, Record

Severity = Literal["info", "warning", "critical"]


class Finding(Record):
    code: FindingCode
    severity: Severity
    columns: list[str] = []
    variant: str = "default"  # which wording fits
    values: dict[str, Any] = {}  # the evidence


class Check(Record):
    code: FindingCode
    status: Literal["passed", "flagged", "not_applicable"]
    values: dict[str, Any] = {}  # the evidence for a pass


class MissedThreshold(Record):
    metric: str
    bound: Literal["min", "max"]
    limit: float
    value: Real


class Gate(Record):
    critical: list[FindingCode] = []  # not accepted by the config
    missed: list[MissedThreshold] = []

    @property
    def holds(self) -> bool:
        return bool(self.critical or self.missed)


class PastRun(Record):
    run_id: str
    created: datetime
    rmse: Real
    low: Real
    high: Real


class Shift(Record):
    """A number's mean, or a level's share of the rows, in the earlier run and in the new rows."""

    column: str
    level: str | None = None
    before: Real
    after: Real
    size: Real  # in the earlier standard deviations


class MovedCoefficient(Record):
    term: str
    before: Real
    after: Real


class LiveTest(Record):
    """The previous run's model on the rows that have arrived since."""

    rows: int
    rmse: Real
    expected_rmse: Real
    worse: bool


class SubjectChange(Record):
    """The target's average in the new rows, against the earlier ones.

    Where the new rows come last in time, `before` is of as many rows just before them.
    """

    rows: int
    now: Real
    before: Real
    expected: Real  # by the previous model, from their inputs
    start: Real  # the new rows' first and last time, where they come last
    end: Real
    is_clear: bool  # beyond the usual ups and downs
    is_unexpected: bool = False  # clearly apart from `expected`
    same_groups: bool = False  # `before` leaves out the groups that have no new row


class LoadFault(Record):
    """Rows far from their predictions, or rows, a column, its values or its series gone."""

    kind: Literal[
        "far",
        "rows",
        "target",
        "weights",
        "column",
        "values",
        "series",
        "newest",
        "stuck",
        "twice",
        "period",
        "restated",
        "partial",
    ]
    column: str | None = None
    values: dict[str, Any] = {}  # the evidence


class Changes(Record):
    previous_run_id: str
    previous_created: datetime
    comparable: bool  # same target, features and way of splitting
    unchanged_input: bool
    rows_before: int
    rows_added: int | None  # None where the earlier rows cannot be told apart
    rows_removed: int | None
    columns_added: list[str]
    columns_removed: list[str]
    levels_added: dict[str, list[str]]
    levels_removed: dict[str, list[str]]
    findings_before: list[FindingCode]  # warnings and critical ones
    best_before: str
    new_winner: bool  # and the earlier one is no longer even tied
    accuracy: Literal["better", "worse", "same"] | None
    history: list[PastRun]  # comparable runs, oldest first, ending with this one
    moved: list[MovedCoefficient]
    drift_tested: bool
    shifts: list[Shift]
    live: LiveTest | None
    load_faults: list[LoadFault] = []
    stuck_inputs: list[str] = []  # with one value in the new rows, which is no fault a second time
    subject: SubjectChange | None = None
    focus_before: State | None = None  # the earlier answer, where it was another
    steps_changed: bool = False  # `where` or `derive` did, so the rows are not comparable
