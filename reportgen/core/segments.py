"""`results.json` of an overview: what became of each segment, and how their effects compare."""

import math
from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from reportgen.core.focus import FocusHeadline
from reportgen.core.forecast import Combine, ForecastRow, Outlook, Scale, SeriesForecast, Unit
from reportgen.core.headline import Verdicts
from reportgen.core.reading import ColumnReading
from reportgen.core.record import FORMAT_VERSION, FindingCode, Link, Real, Record, TransformName
from reportgen.core.result import DataSummary, Structure
from reportgen.core.terms import MISSING_LEVEL, Term

NAN = math.nan

# `vanished`: in the table at the run before, and not in this one.
SegmentStatus = Literal["done", "held", "failed", "too_small", "vanished"]
HAS_REPORT: tuple[SegmentStatus, ...] = ("done", "held")


class Concern(Record):
    """A warning or a critical finding of a segment's report."""

    code: FindingCode
    variant: str = "default"
    is_critical: bool
    bears: bool  # on a verdict; any other is only for the analyst
    title: str  # as that report words it


class Coming(Record):
    """The periods that are forecast."""

    time: str
    unit: Unit
    stride: int
    combine: Combine
    level: float  # of the ranges
    periods: list[str]


class SegmentForecast(Record):
    coming: Coming
    total: Outlook
    last_gap: Real = NAN  # how far the outcome was above its last forecast, as a share of that
    last_difference: Real = NAN  # the same, in the target's unit
    scale: Scale = "plain"
    guessed_limit: Real = NAN  # where a range stops at a ceiling that the config did not set
    has_a_row_a_period: bool = False  # known to have no more, in any series
    per: list[str]
    series: list[SeriesForecast]  # without their past


class SegmentFigures(Record):
    mean: Real  # of the target: weighted, and for a unit of any exposure
    mean_error: Real  # its standard error
    units: int  # the independent rows or groups behind that
    weight: Real  # of this mean in the whole table's
    best: str
    mae: Real  # these are the scores on its page one
    r2: Real
    auc: Real = NAN
    pinball: Real = NAN
    verdict: Verdicts
    forecast: SegmentForecast | None = None
    focus: FocusHeadline | None = None
    is_sound: bool  # no fault in its data makes these figures meaningless
    missed_threshold: bool = False
    limits_hide_scores: bool = False  # its figures take cells such as >50 as values
    concerns: list[Concern] = []

    @property
    def measure(self) -> float:
        """What it is ranked by."""
        return self.forecast.total.prediction if self.forecast else self.mean

    def is_ranked(self, shared: Coming | None) -> bool:
        """A total for other periods than the `shared` ones cannot be set against the rest."""
        return self.is_sound and (self.forecast is None or self.forecast.coming == shared)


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
    quantile: float | None = None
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
    focus: str | None = None  # the column
    segments: list[SegmentEntry]  # those that are ranked come first, the highest first
    forecast: Coming | None = None  # what most segments forecast
    quantile: float | None = None  # where the reports are about one
    key_id: str | None = None  # of the key, where `data.source.steps` quote private values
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
        return [(each, figures) for each, figures in reported if figures.is_ranked(self.forecast)]

    @property
    def forecasts(self) -> list[tuple[SegmentEntry, SegmentForecast]]:
        """Those that may be passed on: none from data that is in doubt."""
        sound = [(e, e.figures.forecast) for e in self.segments if e.figures and e.figures.is_sound]
        return [(entry, forecast) for entry, forecast in sound if forecast]

    @property
    def out_of_step(self) -> list[tuple[SegmentEntry, SegmentForecast]]:
        return [(entry, own) for entry, own in self.forecasts if own.coming != self.forecast]

    @property
    def per(self) -> list[str]:
        return list(dict.fromkeys(name for _, own in self.forecasts for name in own.per))

    def forecast_rows(self) -> Iterator[ForecastRow]:
        """Each key is a value of `by`, and then of each of `per`."""
        per = self.per
        for entry, own in self.forecasts:
            for series in own.series:
                levels = dict(zip(own.per, series.key, strict=True))
                key = [entry.value, *(levels.get(name, MISSING_LEVEL) for name in per)]
                figures = (own.coming.periods, series.prediction, series.lower, series.upper)
                yield from ((key, *cells) for cells in zip(*figures, strict=True))

    def with_status(self, *statuses: SegmentStatus) -> list[SegmentEntry]:
        return [each for each in self.segments if each.status in statuses]
