"""Where an axis is marked, and how its marks are written."""

import math
from itertools import pairwise

from matplotlib import dates, ticker

from reportgen.render.painting.drawing import Axis
from reportgen.render.wording import numbers


def ticks(
    axis: Axis, low: float, high: float, most: int, names: list[tuple[float, str]]
) -> dict[float, str]:
    """`names` are the language's large units, such as a million or 억, largest first."""
    if axis.scale == "clock":
        return {hour / 24: f"{hour}:00" for hour in range(0, 25, 6) if low <= hour / 24 <= high}
    if axis.scale == "date":
        return _date_ticks(low, high, most)
    if axis.scale == "log":
        powers = range(math.ceil(math.log10(low)), math.floor(math.log10(high)) + 1)
        if len(powers) > 1:
            kept = powers[:: -(-len(powers) // (most + 1))]
            return {10.0**power: _short(10.0**power, 10.0**power, names) for power in kept}
        around = range(math.floor(math.log10(low)), math.ceil(math.log10(high)))
        marks = [digit * 10.0**power for power in around for digit in (1, 2, 5)]
        if len(marks := [mark for mark in marks if low <= mark <= high]) > 2:
            return {mark: _short(mark, mark, names) for mark in marks[:: 1 + (len(marks) > most)]}
    locator = ticker.MaxNLocator(most, steps=[1, 2, 5, 10], integer=axis.scale == "whole")
    places = [float(place) for place in locator.tick_values(low, high) if low <= place <= high]
    step = min((second - first for first, second in pairwise(places)), default=high - low)
    are_years = 1800 <= low <= high <= 2200 and step >= 1
    return {
        place: f"{place:.0f}" if are_years else _short(place, step, names, max(-low, high))
        for place in places
    }


def _short(value: float, step: float, names: list[tuple[float, str]], largest: float = 0) -> str:
    if abs(value) < step / 1000:
        return "0"
    largest = largest or abs(value)
    if largest >= 1e15 or largest < 1e-4:
        return numbers.trimmed(value, max(1, 2 + math.floor(math.log10(largest / step))))
    size, name = next(
        ((s, n) for s, n in names if largest >= max(s, 1e6) and step >= s / 10), (1, "")
    )
    return numbers.fixed(value / size, max(0, -math.floor(math.log10(step / size) + 1e-6))) + name


def _date_ticks(low: float, high: float, most: int) -> dict[float, str]:
    days = high - low
    years, months = days / 365, days / 30.4
    if years >= 2.5:
        step = next(n for n in (1, 2, 5, 10, 20, 50, 100, 500, 5000) if years / n <= most + 1)
        locator, written = dates.YearLocator(step), slice(0, 4)
    elif months >= 2.5:
        step = next((n for n in (1, 2, 3, 4, 6) if months / n <= most), 12)
        locator, written = dates.MonthLocator(range(1, 13, step)), slice(0, 7)  # type: ignore[assignment]
    else:
        places = ticker.MaxNLocator(max(most - 1, 2), integer=days >= 2).tick_values(low, high)
        return {
            float(at): numbers.day(at)[5:] if days >= 2 else numbers.day(at, time_of_day=True)
            for at in places
            if low <= at <= high
        }
    places = locator.tick_values(dates.num2date(low), dates.num2date(high))
    return {float(at): numbers.day(at)[written] for at in places if low <= at <= high}
