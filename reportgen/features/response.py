"""What a model predicts: the target, the scale that it is fitted on, and the way back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from reportgen.core.model_format import SavedResponse
from reportgen.core.record import TransformName
from reportgen.core.table import Columns, Floats, Selection

HEADROOM, HEADROOM_OVER_TIME = 0.5, 3.0  # of the training range
MOST_LOG_ODDS = 30
LEAST_WEIGHT = 1e-10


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


def _probabilities(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(log_odds, -MOST_LOG_ODDS, MOST_LOG_ODDS)))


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
    # How far above the training range a transformed fit may go. None sets no limit.
    reach: Literal["near", "growth"] | None = None

    @property
    def scale(self) -> Transform:
        return TRANSFORMS[self.transform]

    @property
    def plain(self) -> "Response":
        """The same target in its own units, without limits."""
        return Response(column=self.column)

    @property
    def values_key(self) -> tuple[str, TransformName | None]:
        """Equal for the responses whose `scaled` values are."""
        return self.column, self.transform

    def as_fitted(self, bias: float, training: Floats) -> Self:
        upper = self.upper
        if self.reach:
            highest = self._ceiling(training.min(), training.max())
            upper = highest if upper is None else min(upper, highest)
        return self.model_copy(update={"bias": bias, "upper": upper})

    def _ceiling(self, low: float, high: float) -> float:
        if self.reach == "near":
            return float(high + HEADROOM * (high - low))
        # Later rows may well outgrow the earlier ones, by as much again on the model's scale.
        grown = self.scale.inverse(2 * self.scale.forward(high) - self.scale.forward(low))
        return float(max(grown, high + HEADROOM_OVER_TIME * (high - low)))

    def actual(self, columns: Columns, rows: Selection) -> Floats:
        return columns[self.column].values[rows]

    def scaled(self, columns: Columns, rows: Selection) -> Floats:
        """What the model is fitted to."""
        return self.scale.forward(self.actual(columns, rows))

    def restore(self, values: Floats) -> Floats:
        """From the model's scale to a mean in the target's units."""
        means = _probabilities(values) if self.link else self.scale.correct(values, self.bias)
        return self.clip(means)

    def clip(self, predicted: Floats) -> Floats:
        if self.lower is None and self.upper is None:
            return predicted
        return np.clip(predicted, self.lower, self.upper)

    def start(self, y: Floats) -> Floats:
        """The best constant fit to `scaled` values, for each row."""
        if self.link is None:
            return np.full(len(y), y.mean())
        return np.full(len(y), np.log((y.sum() + 0.5) / (len(y) - y.sum() + 0.5)))

    def typical_weight(self, y: Floats) -> float:
        return max(float(y.var()), 1 / len(y)) if self.link else 1.0

    def newton_step(self, y: Floats, fitted: Floats) -> tuple[Floats, Floats]:
        """What is left to fit, on the model's scale, and each row's weight in fitting it."""
        if self.link is None:
            return y - fitted, np.ones(len(y))
        chances = _probabilities(fitted)
        weights = np.maximum(chances * (1 - chances), LEAST_WEIGHT)
        return (y - chances) / weights, weights

    def residuals(self, actual: Floats, predicted: Floats) -> Floats:
        """On the model's scale, of values in the target's units."""
        return self.scale.forward(actual) - self.scale.forward(predicted)
