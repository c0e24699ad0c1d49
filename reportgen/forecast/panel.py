"""Rows to series: one value for each series and period, with the awkward cases settled."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reportgen.config.forecast import Ahead
from reportgen.core.dated import DatedRows
from reportgen.core.errors import DataError
from reportgen.core.forecast import Combine, Handling
from reportgen.core.table import Column, Floats, Rows
from reportgen.core.terms import MISSING_LEVEL
from reportgen.forecast.calendar import Calendar, find_calendar
from reportgen.forecast.gaps import known_mean, last_known
from reportgen.forecast.unfinished import why_unfinished

FEWEST_PERIODS = 6
MOST_CELLS, MOST_FORECASTS = 30_000_000, 2_000_000
NAMED = 20
SILENT_DAYS, SILENT_PERIODS = 28, 3  # a series must lack both to have ended
MANY_GAPS = 0.05


@dataclass(frozen=True, eq=False)
class Panel:
    """The series that are forecast, the largest first."""

    calendar: Calendar
    numbers: Rows  # of the periods, past and coming
    values: Floats  # series × past periods
    keys: list[list[str]]
    combine: Combine
    handling: Handling
    first_period: str
    # For each row of the table; -1 where it has no place here.
    series_of_row: Rows
    period_of_row: Rows

    @property
    def periods(self) -> int:
        return self.values.shape[1]


def make_panel(rows: DatedRows, ahead: Ahead, now: float, source: str) -> Panel:
    """`now` is the local time in days from 1970."""
    place, y = f"{source}, column '{rows.time}'", rows.target.values
    dated, series, keys = np.isfinite(rows.days), *_series(rows.per, len(y))
    seen = dated & np.isfinite(y)
    _require_periods(len(np.unique(rows.days[seen])), place)
    _refuse_stray_date(rows, seen, place)
    calendar, own = find_calendar(rows.days[seen], series[seen], ahead.every)
    if calendar.days < 0.9 * own.days:
        raise DataError(f"{place}: has a row per {own.unit[0]} at most. Remove forecast.every.")
    number = calendar.numbers(np.where(dated, rows.days, 0))
    first, own_last = int(number[seen].min()), int(number[seen].max())
    last = _caught_up(calendar, own_last, rows.until)
    kept = calendar.rhythm.memory + max(calendar.rhythm.memory // 8, 4 * ahead.horizon)
    past = calendar.between(max(first, last - kept * max(calendar.week, 1)), last)[-kept:]
    _refuse_too_many(len(keys), len(past), ahead.horizon, source)

    period = places_of(number, past, dated)
    counts = tally(series, np.where(seen, period, -1), (len(keys), len(past)))
    blank = tally(series, np.where(seen, -1, period), counts.shape) > 0
    values = tally(series, np.where(seen, period, -1), counts.shape, y)
    combine: Combine = "sum" if rows.nature == "amount" else "mean"
    values = np.where(
        counts > 0, values / np.maximum(counts if combine == "mean" else 1, 1), np.nan
    )
    are_zero = _gaps_are_zero(ahead, values, counts, combine, blank)
    judged, days = values, rows.days[seen]
    if last > own_last and rows.until is not None:  # only the calendar can tell of empty periods
        judged, days = np.ones_like(values), np.append(days, rows.until)
    unfinished = why_unfinished(
        ahead.unfinished, judged, calendar, own, days, now, rows.nature, are_zero
    )
    unfinished_period = calendar.names(past[-1:])[0] if unfinished else None
    if unfinished:
        past, values, counts, blank = past[:-1], values[:, :-1], counts[:, :-1], blank[:, :-1]
    if calendar.days > own.days and _starts_midway(calendar, own, rows.days[seen], past):
        past, values, counts, blank = past[1:], values[:, 1:], counts[:, 1:], blank[:, 1:]
    _require_periods(int(np.isfinite(values).any(axis=0).sum()), place)

    numbers = np.append(past, calendar.following(int(past[-1]), ahead.horizon))
    period = places_of(number, numbers, dated)
    is_awaited = np.isin(np.arange(len(keys)), series[period >= len(past)])
    has_past = np.isfinite(values).any(axis=1)
    is_live = has_past & (is_awaited | ~_has_ended(values, calendar))
    gaps = np.isnan(values) & (last_known(values) >= 0)
    if are_zero:
        values[gaps & ~blank] = 0
    recent = values[:, -max(calendar.rhythm.season, ahead.horizon) :]
    order = np.argsort(-np.nan_to_num(known_mean(np.abs(recent))), kind="stable")
    live, ended = order[is_live[order]], np.flatnonzero(~is_live & (has_past | ~is_awaited))
    ended = np.intersect1d(ended, series[seen])
    values = values[live]
    lengths = values.shape[1] - np.isfinite(values).argmax(axis=1)
    handling = Handling(
        may_add_up=rows.nature == "unknown",
        shared_periods=int((counts > 1).sum()),
        undated_rows=int((~dated & np.isfinite(y)).sum()),
        gaps=int(gaps[live].sum()),
        gaps_are_zero=are_zero,
        skipped_places=calendar.week - len(calendar.places) if calendar.places else 0,
        late=int((lengths < lengths.max()).sum()),
        short=int((lengths < max(2 * calendar.rhythm.season, 2 * FEWEST_PERIODS)).sum()),
        behind=int(np.isnan(values[:, -1]).sum()),
        intermittent=int(((values == 0).sum(axis=1) > lengths / 2).sum()),
        ended=[keys[at] for at in ended[:NAMED]],
        ended_count=len(ended),
        unstarted=int((~has_past & is_awaited).sum()),
        unfinished=unfinished,
        unfinished_period=unfinished_period,
    )
    position = np.full(len(keys), -1)
    position[live] = np.arange(len(live))
    keys, start = [keys[at] for at in live], calendar.names(past[:1])[0]
    return Panel(
        calendar, numbers, values, keys, combine, handling, start, position[series], period
    )


def places_of(numbers: Rows, among: Rows, usable: NDArray[np.bool_] | bool = True) -> Rows:
    at = np.minimum(among.searchsorted(numbers), len(among) - 1)
    return np.where(usable & (among[at] == numbers), at, -1)


def tally(series: Rows, period: Rows, shape: tuple[int, ...], of: Floats | None = None) -> Floats:
    """The rows in each series and period, or the sum `of` their values."""
    used = (series >= 0) & (period >= 0)
    cells, weights = series[used] * shape[1] + period[used], None if of is None else of[used]
    return np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape).astype(float)


def _series(per: list[Column], rows: int) -> tuple[Rows, list[list[str]]]:
    codes, firsts = np.zeros(rows, np.intp), np.zeros(1, np.intp)
    for column in per:
        joined = codes * (len(column.levels) + 1) + column.values + 1
        _, firsts, codes = np.unique(joined, return_index=True, return_inverse=True)
    names = [((*each.levels, MISSING_LEVEL), each.values) for each in per]
    return codes, [[levels[values[row]] for levels, values in names] for row in firsts]


def _gaps_are_zero(
    ahead: Ahead, values: Floats, counts: Floats, combine: Combine, blank: NDArray[np.bool_]
) -> bool:
    """So it is in a list of events, and in counts that reach down to 1 but never show a 0."""
    if ahead.gaps or combine == "mean":
        return ahead.gaps == "zero"
    filled = counts[counts > 0]
    if np.mean(filled != np.median(filled)) > 0.3 and filled.min() <= 2 and filled.mean() > 1.2:
        return True
    known = values[counts > 0]
    inner = (last_known(values) >= 0) & (last_known(values[:, ::-1])[:, ::-1] >= 0)
    is_sparse = np.mean((counts == 0)[inner & ~blank]) > MANY_GAPS
    return bool(is_sparse and 0 < known.min() <= 2 and not (known % 1).any())


def _has_ended(values: Floats, calendar: Calendar) -> NDArray[np.bool_]:
    """Silent for long, and for clearly longer than ever before."""
    latest = last_known(values)
    silences = np.where(latest >= 0, np.arange(values.shape[1]) - latest, 0)
    earlier = np.where(latest < latest[:, -1:], silences, 0).max(axis=1)
    return (silences[:, -1] >= _long_silence(calendar)) & (silences[:, -1] > 2 * earlier)


def _long_silence(calendar: Calendar) -> int:
    return max(SILENT_PERIODS, round(SILENT_DAYS / calendar.days))


def _caught_up(calendar: Calendar, last: int, until: float | None) -> int:
    """A segment that lacks only the newest periods is forecast for the same ones as the others."""
    if until is None:
        return last
    reached = calendar.numbers(np.array([until]))[0]
    following = calendar.following(last, _long_silence(calendar))
    lacking = following[following <= reached]
    return int(lacking[-1]) if 0 < len(lacking) < len(following) else last


def _starts_midway(calendar: Calendar, own: Calendar, days: Floats, past: Rows) -> bool:
    before = own.between(*(own.numbers(days.min(keepdims=True))[0] + [-max(own.week, 1), -1]))
    return len(past) > 0 and calendar.numbers(own.starts(before[-1:]))[0] == past[0]


def _require_periods(count: int, place: str) -> None:
    if count < FEWEST_PERIODS:
        raise DataError(
            f"{place}: only {count} finished periods have a target, and a forecast needs "
            f"{FEWEST_PERIODS}. Add earlier rows, or check forecast.time and forecast.every."
        )


def _refuse_stray_date(rows: DatedRows, seen: NDArray[np.bool_], place: str) -> None:
    """A mistyped year would become the present, and every series would seem to have ended."""
    stamps = np.unique(rows.days[seen])
    gaps = np.diff(stamps)
    cut = len(gaps) - 2 + int(gaps[-2:].argmax())
    if gaps[cut] > max(300, 10 * gaps[:cut].max()):
        row = rows.row_numbers[seen & (rows.days > stamps[cut])][0]
        raise DataError(
            f"{place}: row {row} is dated {gaps[cut]:,.0f} days after the rest. "
            "Correct or remove it."
        )


def _refuse_too_many(series: int, periods: int, horizon: int, source: str) -> None:
    if series * periods > MOST_CELLS or series * horizon > MOST_FORECASTS:
        raise DataError(
            f"{source}: {series:,} series of {periods:,} periods, {horizon:,} ahead, are too many "
            f"(the limits are {MOST_CELLS:,} values and {MOST_FORECASTS:,} forecasts). "
            "Check forecast.per, or set a longer period in forecast.every."
        )
