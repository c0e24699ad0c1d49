"""Predictions for rows that take some columns from new rows, and the rest from the middle row."""

from contextlib import suppress
from itertools import accumulate

import numpy as np

from reportgen.core.table import Columns, Floats, Rows
from reportgen.models.failure import FitError
from reportgen.models.middle_row import middle_value, repeated
from reportgen.models.predictor import Predictor
from reportgen.models.shapley import sampled_orders, shapley_values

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
        self._walked: dict[int, Floats] = {}

    def effects(self) -> Floats:
        """Inputs × rows: each input's Shapley value, in the target's units."""
        is_cheap = all(mask.bit_count() <= FEW_COLUMNS for mask, _ in self._parts)
        budget = CHEAP_MIXES if is_cheap else COSTLY_MIXES
        for order in [] if is_cheap else sampled_orders(len(self._own), budget):
            self._walk(order[:-1])
        return shapley_values(self.predict, len(self._own), budget)

    def predict(self, mix: int) -> Floats:
        columns, response = self._columns(mix), self._model.fit.response
        try:
            per_unit = response.restore(self._on_its_scale(mix, columns))
        except FitError:  # an estimator may refuse made-up rows
            return np.full(self._rows.stop, np.nan)
        fitted = per_unit * response.exposures(columns, self._rows)
        return self._model.interval.within_limits(fitted)

    def _columns(self, mix: int) -> Columns:
        pairs = zip(self._bits.items(), self._own, self._middle, strict=True)
        return {name: own if mix & bit else middle for (name, bit), own, middle in pairs}

    def _walk(self, order: list[int]) -> None:
        """A fit may find the mixes of one order far more quickly than one by one."""
        names, mixes = list(self._bits), list(accumulate(1 << at for at in order))
        start, end = self._columns(0), self._columns(mixes[-1])
        with suppress(FitError):
            totals = self._model.fit.along([names[at] for at in order], start, end, self._rows)
            self._walked.update(zip(mixes, totals, strict=True))

    def _on_its_scale(self, mix: int, columns: Columns) -> Floats:
        if mix in self._walked:
            return self._walked[mix]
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
