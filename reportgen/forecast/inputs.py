"""The table's other columns and the public holidays, as values for each series and period."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from reportgen.core.dated import DatedRows
from reportgen.core.forecast import InputUse
from reportgen.core.table import Column, Floats
from reportgen.forecast.gaps import carried_forward
from reportgen.forecast.panel import MOST_CELLS, Panel, tally
from reportgen.forecast.series import Series

MOST_LEVELS, MOST_INPUTS, MOST_HOLIDAYS = 12, 30, 20
SATURDAY = 5


def make_series(
    rows: DatedRows, panel: Panel, holidays: str | None
) -> tuple[Series, dict[str, InputUse]]:
    """With the part that each column plays."""
    periods = panel.periods
    uses: dict[str, InputUse] = dict.fromkeys(rows.calendar, "calendar")
    inputs: list[Floats] = []
    known = holiday_counts(panel, holidays) if holidays else []
    if panel.calendar.unit == ("month", 1):
        known += weekday_counts(panel)
    room = min(MOST_INPUTS, max(3, 4 * MOST_CELLS // panel.values.size))
    for column in rows.inputs:
        width = max(len(column.levels), 1)
        if column.reading.private or width > MOST_LEVELS:
            uses[column.name] = "unsuited"
        elif len(inputs) + width > room:
            uses[column.name] = "surplus"
        elif not (grids := [g for g in _grids(column, panel) if _varies(g[:, :periods])]):
            uses[column.name] = "fixed"
        else:
            uses[column.name] = _use(column, rows, panel)
            inputs += [each[:, :periods] for each in grids]
            known += grids if uses[column.name] != "lagged" else []
    horizon = len(panel.numbers) - periods
    return Series(panel.values, horizon, panel.calendar.rhythm, inputs, known), uses


def _grids(column: Column, panel: Panel) -> Iterator[Floats]:
    """A number's mean, or the share of the rows with each level but the commonest."""
    shape = (len(panel.values), len(panel.numbers))
    parts = [column.values]
    if column.kind != "number":
        is_past = (panel.period_of_row >= 0) & (panel.period_of_row < panel.periods)
        counts = np.bincount(column.values[is_past] + 1, minlength=2)
        # Where the past has blanks too, a blank is a level: "x" or nothing is a flag.
        unknown = column.missing() & (counts[0] == 0)
        codes = np.setdiff1d(np.flatnonzero(counts), counts.argmax()) - 1
        parts = [np.where(unknown, np.nan, column.values == code) for code in codes]
    for values in parts:
        period = np.where(np.isfinite(values), panel.period_of_row, -1)
        rows = tally(panel.series_of_row, period, shape)
        yield tally(panel.series_of_row, period, shape, values) / np.where(rows, rows, np.nan)


def _varies(past: Floats) -> bool:
    return bool((np.abs(np.diff(carried_forward(past))) > 1e-9 * np.abs(past[:, 1:])).any())


def _use(column: Column, rows: DatedRows, panel: Panel) -> InputUse:
    """Only a row without a target shows that a value is known beforehand."""
    is_coming = (panel.period_of_row >= panel.periods) & (panel.series_of_row >= 0)
    is_past = ~rows.target.missing()
    given = is_coming & ~is_past & ~column.missing()
    if not given.any():
        return "lagged"
    if column.kind == "number":
        # A spreadsheet's formula shows 0 until there is something to work on.
        if not column.values[given].any() and np.mean(column.values[is_past] == 0) < 0.01:
            return "lagged"
        is_coming &= ~column.missing()
    elif not column.missing()[is_past].any():
        is_coming &= ~column.missing()
    shape = (len(panel.values), len(panel.numbers))
    filled = tally(panel.series_of_row, np.where(is_coming, panel.period_of_row, -1), shape)
    return "ahead" if filled[:, panel.periods :].all() else "partly"


def weekday_counts(panel: Panel) -> list[Floats]:
    """A month with a fifth Friday is a longer month for trade."""
    starts, ends = (panel.calendar.starts(panel.numbers + each).astype(int) for each in (0, 1))
    dates = starts.astype("M8[D]"), ends.astype("M8[D]")
    counts = (np.busday_count(*dates, weekmask=day) for day in np.eye(7, dtype=bool))
    return [(each - (ends - starts) / 7)[None] for each in counts]


def holiday_counts(panel: Panel, place: str) -> list[Floats]:
    """Holidays in each period: of any kind, the days beside them, and the commonest by name."""
    import holidays

    starts, ends = (panel.calendar.starts(panel.numbers + each) for each in (0, 1))
    first, last = (np.datetime64(int(day), "D").item().year for day in (starts[0], ends[-1]))
    country, _, part = place.partition("-")
    years = range(first - 1, last + 2)
    # In one language, so that no number depends on the machine's locale.
    found = holidays.country_holidays(country, part or None, years, language="en_US")
    names = {int(np.datetime64(day).astype(int)): name for day, name in found.items()}
    days = np.array(sorted(names), int)
    is_weekend = (days + 3) % 7 >= SATURDAY
    kinds = [days[~is_weekend], days[is_weekend]]
    if panel.calendar.week:
        kinds += [np.setdiff1d(days + shift, days) for shift in (-1, 1)]
    for name, _ in Counter(names[day] for day in days).most_common(MOST_HOLIDAYS):
        kinds.append(days[[names[day] == name for day in days]])
    counts = (each.searchsorted(ends) - each.searchsorted(np.floor(starts)) for each in kinds)
    return [each[None].astype(float) for each in counts if np.ptp(each[: panel.periods])]
