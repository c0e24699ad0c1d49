"""`results.json` of an overview: what became of each segment, and how their effects compare."""

import math
from datetime import datetime
from typing import Literal

from reportgen.core.reading import ColumnReading
from reportgen.core.record import FORMAT_VERSION, FindingCode, Link, Real, Record, TransformName
from reportgen.core.result import DataSummary, Structure
from reportgen.core.terms import Term

NAN = math.nan

# `vanished`: in the table at the run before, and not in this one.
SegmentStatus = Literal["done", "held", "failed", "too_small", "vanished"]
HAS_REPORT: tuple[SegmentStatus, ...] = ("done", "held")


class Concern(Record):
    """A warning or a critical finding of a segment's report."""

    code: FindingCode
    variant: str = "default"
    is_critical: bool
    title: str  # as that report words it


class SegmentFigures(Record):
    mean: Real  # of the target
    std: Real
    best: str
    mae: Real
    r2: Real
    auc: Real = NAN
    is_sound: bool  # no fault in its data makes these figures meaningless
    missed_threshold: bool = False
    concerns: list[Concern] = []


class SegmentEntry(Record):
    value: str
    status: SegmentStatus
    dir: str  # from the output folder, with forward slashes
    rows: int = 0  # that have a target
    is_new: bool = False
    run_id: str | None = None  # of its report
    error: str | None = None  # why it has none
    figures: SegmentFigures | None = None


class SegmentEffect(Record):
    segment: str
    estimate: Real
    std_error: Real
    freedom: Real  # of that error
    low: Real
    high: Real
    stands_out: bool = False  # from the median segment, beyond chance


class EffectComparison(Record):
    """One term, in the segments where it means the same thing."""

    term: Term
    versus: str | None = None  # the level that a level is set against
    step: float = 1  # a round change in a number, of about its spread, to word the effect by
    effects: list[SegmentEffect]
    p_value: Real = NAN  # that the effect is the same in all
    adjusted_p_value: Real = NAN  # for the number of terms tried
    differs: bool = False


class ComparedModel(Record):
    name: str
    target_transform: TransformName | None
    link: Link | None
    confidence: float
    segments: int  # that have its coefficient table


class Overview(Record):
    format_version: int = FORMAT_VERSION
    run_id: str
    created: datetime
    versions: dict[str, str]
    by: ColumnReading
    min_rows: int
    data: DataSummary  # of the whole table
    structure: Structure
    segments: list[SegmentEntry]  # those that are ranked come first, highest mean first
    means_may_be_equal: bool = False  # chance alone could have made the ranking
    compared_model: ComparedModel | None = None
    comparisons: list[EffectComparison] = []  # the clearest difference first

    @property
    def terms(self) -> list[Term]:
        """As a result lists them: without those that are just a column."""
        return [each.term for each in self.comparisons if each.term.kind != "number"]

    @property
    def ranked(self) -> list[tuple[SegmentEntry, SegmentFigures]]:
        reported = [(each, each.figures) for each in self.segments if each.figures]
        return [(each, figures) for each, figures in reported if figures.is_sound]

    def with_status(self, *statuses: SegmentStatus) -> list[SegmentEntry]:
        return [each for each in self.segments if each.status in statuses]
