"""What a model predicts as one column changes, and that effect as a sentence's numbers."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.analysis.importance import Importance, straight_weights
from reportgen.analysis.sampling import central_range, spread_out
from reportgen.analysis.variants import predict_variants
from reportgen.core.charts import Effect
from reportgen.core.inference import Inference
from reportgen.core.result import ColumnSummary, DataSummary, Driver, Structure
from reportgen.core.table import Column, Dataset, Floats
from reportgen.core.terms import MISSING_LEVEL
from reportgen.features.encodings import WEEKDAYS, YEAR, weekday
from reportgen.models.fit import Fit

EXPLAINED_DRIVERS = 6
BACKGROUND_ROWS = 100
LEVELS_DRAWN = 8
RANKING_PREDICTIONS = 10_000  # shared among all the levels, to find the highest and lowest
SMOOTH_POINTS, FLEXIBLE_POINTS = 101, 25
MONOTONE_SHARE = 0.9  # of the curve's whole swing, between its ends
MIN_MIDDLE_SHARE = 0.03  # of that swing, between the quartiles
FIRST_MONDAY = 4.0  # days from 1970-01-01


@dataclass(frozen=True)
class Dependence:
    """Partial dependence: the mean prediction with the column set to each value in turn."""

    fit: Fit
    dataset: Dataset
    column: Column
    structure: Structure

    def at(self, values: Any, background_rows: int = BACKGROUND_ROWS) -> Floats:
        rows = spread_out(len(self.dataset.y), background_rows)
        background = {name: self.dataset.columns[name].take(rows) for name in self.fit.inputs}
        variants = [(self.column.name, each) for each in values]
        predicted = predict_variants(self.fit, background, variants)
        return np.clip(predicted, self.structure.lower, self.structure.upper).mean(axis=1)


def explain(
    fit: Fit,
    importance: Importance,
    dataset: Dataset,
    data: DataSummary,
    table: Inference | None,
    structure: Structure,
) -> tuple[list[Driver], list[Effect]]:
    """`fit` is of all the rows, and `table` is the fit's own if it has one."""
    ranked = sorted(importance.by_column, key=lambda name: -importance.by_column[name])
    drivers, effects = [], []
    for place, name in enumerate(ranked):
        facts: dict[str, Any] = {}
        if place < EXPLAINED_DRIVERS and name in importance.clear:
            summary = data.column(name)
            dependence = Dependence(fit, dataset, dataset.columns[name], structure)
            effect = _effect_curve(dependence, summary)
            if np.isfinite(effect.y).all() and len(effect.y) > 1:
                effects.append(effect)
                facts = _sentence(dependence, effect, summary, table)
                # Without an interval beside it, a reader could not tell that it may be nil.
                if "low" not in facts and table and _may_be_nil(name, fit, table):
                    facts = {}
        drivers.append(Driver(column=name, importance=importance.by_column[name], **facts))
    return drivers, effects


def _may_be_nil(column: str, fit: Fit, table: Inference) -> bool:
    """Whether the column has terms of its own in the table, and none is clearly away from zero."""
    coefficients = fit.coefficients()
    if coefficients is None or fit.shape != "linear":
        return False
    own = {term.name for term, _ in coefficients.terms if term.column == column}
    rows = [row for row in table.terms if row.name in own]
    return bool(rows) and all(row.robust_ci_low <= 0 <= row.robust_ci_high for row in rows)


def _effect_curve(dependence: Dependence, summary: ColumnSummary) -> Effect:
    column, is_flexible = dependence.column, dependence.fit.shape == "flexible"
    levels: list[str] = []
    grid: Any
    if column.kind == "category":
        levels = _levels_drawn(dependence, summary)
        grid = _codes(column, levels)
    elif summary.time_terms == ["week"]:
        days = np.unique(weekday(column.values[~column.missing()]))
        levels, grid = [WEEKDAYS[day] for day in days], days + FIRST_MONDAY
    else:
        grid = _grid(column, summary, FLEXIBLE_POINTS if is_flexible else SMOOTH_POINTS)
    x, means = list(range(len(levels))) or grid.tolist(), dependence.at(grid)
    return Effect(column=column.name, kind=column.kind, x=x, y=means.tolist(), levels=levels)


def _codes(column: Column, levels: list[str]) -> list[int]:
    return [-1 if level == MISSING_LEVEL else column.levels.index(level) for level in levels]


def _levels_drawn(dependence: Dependence, summary: ColumnSummary) -> list[str]:
    """The reference, the most common of the others, and the highest and lowest of all."""
    reference, column = str(summary.reference), dependence.column
    common = [level for level in summary.levels if level != reference] or [MISSING_LEVEL]
    if len(common) < LEVELS_DRAWN:
        return [reference, *common]
    codes = np.flatnonzero(np.bincount(column.values + 1)[1:])
    rows_each = int(np.clip(RANKING_PREDICTIONS // len(codes), 2, BACKGROUND_ROWS))
    means = dependence.at(codes, rows_each)
    extremes = [column.levels[codes[at]] for at in (means.argmax(), means.argmin())]
    return list(dict.fromkeys([reference, *common[: LEVELS_DRAWN - 3], *extremes]))


def _grid(column: Column, summary: ColumnSummary, points: int) -> Floats:
    if "week" in summary.time_terms:  # whole weeks apart, or the weekdays would look like noise
        start = summary.min if "trend" in summary.time_terms else summary.max - YEAR
        step = 7 * np.ceil((summary.max - start) / 7 / points)
        return np.arange(summary.max, start, -step)[::-1]
    if (summary.distinct or 0) <= points:
        return np.unique(column.values[~column.missing()])
    return np.linspace(*central_range(column.values), points)


def _sentence(
    dependence: Dependence, effect: Effect, summary: ColumnSummary, table: Inference | None
) -> dict[str, Any]:
    fit, column = dependence.fit, dependence.column
    x, y = np.array(effect.x), np.array(effect.y)
    is_plain_or_log = fit.response.transform in (None, "log") and not fit.response.link
    has_coefficient = bool(straight_weights(fit)) and is_plain_or_log
    if effect.kind == "date" and effect.levels:
        best, worst = effect.levels[y.argmax()], effect.levels[y.argmin()]
        return {"shape": "level", "level": best, "reference": worst, "effect": np.ptp(y)}
    if effect.kind == "category":
        rows = np.array(
            [np.count_nonzero(column.values == c) for c in _codes(column, effect.levels)]
        )
        at = 1 + int(np.argmax((np.abs(y - y[0]) * np.sqrt(rows))[1:]))
        facts: dict[str, Any] = {
            "shape": "level",
            "level": effect.levels[at],
            "reference": effect.levels[0],
        }
        if has_coefficient:
            return facts | _of(effect.column, effect.levels[at], 1, fit, table)
        return facts | {"effect": y[at] - y[0]}
    if effect.kind == "number" and has_coefficient:
        step = _round_step(summary)
        return {"shape": "step", "step": step} | _of(effect.column, None, step, fit, table)
    if effect.kind == "number" and abs(y[-1] - y[0]) >= MONOTONE_SHARE * np.ptp(y):
        # The middle half can miss a curve that does all its moving at one end.
        for start, end in _stretches(column, x):
            before, after = dependence.at([start, end])
            if (after - before) * np.sign(y[-1] - y[0]) >= MIN_MIDDLE_SHARE * np.ptp(y):
                break
        return {"shape": "rise", "start": start, "end": end, "effect": after - before}
    return {"shape": "swing", "start": x[y.argmin()], "end": x[y.argmax()], "effect": np.ptp(y)}


def _stretches(column: Column, grid: Floats) -> Iterator[tuple[float, float]]:
    """Ever wider, so that an effect is told over the most ordinary values that show it."""
    values = column.values[~column.missing()]
    yield tuple(np.quantile(values, [0.25, 0.75]))
    for tail in (0.05, 0.01):
        yield tuple(np.quantile(values, [tail, 1 - tail], method="nearest"))
    yield grid[0], grid[-1]


def _of(
    column: str, level: str | None, step: float, fit: Fit, table: Inference | None
) -> dict[str, Any]:
    """The effect of `step` more of a term, with an interval where the table bears it out."""
    coefficients = fit.coefficients()
    assert coefficients
    term, weight = next(
        pair for pair in coefficients.terms if (pair[0].column, pair[0].part) == (column, level)
    )
    row = next((each for each in table.terms if each.name == term.name), None) if table else None
    values = np.array([weight, np.nan, np.nan]) * step
    # The table treats missing numbers its own way, and may then describe another fit.
    if row and abs(row.estimate - weight) <= row.robust_std_error + 1e-9 * abs(weight):
        values[1:] = row.robust_ci_low * step, row.robust_ci_high * step
    percent = fit.response.transform == "log"
    effect, low, high = 100 * np.expm1(values) if percent else values
    return {"effect": effect, "low": low, "high": high, "percent": percent}


def _round_step(summary: ColumnSummary) -> float:
    """A power of ten near the column's usual variation, or the gap between its two values."""
    if summary.distinct == 2:
        return summary.max - summary.min
    usual = summary.q3 - summary.q1 or summary.std
    step = 10.0 ** math.floor(math.log10(usual) + 0.1)
    counts_things = all(
        float(value).is_integer() for value in (summary.min, summary.median, summary.max)
    )
    return max(step, 1.0) if counts_things and summary.max - summary.min > 1 else step
