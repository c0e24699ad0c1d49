"""The periods that a table's rows fall in: their length, their names and their rhythm."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.core.days import JULIAN_YEAR, MINUTES_IN_A_DAY, SECONDS_IN_A_DAY, YEAR_OF_WEEKS
from reportgen.core.forecast import Unit
from reportgen.core.table import Floats, Rows
from reportgen.forecast.series import Rhythm

Base = Literal["h", "D", "M"]  # numpy's hours, days and months
UNITS: dict[Unit, tuple[Base, int]] = {
    "year": ("M", 12),
    "quarter": ("M", 3),
    "month": ("M", 1),
    "week": ("D", 7),
    "day": ("D", 1),
    "hour": ("h", 1),
}
DAYS: dict[Base, float] = {"h": 1 / 24, "D": 1, "M": JULIAN_YEAR / 12}
A_MONDAY = 4  # days from 1970
MONTH_END = -1
REGULAR = 0.8
WEEKS_TO_SKIP_A_PLACE = 4
WEEKS_OF_HOURS, YEARS_OF_DAYS, YEARS_OF_WEEKS, YEARS_OF_MONTHS = 12, 4.1, 10.2, 30
LEAST_MEMORY = 80


def _counted(days: Floats, base: Base) -> Rows:
    moments = np.round(days * SECONDS_IN_A_DAY).astype("int64").astype("M8[s]")
    return moments.astype(f"M8[{base}]").astype(np.intp)


def _days(counts: Rows, base: Base) -> Floats:
    return counts.astype(f"M8[{base}]").astype("M8[s]").astype("int64") / SECONDS_IN_A_DAY


@dataclass(frozen=True)
class Calendar:
    """Periods have numbers. Each is `length` hours, days or months, and one starts at `offset`."""

    base: Base
    length: int
    offset: int = 0
    slack: int = 0  # a weekly row that is dated a day or two early still belongs to its week
    day_of_month: int = 0  # from 0, of the date that names a period
    places: tuple[int, ...] = ()  # the days or hours of the week that occur, if not all do

    @property
    def unit(self) -> tuple[Unit, int]:
        """With how many of it make a period."""
        return next(
            (unit, self.length // length)
            for unit, (base, length) in UNITS.items()
            if base == self.base and self.length % length == 0
        )

    @property
    def days(self) -> float:
        return DAYS[self.base] * self.length

    @property
    def week(self) -> int:
        """Periods in a whole week; 0 where they are longer than a day."""
        return round(7 / self.days) if self.days <= 1 else 0

    def numbers(self, days: Floats) -> Rows:
        return (_counted(days, self.base) - self.offset + self.slack) // self.length

    def starts(self, numbers: Rows) -> Floats:
        return _days(numbers * self.length + self.offset, self.base)

    def names(self, numbers: Rows) -> list[str]:
        """In ISO form, and dated as the table dates its own periods."""
        if self.day_of_month == MONTH_END:
            days = self.starts(numbers + 1) - 1
        else:
            days = self.starts(numbers) + self.day_of_month
        if self.base == "h":
            return _counted(days, "h").astype("M8[h]").astype("M8[s]").astype(str).tolist()
        return _counted(days, "D").astype("M8[D]").astype(str).tolist()

    def between(self, first: int, last: int) -> Rows:
        numbers = np.arange(first, last + 1)
        return numbers[np.isin(numbers % self.week, self.places)] if self.places else numbers

    def following(self, last: int, count: int) -> Rows:
        return self.between(last + 1, last + count * max(self.week, 1))[:count]

    def a_year_before(self, numbers: Rows) -> Rows:
        """Days, hours and weeks keep their weekday. Where a year holds no whole period, far off."""
        year = {"h": YEAR_OF_WEEKS * 24, "D": YEAR_OF_WEEKS, "M": 12}[self.base]
        return numbers - (year // self.length if year % self.length == 0 else 2**40)

    @property
    def rhythm(self) -> Rhythm:
        year = JULIAN_YEAR / self.days
        if not self.week:
            years = YEARS_OF_MONTHS if self.base == "M" else YEARS_OF_WEEKS
            cycles: tuple[float, ...] = (round(year, 2),) if year > 1.9 else ()
            return Rhythm(
                round(year) if cycles else 1, cycles, max(LEAST_MEMORY, int(years * year))
            )
        week = len(self.places) or self.week
        if self.base == "D":
            year *= week / 7
            return Rhythm(
                week, (week, year) if week > 1 else (year,), int(YEARS_OF_DAYS * year), week
            )
        day = len({place % (self.week // 7) for place in self.places or range(self.week)})
        season = day if week % day == 0 else week
        cycles = tuple(each for each in dict.fromkeys((season, week)) if each > 1)
        return Rhythm(season, cycles, max(LEAST_MEMORY, WEEKS_OF_HOURS * week), week)


def find_calendar(days: Floats, series: Rows, asked: Unit | None) -> tuple[Calendar, Calendar]:
    """That of the forecast, and that of the rows, which may be finer."""
    own = _skipping(_own_calendar(days, series), days)
    if asked is None or (asked, 1) == own.unit:
        return own, own
    return _skipping(Calendar(*UNITS[asked], offset=A_MONDAY if asked == "week" else 0), days), own


def _own_calendar(days: Floats, series: Rows) -> Calendar:
    order = np.lexsort((days, series))
    gaps = np.round(np.diff(days[order])[np.diff(series[order]) == 0] * MINUTES_IN_A_DAY)
    gaps = gaps[gaps > 0] / 60
    if not len(gaps):
        gaps = np.diff(np.unique(days), append=days.max() + 1) * 24
    if (gap := np.median(gaps)) < 22:
        if np.mean(gaps == gap) < 0.5 or np.mean(gaps % gap < 1e-6) < REGULAR:
            return Calendar("D", 1)  # events, stamped whenever they happened
        hours = int(gap) if gap in (2, 3, 4, 6, 8, 12) else 1
        return Calendar("h", hours, _commonest(_counted(days, "h") % hours))
    gaps, dates = np.round(gaps / 24), _counted(days, "D")
    in_weeks = gaps % 7 == 0
    day_of_month = dates - _days(_counted(days, "M"), "M").astype(np.intp)
    is_end = _counted(days + 1, "M") > _counted(days, "M")
    same_day = max(np.mean(day_of_month == _commonest(day_of_month)), is_end.mean()) > REGULAR
    if np.quantile(gaps, 0.1) >= 25 and (
        same_day or len(np.unique(gaps[in_weeks])) != 1 or not in_weeks.all()
    ):
        return _monthly(np.unique(_counted(days, "M")), day_of_month, is_end.mean() > REGULAR)
    if in_weeks.mean() >= REGULAR and gaps.max() > 0:
        length = int(np.gcd.reduce(gaps[in_weeks].astype(int)))
        return Calendar("D", length, _commonest(dates % length), slack=3)
    return Calendar("D", 1)


def _monthly(months: Rows, day_of_month: Rows, at_the_end: bool) -> Calendar:
    length = max(1, int(np.gcd.reduce(np.diff(months))))
    if at_the_end:
        return Calendar("M", length, int(months[-1] + 1) % length, day_of_month=MONTH_END)
    day = min(_commonest(day_of_month), 27)
    return Calendar("M", length, int(months[-1]) % length, day_of_month=day)


def _skipping(calendar: Calendar, days: Floats) -> Calendar:
    """Weekends or nights that never have a row are no periods at all."""
    if not calendar.week or np.ptp(days) < 7 * WEEKS_TO_SKIP_A_PLACE - 3:
        return calendar
    numbers = np.unique(calendar.numbers(days))
    counts = np.bincount(numbers % calendar.week, minlength=calendar.week)
    if counts.all() or np.median(counts[counts > 0]) < WEEKS_TO_SKIP_A_PLACE:
        return calendar
    return replace(calendar, places=tuple(np.flatnonzero(counts).tolist()))


def _commonest(values: Rows) -> int:
    return int(np.bincount(values).argmax())
