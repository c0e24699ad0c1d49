"""Days from 1970 for a time that is no date: years, 2024-W05, a date beside its hour."""

import re
from datetime import datetime

import numpy as np

from reportgen.core.days import EPOCH, JULIAN_YEAR
from reportgen.core.table import Column, Columns, Floats
from reportgen.data.roles import name_hints
from reportgen.data.roles.years import MOST_DAYS, Clock

HOUR_NAMES, WEEK_NAMES = ("hour", "hr", "시", "시각"), (["week"], ["wk"], ["주"], ["주차"])
ISO_WEEK = re.compile(r"([12]\d{3})(?:[ -]?W|년 ?)(\d\d?)(?:주차?)?", re.IGNORECASE)


def labelled_clock(column: Column) -> Clock | None:
    """Where every level names a week."""
    if column.kind != "category":
        return None
    days = []
    for level in column.levels:
        if not (found := ISO_WEEK.fullmatch(level)):
            return None
        try:
            days.append((datetime.fromisocalendar(int(found[1]), int(found[2]), 1) - EPOCH).days)
        except ValueError:
            return None
    return Clock(column.name, np.array([*days, np.nan])[column.values]) if days else None


def weekly_clock(year: Column, columns: Columns) -> Clock | None:
    """A year beside the number of its ISO week."""
    for week in columns.values():
        is_named_so = week.kind == "number" and name_hints.words_of(week.name) in WEEK_NAMES
        if is_named_so and np.isin(week.values[~week.missing()], np.arange(1, 54)).all():
            known = ~year.missing()
            fourth = np.full(len(known), np.nan)  # of January, which is always in week 1
            fourth[known] = _month_starts(year.values[known] * 12) + 3
            days = fourth - (fourth + 3) % 7 + 7 * (week.values - 1)
            return Clock(year.name, days, (week.name,))
    return None


def with_hours(day: Column, columns: Columns) -> Clock:
    if not (day.values % 1 > 0).any():
        for column in columns.values():
            if column.reading.time_of_day:
                return Clock(day.name, day.values + column.values, (column.name,))
            is_hour = column.kind == "number" and column.name.lower() in HOUR_NAMES
            if is_hour and np.isin(column.values, np.arange(24)).all():
                return Clock(day.name, day.values + column.values / 24, (column.name,))
    return Clock(day.name, day.values)


def in_days(clock: Clock) -> Clock:
    """Of a clock that counts years and their fractions."""
    known = np.isfinite(clock.values)
    years = clock.values[known]
    gaps = np.diff(np.unique(years)) * JULIAN_YEAR
    gap = np.median(gaps) if len(gaps) else JULIAN_YEAR
    days = np.full(len(known), np.nan)
    if len(clock.parts) == 2:
        months, day = np.divmod(np.round(years * 12 * MOST_DAYS), MOST_DAYS)
        days[known] = _month_starts(months) + day
    elif gap > 25:  # months, rounded to as few as two decimals
        days[known] = _month_starts(np.floor(years * 12 + 0.1))
    else:  # evenly spaced days or weeks, whose length the decimals only approach
        first = years.min()
        start = _month_starts(np.floor([first]) * 12) + np.round(first % 1 * JULIAN_YEAR)
        step = gaps[gaps < 1.5 * gap].mean()
        days[known] = start + np.round((years - first) * JULIAN_YEAR / step) * max(1, round(gap))
    return Clock(clock.column, days, clock.parts)


def _month_starts(months: Floats) -> Floats:
    """Of months counted from the year 0."""
    return (months.astype(int) - 1970 * 12).astype("M8[M]").astype("M8[D]").astype(float)
