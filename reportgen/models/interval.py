"""The range around a prediction. It is calibrated on errors that the model made out of fold."""

import numpy as np

from reportgen.core.model_format import SavedInterval, WidthByColumn
from reportgen.core.table import Column, Columns, Floats, Selection
from reportgen.core.terms import MISSING_LEVEL
from reportgen.features.response import TRANSFORMS


class Interval(SavedInterval):
    def within_limits(self, predicted: Floats) -> Floats:
        if not self.limits_predictions:
            return predicted
        return np.clip(predicted, *self._limits)

    def offsets(
        self, predicted: Floats, columns: Columns, rows: Selection
    ) -> tuple[Floats, Floats]:
        """From the prediction down and up, on the interval's scale."""
        centre = TRANSFORMS[self.transform].forward(predicted)
        widening = np.ones(len(predicted))
        if self.growth:
            widening *= np.maximum(centre / self.knots[-1], 1) ** self.growth
        for each in self.by_column:
            widening *= width_factors(each, columns[each.column], rows)
        below, above = (np.interp(centre, self.knots, side) for side in (self.below, self.above))
        return below * widening, above * widening

    def bounds(self, predicted: Floats, columns: Columns, rows: Selection) -> tuple[Floats, Floats]:
        scale, (least, most) = TRANSFORMS[self.transform], self._limits
        centre = scale.forward(predicted)
        below, above = self.offsets(predicted, columns, rows)
        lower, upper = scale.inverse(centre - below), scale.inverse(centre + above)
        lower = np.where(predicted >= least, np.maximum(lower, least), lower)
        return lower, np.minimum(upper, most)

    @property
    def _limits(self) -> tuple[float, float]:
        least = -np.inf if self.lower is None else self.lower
        return least, np.inf if self.upper is None else self.upper


def width_factors(width: WidthByColumn, column: Column, rows: Selection) -> Floats:
    values = column.values[rows]
    if column.kind != "category":
        return np.where(np.isnan(values), width.other, np.interp(values, width.at, width.factors))
    known = dict(zip(width.levels, width.factors, strict=True))
    by_code = [known.get(level, width.other) for level in (*column.levels, MISSING_LEVEL)]
    return np.array(by_code)[values]
