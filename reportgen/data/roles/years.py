"""Number columns that may be time: a year, alone or with a part of it, or periods counted off."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from reportgen.core.table import MOST_WEEKS, Column, Columns, Floats
from reportgen.data.roles import name_hints
from reportgen.data.roles.keys import is_whole

FIRST_YEAR, LAST_YEAR = 1500, 2100
MOST_YEARS_TRIED, MOST_PARTS_TRIED = 30, 6  # each clock is then tried with every key
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
REGULAR = 0.8  # of the periods from the first to the last
MOST_DAYS = 31
FEWEST_COUNTED = 24  # fewer are the visits of a study, or the months of any year
EVEN_STEPS = 0.7  # working days skip the weekends


@dataclass(frozen=True, eq=False)
class Clock:
    """A time for each row: days from 1970 for a date, and otherwise the column's own unit."""

    column: str
    values: Floats
    parts: tuple[str, ...] = ()  # the week, month or quarter, and the day, that go with a year

    def is_regular(self) -> bool:
        stamps = np.unique(self.values[~np.isnan(self.values)])
        if len(stamps) < 2:
            return False
        periods = np.ptp(stamps) / np.median(np.diff(stamps)) + 1
        return bool(len(stamps) >= REGULAR * periods)


def year_clocks(columns: Columns, with_weeks: bool = False) -> Iterator[Clock]:
    """Single columns first, then a year with its parts."""
    years = [column for column in columns.values() if _holds_years(column)]
    years.sort(key=lambda column: not name_hints.is_occasion(column.name))
    del years[MOST_YEARS_TRIED:]
    yield from (Clock(year.name, year.values) for year in years)
    if not years:
        return
    periods = list(islice(_periods(columns), MOST_PARTS_TRIED))
    days = list(islice(filter(_holds_days, columns.values()), MOST_PARTS_TRIED))
    weeks = list(islice(_weeks(columns), MOST_PARTS_TRIED if with_weeks else 0))
    for year in islice(filter(is_whole, years), MOST_PARTS_TRIED):
        for period, numbers, per_year in periods:
            values = year.values + (numbers - 1) / per_year
            yield Clock(year.name, values, (period,))
            for day in days:
                finer = values + (day.values - 1) / (per_year * MOST_DAYS)
                yield Clock(year.name, finer, (period, day.name))
        for week, numbers in weeks:
            if name_hints.are_of_one_date(year.name, week):
                yield Clock(year.name, year.values + (numbers - 1) / MOST_WEEKS, (week,))


def counts_periods(column: Column) -> bool:
    """Week 1, 2, 3 and so on. Times that were measured leave uneven steps."""
    if not (name_hints.numbers_periods(column.name) and is_whole(column)):
        return False
    steps = np.diff(np.unique(column.values[~column.missing()]))
    return len(steps) + 1 >= FEWEST_COUNTED and bool(np.mean(steps == steps.min()) >= EVEN_STEPS)


def _holds_years(column: Column) -> bool:
    if column.kind != "number" or column.reading.symbol:
        return False
    if name_hints.is_about_a_thing(column.name):
        return False
    words = name_hints.words_of(column.name)
    if len(words) == 1 and words[0] in name_hints.YEAR_WORDS:
        return True  # also 87 for 1987
    for values in (column.values[:64], column.values):
        if (values < FIRST_YEAR).any() or (values > LAST_YEAR).any():
            return False
    return name_hints.is_occasion(column.name) or is_whole(column)


def _holds_days(column: Column) -> bool:
    is_named_so = bool(name_hints.DAY_WORDS & set(name_hints.words_of(column.name)))
    return is_named_so and is_whole(column) and not (column.values > MOST_DAYS).any()


def _periods(columns: Columns) -> Iterator[tuple[str, Floats, int]]:
    """Each month or quarter column, as numbers from 1, and how many a year has."""
    for column in columns.values():
        words = name_hints.words_of(column.name)
        per_year = next(filter(None, map(name_hints.PERIODS_IN_A_YEAR.get, words)), None)
        if per_year is None or column.kind not in ("number", "category"):
            continue
        numbers = _numbers_in(column)
        if np.isin(numbers, np.arange(1, per_year + 1)).mean() > REGULAR:
            yield column.name, numbers, per_year


def _weeks(columns: Columns) -> Iterator[tuple[str, Floats]]:
    """Those of a year, and not of a month. Some calendars start with a week 0."""
    for column in columns.values():
        is_named_so = name_hints.WEEK_WORDS & set(name_hints.words_of(column.name))
        if is_named_so and column.kind in ("number", "category"):
            numbers = _numbers_in(column)
            are_weeks = np.isin(numbers[~column.missing()], np.arange(MOST_WEEKS + 1)).all()
            if are_weeks and (numbers > len(MONTHS)).any():
                yield column.name, numbers


def _numbers_in(column: Column) -> Floats:
    if column.kind == "number":
        return column.values
    return np.asarray(np.array([*map(_number_of, column.levels), np.nan])[column.values])


def _number_of(period: str) -> float:
    """Of March, 3월, Q3 or W03."""
    if digits := re.fullmatch(r"\D*(\d\d?)\D*", period):
        return float(digits[1])
    name = period[:3].lower()
    return MONTHS.index(name) + 1 if name in MONTHS else np.nan
