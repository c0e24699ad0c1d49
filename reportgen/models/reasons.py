"""Each row's main reasons for lying above or below the typical prediction."""

import math
from datetime import timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.days import EPOCH, MINUTES_IN_A_DAY
from reportgen.core.model_format import Input
from reportgen.core.parallel import parallel_map
from reportgen.core.table import Column, Columns, Floats
from reportgen.core.terms import MISSING_LEVEL
from reportgen.models.middle_row import middle_value
from reportgen.models.mixes import Mixes
from reportgen.models.predictor import Predictor

TYPICAL, REST = "typical_prediction", "other_reasons_effect"
UNEXPLAINED = "no reasons: the model has no value between this row and the typical one"
ROUNDING = 1e-12  # of the prediction: an effect this small is none
MOST_ROWS_AT_ONCE, CELLS_AT_ONCE = 8192, 2_000_000
BLANK = "(blank)"

Added = dict[str, NDArray[Any]]  # prediction, lower, upper and caution, then any reasons


def blank_reasons(count: int, reasons: int) -> Added:
    """The columns that an explanation adds, in their order."""
    added: Added = {TYPICAL: np.full(count, np.nan)} if reasons else {}
    for place in range(1, reasons + 1):
        added[f"reason_{place}"] = np.full(count, "", object)
        added[f"reason_{place}_effect"] = np.full(count, np.nan)
    return added | {REST: np.full(count, np.nan)} if reasons else added


def explained(model: Predictor, columns: Columns, answer: Added, reasons: int) -> Added:
    """`answer` with the typical prediction, the largest effects and the rest: they add up."""
    prediction = answer["prediction"]
    added, rows = blank_reasons(len(prediction), reasons), np.flatnonzero(np.isfinite(prediction))
    unexplained = np.zeros(len(prediction), bool)
    step = max(1, min(MOST_ROWS_AT_ONCE, CELLS_AT_ONCE // max(model.fit.width, 1)))

    def fill(start: int) -> None:
        block = rows[start : start + step]
        mixes = Mixes(model, columns, block)
        typical, effects = mixes.predict(0), mixes.effects()
        unexplained[block] = ~np.isfinite(typical + effects.sum(axis=0))
        least = ROUNDING * np.maximum(np.abs(typical), np.abs(prediction[block]))
        effects[:, unexplained[block]] = 0
        effects[np.abs(effects) <= least] = 0
        # In single precision, so that rounding does not order equal effects.
        order = np.argsort(-np.abs(effects).astype(np.float32), axis=0, kind="stable")
        rest = prediction[block] - typical
        for place in range(reasons):
            sizes = np.zeros(len(block))
            if place < len(order):
                sizes = effects[order[place], np.arange(len(block))]
                for at in np.unique(order[place, sizes != 0]):
                    own, known = block[(order[place] == at) & (sizes != 0)], model.inputs[at]
                    texts = _named(known, columns[known.reading.name].take(own))
                    added[f"reason_{place + 1}"][own] = texts
            added[f"reason_{place + 1}_effect"][block] = sizes
            rest -= sizes
        added[TYPICAL][block], added[REST][block] = typical, _without_noise(rest, least)

    with np.errstate(all="ignore"):
        parallel_map(fill, range(0, len(rows), step))
    notes = answer["caution"]
    noted = np.where(notes == "", UNEXPLAINED, notes + f"; {UNEXPLAINED}")
    return answer | {"caution": np.where(unexplained, noted, notes)} | added


def _without_noise(values: Floats, least: Floats) -> Floats:
    return np.where(np.abs(values) <= least, 0.0, values)


def _named(known: Input, column: Column) -> NDArray[np.object_]:
    """Such as `area = 120 (typical: 85)`."""
    name = known.reading.name
    if known.reading.private:
        return np.full(len(column.values), name, object)
    distinct, places = np.unique(column.values, return_inverse=True)
    values = distinct.tolist()
    if column.kind == "category":
        values = [column.levels[code] if code >= 0 else MISSING_LEVEL for code in values]
    against = f" (typical: {_written(known, middle_value(known))})"
    if column.kind == "category" and known.middle is None:
        against = ""  # an older model's commonest level may be a person's name
    texts = [f"{name} = {_written(known, value)}{against}" for value in values]
    return np.array(texts, object)[places]


def _written(known: Input, value: float | str | None) -> str:
    if not isinstance(value, float):
        return BLANK if value in (None, MISSING_LEVEL) else str(value)
    if math.isnan(value):
        return BLANK
    if known.reading.kind != "date":
        return f"{value:.0f}" if 1e6 <= abs(value) < 1e18 else f"{value:.7g}"
    moment = EPOCH + timedelta(minutes=round(value * MINUTES_IN_A_DAY))
    if known.reading.time_of_day:
        return f"{moment:%H:%M}"
    return moment.isoformat(" ", "minutes").removesuffix(" 00:00")
