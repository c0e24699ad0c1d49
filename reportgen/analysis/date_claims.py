"""A date's effects, told apart: its trend, its season, its weekdays and its hours."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from reportgen.analysis.claims import Lead, present
from reportgen.analysis.contrasts import Means, Probe
from reportgen.analysis.sampling import spread_out
from reportgen.core.charts import Effect
from reportgen.core.table import Column, Floats
from reportgen.features.encodings import WEEKDAYS, YEAR, weekday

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
    days = np.unique(present(column))
    if "trend" in terms:
        yield _trend(probe, column, days)
    if "year" in terms:
        yield _season(probe, column, days)
    if "week" in terms:
        yield _weekdays(probe, column, days)
    if "day" in terms:
        hours = np.unique((days % 1).round(6))
        grid = np.floor(days[-1]) + hours[spread_out(len(hours), MOST_POINTS)]
        yield _wave(column, _means(probe, column, grid), np.eye(len(grid)), grid, "hours")


def _means(probe: Probe, column: Column, days: Floats) -> Means:
    return probe.means([{column.name: day} for day in days])


def _a_year_from(start: float) -> tuple[Floats, Floats]:
    """Two dates of the same weekday and hour, and the weights that place a year between them."""
    beyond = (YEAR - 364) / 7
    return start + np.array([364, 371]), np.array([1 - beyond, beyond])


def _trend(probe: Probe, column: Column, days: Floats) -> DatePart:
    start = days[len(days) // 2] - 182
    later, weights = _a_year_from(start)
    means = _means(probe, column, np.append(start, later))
    yearly = np.append(-1, weights)
    span = np.ptp(days)
    step = next(step for step in (YEAR, YEAR / 12, 7, 1) if span >= step or step == 1)
    contrast = means.contrast(yearly * step / YEAR)
    ends = np.array([days[0], days[-1]])
    line = (ends - ends.mean()) * contrast.value / step
    curve = Effect(column=column.name, kind="date", x=ends.tolist(), y=line.tolist())
    return DatePart(Lead(contrast, {"shape": "trend", "step": step}), np.ptp(line) / 3.5, curve)


def _season(probe: Probe, column: Column, days: Floats) -> DatePart:
    grid = days[days > days[-1] - YEAR + 1]
    step = float(np.median(np.diff(days)))
    if step < DENSE_DAYS or len(grid) < 4:
        grid = days[-1] - 7 * np.arange(52)[::-1]
    later, weights = _a_year_from(grid[0])
    means = _means(probe, column, np.append(grid, later))
    rise = np.concatenate([[-1], np.zeros(len(grid) - 1), weights])
    level = np.eye(len(grid), len(rise)) - np.outer((grid - grid[0]) / YEAR, rise)
    part = _wave(column, means, level, grid, "season")
    facts = part.lead.facts | {"step": step}
    return replace(part, lead=replace(part.lead, facts=facts))


def _wave(column: Column, means: Means, level: Floats, grid: Floats, shape: str) -> DatePart:
    """`level` gives each point of the grid from the means, without any trend."""
    y = level @ means.values
    high, low = int(y.argmax()), int(y.argmin())
    facts = {"shape": shape, "start": grid[low], "end": grid[high]}
    lead = Lead(means.contrast(level[high] - level[low]), facts, CHOICES_ALONG_A_WAVE)
    x = grid % 1 if shape == "hours" else grid
    curve = Effect(column=column.name, kind="date", x=x.tolist(), y=y.tolist(), part=shape)
    return DatePart(lead, float(y.std()), curve)


def _weekdays(probe: Probe, column: Column, days: Floats) -> DatePart:
    """The line from one day to the same one a week on stands for the trend and the season."""
    week = days[len(days) // 2] + np.arange(8)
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
