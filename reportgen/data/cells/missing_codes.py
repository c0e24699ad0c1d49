"""Numbers such as -999 that stand for "no value", where they cannot be measurements.

One that might be a measurement stays, and the `sentinel_values` check warns of it.
"""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from reportgen.core.reading import ColumnReading
from reportgen.core.table import Column, Floats

MOST_CODES = 4  # at each end, as 96 to 99
FAR = 3  # times the extent of the other values
PILE = 3  # rows
LONG = 900  # codes above this have three digits or more
SHORT_SCALE = 12
SAMPLE = 1000  # rows
SHORTEST, LONGEST = 99, 10**12 - 1

_CODE = re.compile(r"-?9+[6-9](\.9+)?|-(9|7{2,}|8{2,}|6{3,}|32768)")


def without_codes(column: Column, spared: Collection[float] = ()) -> Column:
    """Also notes how far out a code would have to lie in new rows."""
    values = column.values
    lowest, low = _peeled(values, is_top=False)
    highest, high = _peeled(values, is_top=True)
    are_prices = bool(column.reading.symbol) or _are_prices(values, low, high)
    if highest and are_prices:  # $999 and 99% are common
        highest, high = [], highest[0]
    # An end's values are codes from the outside in, and those that are not widen the rest.
    while True:
        if lowest and not _is_code(lowest[-1], column, low, high):
            low = lowest.pop()
        elif highest and not _is_code(highest[-1], column, low, high):
            high = highest.pop()
        else:
            break
    if not low < high:
        return column
    codes = sorted({*lowest, *highest} - set(spared))
    limits = None if spared else _limits(low, high, are_prices)
    reading = column.reading.model_copy(update={"codes": codes, "code_limits": limits})
    return _blanked(replace(column, reading=reading), codes)


def without_trained_codes(column: Column, trained: ColumnReading) -> Column:
    """Each cell is judged by the training rows alone, whatever rows come with it."""
    codes = list(trained.codes)
    if trained.code_limits:
        (low, high), values = trained.code_limits, column.values
        beyond = np.unique(values[(values <= low) | (values >= high)])
        codes += filter(looks_like_a_code, beyond.tolist())
    return _blanked(column, codes)


def _blanked(column: Column, codes: list[float]) -> Column:
    if not codes:
        return column
    is_code = np.isin(column.values, codes)
    reading = column.reading.model_copy(update={"coded_cells": int(is_code.sum())})
    return replace(column, reading=reading, values=np.where(is_code, np.nan, column.values))


def looks_like_a_code(value: float) -> bool:
    return bool(_CODE.fullmatch(f"{value:.15g}"))


def _peeled(values: Floats, is_top: bool) -> tuple[list[float], float]:
    """The outermost values that look like codes, and the first one that does not."""
    pick, inside = (np.fmax, np.less) if is_top else (np.fmin, np.greater)
    found: list[float] = []
    end = float(pick.reduce(values, initial=np.nan))
    while looks_like_a_code(end) and (end > 0) == is_top and len(found) < MOST_CODES:
        values = values[inside(values, end)]
        if not len(values):
            break
        found.append(end)
        end = float(pick.reduce(values))
    return found, end


def _is_code(code: float, column: Column, low: float, high: float) -> bool:
    """`low` and `high` are the ends of the other values."""
    extent, gap = high - low, max(low - code, code - high)
    if not extent > 0:  # a fee of 0 or 999
        return False
    rows = int(np.count_nonzero(column.values == code))
    if code == -9:
        return rows >= PILE and low >= 0 and gap > extent
    if code < 0:
        return gap > FAR * extent or (rows >= PILE and (gap > extent or low >= 0))
    if code > LONG:
        return gap > FAR * extent and code > FAR * high
    return rows >= PILE and low >= 0 and high <= SHORT_SCALE and _are_whole(column.values)


def _are_prices(values: Floats, low: float, high: float) -> bool:
    """Most of the other values end in 9 too, as 19, 49 and 4.99 do."""
    some = values[:: 1 + len(values) // SAMPLE]
    others = np.unique(some[(some >= low) & (some <= high) & (some > 0)])
    cents = np.round(others * 100) % 1000
    in_nines = np.count_nonzero((cents == 900) | (cents % 100 == 99))
    return bool(in_nines >= max(2, len(others) / 2))


def _are_whole(values: Floats) -> bool:
    return not (values % 1 > 0).any()


def _limits(low: float, high: float, are_prices: bool) -> tuple[float, float]:
    """Rounded outwards to a code, so that they give away no row's value."""
    reach = FAR * (high - low)
    floor = -SHORTEST if low >= 0 else -_nines_from(reach - low)
    ceiling = _nines_from(max(high + reach, FAR * high, LONG))
    return floor, LONGEST if are_prices else ceiling


def _nines_from(size: float) -> float:
    """The first of 99, 999, 9999 and so on that is as large."""
    nines = SHORTEST
    while nines < size:
        nines = 10 * nines + 9
    return float(nines)
