"""What the store and the channels need to know of a run, so that neither opens the whole result."""

from datetime import datetime
from typing import Literal, Self

from reportgen.core.headline import Answer, Aspect
from reportgen.core.record import FORMAT_VERSION, Real, Record

CHART_CONTENT_ID = "chart@reportgen"


class RunSummary(Record):
    """`summary.json`: one line of `reportgen history`."""

    format_version: int = FORMAT_VERSION
    run_id: str
    created: datetime
    rows: int
    best: str
    rmse: Real  # on the test rows, or cross-validated where there are none
    r2: Real
    findings: list[str]  # codes of warnings and critical findings
    held: bool  # the gate failed, whether or not the config sends mail


class FailedRun(Record):
    """`failure.json`: a run that ended in an error."""

    format_version: int = FORMAT_VERSION
    created: datetime
    exit_code: int
    cause: str


class KeyFigure(Record):
    heading: str
    number: str
    detail: str


class Remark(Record):
    kind: Literal["heading", "text", "bullet"] = "text"
    text: str
    tone: Literal["critical", "warning", "passed"] | None = None  # of a verdict


class Digest(Record):
    """The short of page one, in plain text, for a chat message."""

    date: str = ""
    headline: str
    figures: list[KeyFigure] = []
    remarks: list[Remark] = []  # the verdicts in words, and what qualifies them
    verdict: dict[Aspect, Answer] = {}  # an overview has none
    link_text: str = "Open the report"


class Letter(Record):
    """`letter.json`: the mail, worded in the report's language. `chart.png` lies beside it."""

    format_version: int = FORMAT_VERSION
    title: str
    subject: str
    text: str
    html: str  # shows the chart as `cid:` + CHART_CONTENT_ID
    attachment_stem: str  # a dated file name without its extension
    changed: bool  # worth sending under `when: changed`
    hold_reasons: list[str]  # why the gate holds this report; empty when it does not
    notices: list[str]  # what `alert_to` must hear even when nothing is held
    digest: Digest | None = None
    tells_of_a_hold: bool = False  # an overview that goes out, with a segment that does not

    def with_notices(self, more: list[str]) -> Self:
        return self.model_copy(update={"notices": self.notices + more})
