"""The made-up row that predictions are explained against."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.model_format import Input
from reportgen.core.table import Column, Columns
from reportgen.models.failure import FitError
from reportgen.models.predictor import Predictor

CANDIDATES = 41  # values of a column, evenly spaced in its order
ROWS_DRAWN, COLUMNS_AT_ONCE = 5000, 25
NOBODY = "(anyone)"  # no hash is spelt so: the model gives it what it gives any unseen level


def middle_value(known: Input) -> float | str | None:
    if known.reading.private and known.reading.kind == "category":
        return NOBODY
    return known.typical if known.middle is None else known.middle


def repeated(value: float | str | None, like: Column, count: int) -> Column:
    """A column that holds this value throughout."""
    if isinstance(value, float):
        return Column(like.reading, np.full(count, value))
    levels = like.levels if value in like.levels else (*like.levels, str(value))
    return Column(like.reading, np.full(count, levels.index(str(value)), np.int32), levels)


def with_middles(model: Predictor, columns: Columns) -> Predictor:
    """Finds each column's level or date with the median effect, over the table's rows.

    The commonest level may well be the dearest, and the latest date the year's peak. Against
    those, every row would lie below the typical one. An amount keeps its median.
    """
    public = [each for each in model.inputs if not (each.reading.private or _is_amount(each))]
    middles: dict[str, float | str] = {}
    with suppress(FitError):  # an estimator may refuse made-up rows
        for start in range(0, len(public), COLUMNS_AT_ONCE):
            middles |= _middles(model, public[start : start + COLUMNS_AT_ONCE], columns)
    inputs = [
        each.model_copy(update={"middle": middles.get(each.reading.name)}) for each in model.inputs
    ]
    return replace(model, inputs=inputs)


def _is_amount(known: Input) -> bool:
    return known.reading.kind == "number" and not known.may_be_blank  # else a formula's levels


def _middles(model: Predictor, varied: list[Input], columns: Columns) -> dict[str, float | str]:
    count, centre = CANDIDATES * len(varied), CANDIDATES // 2
    rows = {
        each.reading.name: repeated(middle_value(each), columns[each.reading.name], count)
        for each in model.inputs
    }
    own = [rows[each.reading.name] for each in varied]
    tried = [column.values.reshape(-1, CANDIDATES)[at] for at, column in enumerate(own)]
    for each, values in zip(varied, tried, strict=True):
        _fill_with_candidates(values, columns[each.reading.name])
    with np.errstate(all="ignore"):
        predicted = model.fit.predict(rows, count).reshape(-1, CANDIDATES)
    middles = {}
    for column, values, line in zip(own, tried, predicted, strict=True):
        level_with_it = np.flatnonzero(np.isclose(line, np.sort(line)[centre], 1e-12, 0))
        if len(level_with_it):
            value = values[level_with_it[np.abs(level_with_it - centre).argmin()]]
            middles[column.name] = column.levels[value] if column.levels else float(value)
    return middles


def _fill_with_candidates(out: NDArray[Any], column: Column) -> None:
    present = column.values[~column.missing()]
    if len(present) > ROWS_DRAWN:
        present = np.random.default_rng(0).choice(present, ROWS_DRAWN)
    if len(present):
        places = (np.arange(CANDIDATES) + 0.5) / CANDIDATES
        out[:] = np.sort(present)[(places * len(present)).astype(int)]
