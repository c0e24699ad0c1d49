"""A date's effects, told apart: its trend, its season, its weekdays and its hours."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from reportgen.analysis.claims import Lead, present
from reportgen.analysis.contrasts import Means, Probe
from reportgen.analysis.sampling import spread_out
from reportgen.core.calendar_parts import weekday
from reportgen.core.charts import Effect
from reportgen.core.days import YEAR
from reportgen.core.table import Column, Floats
from reportgen.features.clock_encoding import ClockEncoding
from reportgen.features.encodings import STEP_LEAD, WEEKDAYS, DateEncoding
from reportgen.features.notation import Call, columns_in
from reportgen.features.variables import CALENDAR

MOST_POINTS = 60
DENSE_DAYS = 7  # with a shorter step, the dates of a year are stood in for by its weeks
CHOICES_ALONG_A_WAVE = 20


@dataclass(frozen=True)
class DatePart:
    lead: Lead
    size: float  # its standard deviation over the dates
    curve: Effect  # in the units of the probe's differences


def date_parts(probe: Probe, column: Column) -> Iterator[DatePart]:
    own = probe.fit.design.encoder.own_block(column.name).encoding
    terms = cast(list[str], own.description().get("time_terms", []))
    calendar = _calendar_functions(probe, column.name)
    days = np.unique(present(column))
    if len(days) < 2:
        return
    if "trend" in terms or "year" in calendar:
        by_years = "year" in terms or bool(calendar - {"weekday"})
        yield _trend(probe, column, days, by_years)
    if "year" in terms:
        yield _season(probe, column, days)
    if calendar & {"month", "quarter"}:
        yield _months(probe, column, days)
    if "week" in terms or "weekday" in calendar:
        middle = days[len(days) // 2]
        yield _weekdays(probe, column, days, _early_in_month(middle) if calendar else middle)
    if "day" in terms:
        hours = np.unique((days % 1).round(6))
        grid = np.floor(days[-1]) + hours[spread_out(len(hours), MOST_POINTS)]
        yield _wave(column, _means(probe, column, grid), np.eye(len(grid)), grid, "hours")


def daily_pace(probe: Probe, column: Column) -> float:
    """The trend's, in the units of the probe's differences."""
    first = next(date_parts(probe, column), None)
    if first is None or first.lead.facts["shape"] != "trend":
        return 0.0
    return float(first.lead.contrast.value / first.lead.facts["step"])


def step_day(probe: Probe, name: str) -> float | None:
    """The first day of the new level, where the regression has a term for one."""
    if clock := stepped_clock(probe, name):
        return clock.start
    own = (each.encoding for each in probe.fit.design.encoder.blocks_by_column.get(name, []))
    return next((each.step for each in own if isinstance(each, DateEncoding)), None)


def fitted_step(probe: Probe, name: str) -> Lead | None:
    """Between two instants so close that no other term of the date moves."""
    if (day := step_day(probe, name)) is None:
        return None
    instants = [day - STEP_LEAD * share for share in (1.1, 0.9)]
    if clock := stepped_clock(probe, name):
        instants = [clock.marks[0].at + STEP_LEAD * side for side in (-1, 1)]
    means = probe.means([{name: each} for each in instants])
    return Lead(means.difference(1, 0), {"shape": "shift", "start": day})


def stepped_clock(probe: Probe, name: str) -> ClockEncoding | None:
    """Where the regression has a step along a time in numbers, and this column is part of it."""
    clocks = (e for e in probe.fit.design.encoder.encodings if isinstance(e, ClockEncoding))
    return next((each for each in clocks if each.has_step and name in each.reads), None)


def clock_trend(probe: Probe, clock: ClockEncoding) -> Lead:
    """For each year or period, taken just before the step."""
    before = clock.marks[0].at - 1
    means = probe.means([{clock.column: value} for value in (before - 1, before)])
    return Lead(means.difference(1, 0), {"shape": "step", "step": 1})


def away_from_the_step(probe: Probe, name: str) -> Probe:
    """In the step's own year, a later week or month would be credited with the step."""
    if (clock := stepped_clock(probe, name)) is None:
        return probe
    is_away = probe.fitted_part(clock.column).values != clock.marks[0].at
    return replace(probe, averaged=is_away) if is_away.any() else probe


def _calendar_functions(probe: Probe, name: str) -> set[str]:
    """Those that a formula takes of the date, as in `C(month(d))`."""
    formula = probe.uncertainty.table.candidate.recipe.formula
    nodes = [each.value for term in formula.terms for each in term] if formula else []
    found = set()
    while nodes:
        if isinstance(node := nodes.pop(), Call):
            nodes += node.arguments
            if node.function in CALENDAR and name in columns_in(node):
                found.add(node.function)
    return found


def _months_of(days: Floats) -> np.ndarray:
    return np.floor(days).astype("datetime64[D]").astype("datetime64[M]")


def _early_in_month(day: float, month: np.datetime64 | None = None) -> float:
    """The same weekday and hour in the month's second week, so a week on is in that month too."""
    month = _months_of(np.array([day]))[0] if month is None else month
    eighth = float(month.astype("datetime64[D]").astype(np.int64)) + 7
    return eighth + (day - eighth) % 7


def _means(probe: Probe, column: Column, days: Floats) -> Means:
    """Without any step, which is told apart."""
    means = probe.means([{column.name: day} for day in days])
    if (step := fitted_step(probe, column.name)) is None:
        return means
    is_later = days >= step.facts["start"] - STEP_LEAD
    return replace(
        means,
        values=means.values - is_later * step.contrast.value,
        gradients=means.gradients - np.outer(is_later, step.contrast.gradient),
    )


def _years_from(start: float, years: int = 1) -> tuple[Floats, Floats]:
    """Two dates of the same weekday and hour, and the weights that place the years between them."""
    weeks, beyond = divmod(years * YEAR / 7, 1)
    return start + 7 * np.array([weeks, weeks + 1]), np.array([1 - beyond, beyond])


def _trend(probe: Probe, column: Column, days: Floats, by_years: bool) -> DatePart:
    """The average pace over whole cycles of the dates that there are: on a bent scale, the pace
    elsewhere is another."""
    span, start = np.ptp(days), days[0]
    if by_years:
        start, years = _early_in_month(start), max(int(span // YEAR), 1)
        (later, weights), elapsed = _years_from(start, years), years * YEAR
    else:
        elapsed = span // 7 * 7 or span // 1 or span
        later, weights = np.array([start + elapsed]), np.ones(1)
    means = _means(probe, column, np.append(start, later))
    step = next(step for step in (YEAR, YEAR / 12, 7, 1) if span >= step or step == 1)
    contrast = means.contrast(np.append(-1, weights) * step / elapsed)
    ends = np.array([days[0], days[-1]])
    line = (ends - ends.mean()) * contrast.value / step
    curve = Effect(column=column.name, kind="date", x=ends.tolist(), y=line.tolist())
    return DatePart(Lead(contrast, {"shape": "trend", "step": step}), np.ptp(line) / 3.5, curve)


def _season(probe: Probe, column: Column, days: Floats) -> DatePart:
    grid = days[days > days[-1] - YEAR + 1]
    step = float(np.median(np.diff(days)))
    if step < DENSE_DAYS or len(grid) < 4:
        grid = days[-1] - 7 * np.arange(52)[::-1]
    later, weights = _years_from(grid[0])
    means = _means(probe, column, np.append(grid, later))
    rise = np.concatenate([[-1], np.zeros(len(grid) - 1), weights])
    level = np.eye(len(grid), len(rise)) - np.outer((grid - grid[0]) / YEAR, rise)
    return _with_step(_wave(column, means, level, grid, "season"), step)


def _months(probe: Probe, column: Column, days: Floats) -> DatePart:
    """One weekday in each month of one year. A week within a month shows the trend alone."""
    seen = np.unique(_months_of(days).astype(np.int64) % 12)
    middle = days[len(days) // 2]
    january = _months_of(np.array([middle]))[0].astype("datetime64[Y]").astype("datetime64[M]")
    grid = np.array([_early_in_month(middle, january + month) for month in seen])
    means = _means(probe, column, np.append(grid, grid[0] + 7))
    rise = np.concatenate([[-1], np.zeros(len(grid) - 1), [1]])
    level = np.eye(len(grid), len(rise)) - np.outer((grid - grid[0]) / 7, rise)
    return _with_step(_wave(column, means, level, grid, "season"), YEAR / 12)


def _with_step(part: DatePart, step: float) -> DatePart:
    return replace(part, lead=replace(part.lead, facts=part.lead.facts | {"step": step}))


def _wave(column: Column, means: Means, level: Floats, grid: Floats, shape: str) -> DatePart:
    """`level` gives each point of the grid from the means, without any trend."""
    y = level @ means.values
    high, low = int(y.argmax()), int(y.argmin())
    facts = {"shape": shape, "start": grid[low], "end": grid[high]}
    lead = Lead(means.contrast(level[high] - level[low]), facts, CHOICES_ALONG_A_WAVE)
    x = grid % 1 if shape == "hours" else grid
    curve = Effect(column=column.name, kind="date", x=x.tolist(), y=y.tolist(), part=shape)
    return DatePart(lead, float(y.std()), curve)


def _weekdays(probe: Probe, column: Column, days: Floats, start: float) -> DatePart:
    """The line from one day to the same one a week on stands for the trend and the season."""
    week: Floats = start + np.arange(8, dtype=np.float64)
    means = _means(probe, column, week)
    level = np.eye(7, 8) - np.outer(np.arange(7) / 7, np.eye(8)[7] - np.eye(8)[0])
    seen = [at for at in np.argsort(weekday(week[:7])) if weekday(week[at]) in weekday(days)]
    level, names = level[seen], [WEEKDAYS[day] for day in weekday(week[seen])]
    y = level @ means.values
    high, low = int(y.argmax()), int(y.argmin())
    facts = {"shape": "level", "level": names[high], "reference": names[low]}
    pairs = len(names) * (len(names) - 1) // 2
    lead = Lead(means.contrast(level[high] - level[low]), facts, pairs)
    x = list(range(len(names)))
    curve = Effect(column=column.name, kind="date", x=x, y=y.tolist(), levels=names)
    return DatePart(lead, float(y.std()), curve)
