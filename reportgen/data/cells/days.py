"""Days since 1970 from calendar fields, from numbers that stand for dates, and from Arrow."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.core.days import SECONDS_IN_A_DAY
from reportgen.core.table import Floats
from reportgen.data.arrays import Cells, blanked, to_floats, to_numpy

TICKS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
# The years 1000 to 2999: beyond them lie placeholders such as 9999-12-31.
FIRST_DAY, LAST_DAY = -354_285, 376_200
SERIAL_OF_1970 = 25_569
DATE_NAME = re.compile(
    r"(?i)^day$|(?<![a-z])(date|datum|fecha|timestamp)|(?-i:Date)|날짜|일자(?!리)|일시(?![불금적])"
)
RUNNING_TOTAL = re.compile(r"(?i:[^\W_][-_ ]to[-_ ]date)|[a-z]ToDate")  # sales to date
MONTH_NAME = re.compile(r"(?i)month|period|yyyymm|년월|연월|기간|시점")
YEAR_FRACTION = "year with a fraction"
ROUNDED_MONTH = 0.07  # of a month: how far two decimals of a year may miss its start


@dataclass(frozen=True)
class Dates:
    values: Floats  # by row
    date_format: str | None = None
    time_of_day: bool = False
    strays: int = 0
    last_year: int | None = None  # where years have two digits
    instants: Floats | None = None  # in UTC, where `values` are local times with an offset
    zone: str | None = None


def civil_days(year: NDArray[Any], month: Any, day: Any) -> Floats:
    """NaN where there is no such day."""
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    first, following = (
        each.astype("datetime64[D]").astype(float)
        for each in (months, months + np.timedelta64(1, "M"))
    )
    days = first + day - 1
    exists = (month >= 1) & (month <= 12) & (day >= 1) & (days < following)
    return np.where(exists & (days >= FIRST_DAY) & (days < LAST_DAY), days, np.nan)


def months_of(years: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """Whole months from the year 0, and which of the years fall on a month's start."""
    months = np.floor(years * 12 + ROUNDED_MONTH)
    return months, np.abs(years * 12 - months) <= ROUNDED_MONTH


def days_of_year_fractions(years: Floats) -> Floats:
    """1961.25 is the first of April."""
    months, are_exact = months_of(years)
    year, month = np.divmod(np.nan_to_num(months).astype(np.int64), 12)
    into_month = np.where(are_exact, 0, np.floor((years * 12 - months) * 30))
    return np.asarray(civil_days(year, month + 1, 1) + into_month)


def with_seconds(days: Any, seconds: Any) -> Floats:
    """One arithmetic for every source, so that the same instant is the same float."""
    return (days * SECONDS_IN_A_DAY + seconds) / SECONDS_IN_A_DAY


def native_dates(cells: Cells) -> Dates:
    if zone := getattr(cells.type, "tz", None):
        in_utc = native_dates(cells.cast(pa.timestamp(cells.type.unit)))
        local = native_dates(pc.local_timestamp(blanked(cells, np.isnan(in_utc.values))))
        return replace(in_utc, values=local.values, instants=in_utc.values, zone=zone)
    if pa.types.is_date(cells.type):
        cells = cells.cast(pa.timestamp("s"), safe=False)
    whole = cells.cast(pa.int32() if cells.type.bit_width == 32 else pa.int64())
    absent = np.isnan(to_floats(whole))
    seconds, ticks = np.divmod(to_numpy(whole, np.int64), TICKS[cells.type.unit])
    days = with_seconds(0, seconds + ticks / TICKS[cells.type.unit])
    strays = ~absent & ((days < FIRST_DAY) | (days >= LAST_DAY))
    days[absent | strays] = np.nan
    return Dates(days, time_of_day=pa.types.is_time(cells.type), strays=int(strays.sum()))


def dates_from_numbers(values: Floats, name: str, is_asked: bool, hint: str | None) -> Dates | None:
    """20240131, 2024.01 and the like, if every number is such a date and that is no accident."""
    if hint == YEAR_FRACTION and is_asked and not (values >= 3000).any():
        return Dates(days_of_year_fractions(values), hint)
    sample = values[:: max(1, len(values) // 16)]
    if not is_asked and (sample < 1900).any():
        return None
    present = ~np.isnan(values)
    numbers = values[present]
    if not len(numbers) or not np.all((numbers >= 1900) & (numbers < 2.2e13)):
        return None
    is_dated = is_asked or bool(DATE_NAME.search(name) and not RUNNING_TOTAL.search(name))
    is_monthly = is_dated or bool(MONTH_NAME.search(name))
    if (found := _decode(numbers, is_asked, is_dated, is_monthly, hint)) is None:
        return None
    days = np.full(len(values), np.nan)
    days[present] = found[0]
    return Dates(days, found[1])


def _decode(
    numbers: Floats, is_asked: bool, is_dated: bool, is_monthly: bool, hint: str | None
) -> tuple[Floats, str] | None:
    low, high = numbers.min(), numbers.max()
    whole = numbers.astype(np.int64)
    is_whole = bool((whole == numbers).all())
    days = None
    if high < 2101 and is_whole:
        days, form = civil_days(whole, 1, 1) if is_asked else None, "%Y"
    elif high < 2101:
        # A spreadsheet turns October, 2015.10, into 2015.1, so the value is read, not the text.
        hundredths = (numbers - whole) * 100
        month = np.rint(hundredths).astype(np.int64)
        is_plain = (month < 10).any() and (is_monthly or len(np.unique(month)) > 5)
        if np.abs(hundredths - month).max() < 1e-6 and (is_plain or hint == "%Y.%m"):
            days, form = civil_days(whole, month, 1), "%Y.%m"
    elif is_whole and low >= 1900_01 and high <= 2100_12 and is_monthly:
        days, form = civil_days(whole // 100, whole % 100, 1), "%Y%m"
    elif is_whole and low >= 1900_01_01 and high <= 2100_12_31:
        if is_dated or len(np.unique(whole)) > 5:
            days, form = civil_days(whole // 10_000, whole // 100 % 100, whole % 100), "%Y%m%d"
    elif is_dated and is_whole and (stamps := _stamps(whole)):
        days, form = stamps
    elif is_dated and low >= 20_000 and high < 75_000:
        seconds = np.rint((numbers - SERIAL_OF_1970) * SECONDS_IN_A_DAY)
        days, form = with_seconds(0, seconds), "Excel serial"
    elif is_dated and low >= 3e8 and high < 2e9:
        days, form = with_seconds(0, numbers), "Unix seconds"
    elif is_dated and low >= 3e11 and high < 2e12:
        days, form = with_seconds(0, numbers / 1000), "Unix milliseconds"
    return None if days is None or np.isnan(days).any() else (days, form)


def _stamps(whole: NDArray[np.int64]) -> tuple[Floats, str] | None:
    """2024013118, with or without minutes and seconds. Unix times seldom all pass for that."""
    for fields in (1, 2, 3):
        day, clock = np.divmod(whole, 100**fields)
        if day.min() >= 1900_01_01 and day.max() <= 2100_12_31:
            hour, rest = np.divmod(clock * 100 ** (3 - fields), 10_000)
            minute, second = np.divmod(rest, 100)
            days = civil_days(day // 10_000, day // 100 % 100, day % 100)
            if (np.isnan(days) | (hour > 24) | (minute > 59) | (second > 60)).any():
                return None
            seconds = 3600 * hour + 60 * minute + second
            return with_seconds(days, seconds), "%Y%m%d" + "%H%M%S"[: 2 * fields]
    return None
