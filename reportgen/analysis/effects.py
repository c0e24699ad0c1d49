"""What a model predicts as one column changes, and that effect as a sentence's numbers."""

import math
from typing import Any

import numpy as np

from reportgen.analysis.importance import is_additive, predict_variants
from reportgen.analysis.sampling import central_range, spread_out
from reportgen.core.charts import Effect
from reportgen.core.inference import Inference
from reportgen.core.result import ColumnSummary, DataSummary, Driver
from reportgen.core.table import Column, Dataset, Floats
from reportgen.features.encodings import (
    WEEKDAYS,
    YEAR,
    CategoryEncoding,
    DateEncoding,
    Encoding,
    weekday,
)
from reportgen.models.estimator_fit import EstimatorFit
from reportgen.models.fit import Fit

EXPLAINED_DRIVERS = 6
BACKGROUND_ROWS = 200
LEVELS_DRAWN = 8
MONOTONE_SHARE = 0.9  # of the curve's whole swing, between its ends


def explain(
    fit: Fit,
    importance: dict[str, float],
    dataset: Dataset,
    data: DataSummary,
    table: Inference | None,
) -> tuple[list[Driver], list[Effect]]:
    """`fit` is the all-row model, and `table` its coefficient table if it has one."""
    ranked = sorted(importance, key=lambda name: -importance[name])
    encodings = {each.column: each for each in fit.design.encoder.encodings}
    rows = spread_out(len(dataset.y), BACKGROUND_ROWS)
    background = fit.design.encoder.encode(dataset.columns, rows)
    drivers, effects = [], []
    for place, name in enumerate(ranked):
        facts: dict[str, Any] = {}
        if place < EXPLAINED_DRIVERS and importance[name] > 0:
            summary = data.column(name)
            effect = _effect_curve(fit, encodings[name], dataset.columns[name], summary, background)
            if np.isfinite(effect.y).all() and len(effect.y) > 1:
                effects.append(effect)
                facts = _sentence(fit, effect, summary, table)
        drivers.append(Driver(column=name, importance=importance[name], **facts))
    return drivers, effects


def _effect_curve(
    fit: Fit, encoding: Encoding, column: Column, summary: ColumnSummary, background: Floats
) -> Effect:
    """Partial dependence: the mean prediction with the column set to each value in turn."""
    levels: list[str] = []
    if isinstance(encoding, CategoryEncoding):
        own = set(encoding.levels)
        common = [level for level in summary.levels if level in own] or list(encoding.levels)
        levels = [encoding.reference, *common[: LEVELS_DRAWN - 1]]
        grid: Any = np.arange(len(levels), dtype=np.int32)
    elif isinstance(encoding, DateEncoding) and summary.time_terms == ["week"]:
        days = np.unique(weekday(column.values[~column.missing()]))
        levels, grid = [WEEKDAYS[day] for day in days], days + 4.0  # day 4 was a Monday
    else:
        grid = _grid(column, summary, 25 if isinstance(fit, EstimatorFit) else 101)
    settings = np.empty((len(grid), encoding.width))
    encoding.write(Column(column.reading, grid, tuple(levels)), slice(0, len(grid)), settings)
    span = fit.design.encoder.spans[column.name]

    def set_column(variant: int, matrix: Floats) -> None:
        matrix[:, span] = settings[variant]

    means = predict_variants(fit, background, len(grid), set_column).mean(axis=1)
    x = list(range(len(levels))) or grid.tolist()
    return Effect(column=column.name, kind=column.kind, x=x, y=means.tolist(), levels=levels)


def _grid(column: Column, summary: ColumnSummary, points: int) -> Floats:
    if "week" in summary.time_terms:  # whole weeks apart, or the weekdays would look like noise
        start = summary.min if "trend" in summary.time_terms else summary.max - YEAR
        step = 7 * np.ceil((summary.max - start) / 7 / points)
        return np.arange(summary.max, start, -step)[::-1]
    if (summary.distinct or 0) <= points:
        return np.unique(column.values[~column.missing()])
    return np.linspace(*central_range(column.values), points)


def _sentence(
    fit: Fit, effect: Effect, summary: ColumnSummary, table: Inference | None
) -> dict[str, Any]:
    x, y = np.array(effect.x), np.array(effect.y)
    has_coefficient = is_additive(fit) and fit.transform in (None, "log")
    if effect.kind == "date" and effect.levels:
        best, worst = effect.levels[y.argmax()], effect.levels[y.argmin()]
        return {"shape": "level", "level": best, "reference": worst, "effect": np.ptp(y)}
    if effect.kind == "category":
        rows = np.array([summary.levels.get(level, summary.missing) for level in effect.levels])
        at = 1 + int(np.argmax((np.abs(y - y[0]) * np.sqrt(rows))[1:]))
        facts = {"shape": "level", "level": effect.levels[at], "reference": effect.levels[0]}
        return {**facts, "effect": y[at] - y[0]} | (
            _of(effect.column, effect.levels[at], 1, fit, table) if has_coefficient else {}
        )
    if effect.kind == "number" and has_coefficient:
        step = _round_step(summary)
        return {"shape": "step", "step": step} | _of(effect.column, None, step, fit, table)
    if effect.kind == "number" and abs(y[-1] - y[0]) >= MONOTONE_SHARE * np.ptp(y):
        ends = (summary.q1, summary.q3) if summary.q1 < summary.q3 else (x[0], x[-1])
        before, after = np.interp(ends, x, y)
        # The middle half can miss a curve that does all its moving at one end.
        if (after - before) * np.sign(y[-1] - y[0]) < 0.03 * np.ptp(y):
            ends, before, after = (x[0], x[-1]), y[0], y[-1]
        return {"shape": "rise", "start": ends[0], "end": ends[1], "effect": after - before}
    return {"shape": "swing", "start": x[y.argmin()], "end": x[y.argmax()], "effect": np.ptp(y)}


def _of(
    column: str, level: str | None, step: float, fit: Fit, table: Inference | None
) -> dict[str, Any]:
    """The effect of `step` more of a term, with an interval where the table bears it out."""
    _, weights = fit.coefficients() or (None, [])
    term, weight = next(
        pair for pair in weights if (pair[0].column, pair[0].part) == (column, level)
    )
    row = next((each for each in table.terms if each.name == term.name), None) if table else None
    values = np.array([weight, np.nan, np.nan]) * step
    # The table treats missing numbers its own way, and may then describe another fit.
    if row and abs(row.estimate - weight) <= row.robust_std_error + 1e-9 * abs(weight):
        values[1:] = row.robust_ci_low * step, row.robust_ci_high * step
    percent = fit.transform == "log"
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
