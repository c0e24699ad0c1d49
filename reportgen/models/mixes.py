"""Predictions for rows that take some columns from new rows, and the rest from the middle row."""

import numpy as np

from reportgen.core.table import Columns, Floats, Rows
from reportgen.models.failure import FitError
from reportgen.models.middle_row import middle_value, repeated
from reportgen.models.predictor import Predictor
from reportgen.models.shapley import shapley_values

FEW_COLUMNS = 4  # a part that reads no more has few mixes, so their values are kept
# The mixes tried for each row: where all parts are kept, and where a mix costs a prediction.
CHEAP_MIXES, COSTLY_MIXES = 1024, 64


class Mixes:
    """A mix is an integer with a bit for each of the model's inputs that is the row's own."""

    def __init__(self, model: Predictor, columns: Columns, rows: Rows) -> None:
        self._model, self._rows = model, slice(0, len(rows))
        self._own = [columns[each.name].take(rows) for each in model.readings]
        self._middle = [
            repeated(middle_value(each), column, len(rows))
            for each, column in zip(model.inputs, self._own, strict=True)
        ]
        self._bits = {each.name: 1 << at for at, each in enumerate(model.readings)}
        self._parts = [(self._mask(part.inputs), part) for part in model.fit.parts()]
        self._kept: list[dict[int, Floats | float]] = [{} for _ in self._parts]

    def effects(self) -> Floats:
        """Inputs × rows: each input's Shapley value, in the target's units."""
        is_cheap = all(mask.bit_count() <= FEW_COLUMNS for mask, _ in self._parts)
        budget = CHEAP_MIXES if is_cheap else COSTLY_MIXES
        return shapley_values(self.predict, len(self._own), budget)

    def predict(self, mix: int) -> Floats:
        pairs = zip(self._bits.items(), self._own, self._middle, strict=True)
        columns = {name: own if mix & bit else middle for (name, bit), own, middle in pairs}
        response = self._model.fit.response
        try:
            per_unit = response.restore(self._on_its_scale(mix, columns))
        except FitError:  # an estimator may refuse made-up rows
            return np.full(self._rows.stop, np.nan)
        fitted = per_unit * response.exposures(columns, self._rows)
        return self._model.interval.within_limits(fitted)

    def _on_its_scale(self, mix: int, columns: Columns) -> Floats:
        total = np.zeros(self._rows.stop)
        for (mask, part), kept in zip(self._parts, self._kept, strict=True):
            values = kept.get(mix & mask)
            if values is None:
                values = part.evaluate(columns, self._rows)
                if mask.bit_count() <= FEW_COLUMNS:
                    kept[mix & mask] = values
            total += values
        return total

    def _mask(self, names: tuple[str, ...]) -> int:
        return sum(self._bits[name] for name in set(names))
