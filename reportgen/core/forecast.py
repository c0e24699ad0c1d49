"""A forecast as it is stored. Periods are named by their ISO date, or date and time."""

import math
from datetime import datetime
from typing import Literal

from reportgen.core.record import Real, Record

NAN = math.nan
FEWEST_TO_LEAN = 3  # periods
BLENDED, LAST_VALUE, LAST_SEASON = "combination", "last_value", "last_season"

Unit = Literal["hour", "day", "week", "month", "quarter", "year"]
Combine = Literal["sum", "mean"]
# percent, fraction: a share of 100, or of 1. signed: some are negative.
Scale = Literal["percent", "fraction", "signed", "plain"]
# ahead: its coming values are given. partly: some are. lagged: none are, so only its past is used.
# fixed: it never changes within a series. calendar: it only restates the time.
InputUse = Literal["ahead", "partly", "lagged", "fixed", "calendar", "unsuited", "surplus"]
# dates: its rows stop early. clock: it is still running. series: most have no row in it yet.
Unfinished = Literal["dates", "clock", "series", "low", "asked"]
# A series' key, a period, and the forecast with its lower and upper end.
ForecastRow = tuple[list[str], str, float, float, float]


def _difference(prediction: float, last_year: float, change: float, is_partial: bool) -> float:
    """Like for like, which a forecast is not where last year's figure is of only a part."""
    return last_year * change if is_partial else prediction - last_year


class Outlook(Record):
    """A sum of forecasts with its own range, or their mean where `combine` is `mean`."""

    prediction: Real
    lower: Real
    upper: Real
    # These two are over the series and periods that have a value a year before.
    last_year: Real = NAN
    change: Real = NAN  # as a share of `last_year`
    is_partial: bool = False  # some have none

    @property
    def difference(self) -> float:
        return _difference(self.prediction, self.last_year, self.change, self.is_partial)


class Path(Record):
    """A value for each coming period."""

    prediction: list[Real]
    lower: list[Real]
    upper: list[Real]
    last_year: list[Real] = []  # these three, for all the series together
    change: list[Real] = []
    is_partial: list[bool] = []  # some series has no value a year before
    past: list[Real] = []  # for each of `past_periods`; kept for the largest series only
    total: Outlook

    @property
    def differences(self) -> list[float]:
        partial = self.is_partial or [self.total.is_partial] * len(self.change)
        return list(map(_difference, self.prediction, self.last_year, self.change, partial))


class SeriesForecast(Path):
    key: list[str]  # its value in each `per` column


class Handling(Record):
    """What was done about awkward rows and series. A list of series names the first few."""

    may_add_up: bool = False  # averaged only for want of a sign that it does
    shared_periods: int = 0  # that hold several rows of one series
    undated_rows: int = 0
    gaps: int = 0
    gaps_are_zero: bool = False
    skipped_places: int = 0  # days or hours of the week that never have a row
    late: int = 0
    short: int = 0  # under two seasons long
    behind: int = 0  # without the newest period, yet not ended
    intermittent: int = 0
    ended: list[list[str]] = []
    ended_count: int = 0
    unstarted: int = 0  # with no finished period yet
    unfinished: Unfinished | None = None
    unfinished_period: str | None = None


class StepScore(Record):
    mae: Real
    naive_mae: Real
    coverage: Real


class Backtest(Record):
    origins: list[str]  # the first period that each one forecast
    naive: str  # the baseline to beat: last season where there is one
    weights: dict[str, Real]  # in the combination, averaged over the steps
    steps: list[StepScore]
    share_missed: Real  # the sum of the misses over the sum of the actual values
    total_share_missed: Real  # the same for the totals over the series and the horizon
    total_mae: Real = NAN  # the mean miss of those totals, or averages


class Review(Record):
    """An earlier forecast against the periods that have finished since."""

    run_id: str
    created: datetime
    periods: list[str]
    actual: list[Real]  # over the series that have both, as are the next three
    prediction: list[Real]
    lower: list[Real]  # NaN where some series is lacking, since the range was for all of them
    upper: list[Real]
    values: int  # series × periods
    inside: int  # of those, within their range
    mae: Real
    expected_mae: Real
    worse: bool
    is_new: bool = True  # False where no period has finished since the previous run

    def overall(self, combine: Combine) -> tuple[float, float]:
        """The outcome and the forecast, over the periods that have an outcome."""
        actual = list(filter(math.isfinite, self.actual))
        parts = len(actual) if combine == "mean" else 1
        return sum(actual) / parts, sum(filter(math.isfinite, self.prediction)) / parts

    @property
    def ranged(self) -> list[int]:
        """The places of the periods whose total has a range to be judged by."""
        return [at for at, lower in enumerate(self.lower) if math.isfinite(lower)]

    @property
    def missed(self) -> list[int]:
        return [at for at in self.ranged if not self.lower[at] <= self.actual[at] <= self.upper[at]]

    @property
    def lean(self) -> Literal["below", "above"] | None:
        """The side of their forecasts on which all the outcomes fell."""
        gaps = [now - was for now, was in zip(self.actual, self.prediction, strict=True)]
        if len(gaps) < FEWEST_TO_LEAN:
            return None
        if all(gap < 0 for gap in gaps):
            return "below"
        return "above" if all(gap > 0 for gap in gaps) else None


class Forecast(Record):
    time: str
    per: list[str]
    unit: Unit
    stride: int  # units in a period
    season: int  # in periods
    combine: Combine
    level: float  # of the ranges
    holidays: str | None = None
    inputs: dict[str, InputUse] = {}
    lost_plans: list[str] = []  # inputs whose coming values the previous run had
    first_period: str
    past_periods: list[str]  # the recent ones
    periods: list[str]
    overall: Path  # all the series together; `overall.total` is the headline
    series: list[SeriesForecast]  # the largest first
    handling: Handling
    backtest: Backtest
    review: Review | None = None
    total_before: Real = NAN  # what the previous run gave for these same periods
    guessed_limit: Real = NAN  # where a range stops at a ceiling that the config did not set

    @property
    def total(self) -> Outlook:
        return self.overall.total

    @property
    def compared_steps(self) -> list[int]:
        """Those that have last year's figure. Empty if it lacks a series in any of them."""
        path = self.overall
        steps = [at for at, each in enumerate(path.last_year) if math.isfinite(each)]
        return steps if path.is_partial and not any(path.is_partial[at] for at in steps) else []

    @property
    def compared_prediction(self) -> float:
        """The total or the average over `compared_steps`."""
        parts = [self.overall.prediction[at] for at in self.compared_steps]
        return sum(parts) / (len(parts) if self.combine == "mean" else 1)

    @property
    def averages_within_a_period(self) -> bool:
        """Over several series, or several rows."""
        return self.combine == "mean" and (len(self.series) > 1 or self.handling.shared_periods > 0)
