"""Where an axis is marked, and how its marks are written."""

import math
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from matplotlib import dates, ticker

from reportgen.core.days import YEAR
from reportgen.render.painting.drawing import Axis, LargeUnits
from reportgen.render.wording import myriads, numbers

PLAIN_FROM, PLAIN_BELOW = 1e-4, 1e15  # beyond them a mark gets an exponent
LARGE_UNITS_FROM = 1e6
ROUND_STEP = 1000  # below a million, only marks this far apart are shorter in 만
FEWEST_PERIODS = 2.5  # years or months that an axis must span to be marked in them
YEAR_STEPS = (1, 2, 5, 10, 20, 50, 100, 500, 5000)
MONTH_STEPS = (1, 2, 3, 4, 6)
# Of an ISO date.
YEAR_ALONE, YEAR_AND_MONTH, MONTH_AND_DAY = slice(0, 4), slice(0, 7), slice(5, None)

Ticks = dict[float, str]


def ticks(axis: Axis, low: float, high: float, most: int, units: LargeUnits) -> Ticks:
    units = [] if axis.in_digits else units
    if axis.times != 1:
        larger = ticks(replace(axis, times=1), low * axis.times, high * axis.times, most, units)
        return {place / axis.times: text for place, text in larger.items()}
    if axis.scale == "clock":
        return {hour / 24: f"{hour}:00" for hour in range(0, 25, 6) if low <= hour / 24 <= high}
    if axis.scale == "date":
        return _date_ticks(low, high, most)
    if axis.scale == "log" and (marks := _log_places(low, high, most)):
        return {mark: _short(mark, mark, units) for mark in marks}
    locator = ticker.MaxNLocator(most, steps=[1, 2, 5, 10], integer=axis.scale == "whole")
    places = [float(place) for place in locator.tick_values(low, high) if low <= place <= high]
    step = min((second - first for first, second in pairwise(places)), default=high - low)
    if numbers.are_years(low, high) and step >= 1:
        return {place: f"{place:.0f}" for place in places}
    return {place: _short(place, step, units, max(-low, high)) for place in places}


def _log_places(low: float, high: float, most: int) -> list[float]:
    """Powers of ten, or else their 1, 2 and 5; none where the range is too narrow for either."""
    powers = range(math.ceil(math.log10(low)), math.floor(math.log10(high)) + 1)
    if len(powers) > 1:
        stride = math.ceil(len(powers) / (most + 1))
        return [10.0**power for power in powers[::stride]]
    around = range(math.floor(math.log10(low)), math.ceil(math.log10(high)))
    marks = [digit * 10.0**power for power in around for digit in (1, 2, 5)]
    marks = [mark for mark in marks if low <= mark <= high]
    if len(marks) <= 2:
        return []
    return marks[::2] if len(marks) > most else marks


def _short(value: float, step: float, units: LargeUnits, largest: float = 0) -> str:
    if abs(value) < step / 1000:  # zero, but for rounding
        return "0"
    largest = largest or abs(value)
    if not PLAIN_FROM <= largest < PLAIN_BELOW:
        digits = 2 + math.floor(math.log10(largest / step))
        return numbers.trimmed(value, max(1, digits))
    in_myriads = any(size == myriads.MYRIAD for size, _ in units)
    if in_myriads and step >= 1 and (step >= ROUND_STEP or largest >= LARGE_UNITS_FROM):
        return _in_myriads(round(value), round(step), units)
    size, name = _unit(largest, step, units)
    decimals = -math.floor(math.log10(step / size) + 1e-6)  # a step of 0.0999999 is 0.1
    return numbers.fixed(value / size, max(0, decimals)) + name


def _in_myriads(value: int, step: int, units: LargeUnits) -> str:
    """2.5억 where one decimal is enough, and else 2억 5,100만."""
    size, name = next((unit for unit in units if abs(value) >= unit[0]), (1, ""))
    if step >= size / 10:
        return numbers.fixed(value / size, 1).removesuffix(".0") + name
    return ("−" if value < 0 else "") + myriads.grouped(Decimal(abs(value)))


def _unit(largest: float, step: float, units: LargeUnits) -> tuple[float, str]:
    """The largest unit in which the marks need at most one decimal."""
    for size, name in units:
        if largest >= max(size, LARGE_UNITS_FROM) and step >= size / 10:
            return size, name
    return 1, ""


def _date_ticks(low: float, high: float, most: int) -> Ticks:
    days = high - low
    years, months = days / YEAR, 12 * days / YEAR
    locator: dates.RRuleLocator
    if years >= FEWEST_PERIODS:
        step = next(n for n in YEAR_STEPS if years / n <= most + 1)
        locator, written = dates.YearLocator(step), YEAR_ALONE
    elif months >= FEWEST_PERIODS:
        step = next((n for n in MONTH_STEPS if months / n <= most), 12)
        locator, written = dates.MonthLocator(range(1, 13, step)), YEAR_AND_MONTH
    else:
        return _day_ticks(low, high, most)
    places = locator.tick_values(dates.num2date(low), dates.num2date(high))
    return {float(at): numbers.day(at)[written] for at in places if low <= at <= high}


def _day_ticks(low: float, high: float, most: int) -> Ticks:
    whole_days = high - low >= 2
    locator = ticker.MaxNLocator(max(most - 1, 2), integer=whole_days)
    places = [float(at) for at in locator.tick_values(low, high) if low <= at <= high]
    if whole_days:
        return {at: numbers.day(at)[MONTH_AND_DAY] for at in places}
    return {at: numbers.day(at, time_of_day=True) for at in places}
