"""What a model predicts: the target, the scale that it is fitted on, and the way back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from reportgen.core.model_format import SavedResponse
from reportgen.core.record import TransformName
from reportgen.core.table import Columns, Floats, Selection


@dataclass(frozen=True)
class Transform:
    forward: Callable[[Any], Any]
    inverse: Callable[[Any], Any]
    # The inverse of a mean is not the mean of the inverse. `correct` mends that with the
    # training mean of `bias` over the residuals (Duan's smearing estimate).
    bias: Callable[[Any], Any]
    correct: Callable[[Any, Any], Any]
    needs: str


def _same(values: Any) -> Any:
    return values


def _square(root: Any) -> Any:
    return np.square(np.maximum(root, 0))


TRANSFORMS: dict[TransformName | None, Transform] = {
    None: Transform(_same, _same, np.zeros_like, lambda z, bias: z, "a number"),
    "log": Transform(np.log, np.exp, np.exp, lambda z, bias: np.exp(z) * bias, "above 0"),
    "log1p": Transform(
        np.log1p, np.expm1, np.exp, lambda z, bias: np.exp(z) * bias - 1, "above -1"
    ),
    "sqrt": Transform(np.sqrt, _square, np.square, lambda z, bias: _square(z) + bias, "0 or more"),
}


class Response(SavedResponse):
    @property
    def scale(self) -> Transform:
        return TRANSFORMS[self.transform]

    @property
    def plain(self) -> "Response":
        """The same target in its own units."""
        return Response(column=self.column)

    def with_bias(self, bias: float) -> Self:
        return self.model_copy(update={"bias": bias})

    def actual(self, columns: Columns, rows: Selection) -> Floats:
        return columns[self.column].values[rows]

    def scaled(self, columns: Columns, rows: Selection) -> Floats:
        """What the model is fitted to."""
        return self.scale.forward(self.actual(columns, rows))

    def restore(self, values: Floats) -> Floats:
        """From the model's scale to a mean in the target's units."""
        return self.scale.correct(values, self.bias)

    def residuals(self, actual: Floats, predicted: Floats) -> Floats:
        """On the model's scale, of values in the target's units."""
        return self.scale.forward(actual) - self.scale.forward(predicted)
