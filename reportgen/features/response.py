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
MOST_LOG = 300  # the square of its exponential still fits in a float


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


def _logarithm(forward: Callable[[Any], Any], base: float) -> Transform:
    def power(values: Any) -> Any:
        return np.power(base, values)

    return Transform(forward, power, power, lambda z, bias: power(z) * bias, "above 0")


TRANSFORMS: dict[TransformName | None, Transform] = {
    None: Transform(_same, _same, np.zeros_like, lambda z, bias: z, "a number"),
    "log": Transform(np.log, np.exp, np.exp, lambda z, bias: np.exp(z) * bias, "above 0"),
    "log1p": Transform(
        np.log1p, np.expm1, np.exp, lambda z, bias: np.exp(z) * bias - 1, "above -1"
    ),
    "sqrt": Transform(np.sqrt, _square, np.square, lambda z, bias: _square(z) + bias, "0 or more"),
    "log10": _logarithm(np.log10, 10.0),
    "log2": _logarithm(np.log2, 2.0),
}


class Response(SavedResponse):
    # How far above the training range a transformed fit may go. None sets no limit.
    reach: Literal["near", "growth"] | None = None
    weights: str | None = None  # a column. New rows do without it
    mean_weight: float = 1.0  # over the table, so that the weights' unit does not matter
    mean_exposure: float = 1.0

    @property
    def scale(self) -> Transform:
        return TRANSFORMS[self.transform]

    @property
    def plain(self) -> "Response":
        """The mean of the same target in its own units, without limits."""
        return Response(
            column=self.column,
            weights=self.weights,
            mean_weight=self.mean_weight,
            exposure=self.exposure,
            mean_exposure=self.mean_exposure,
        )

    @property
    def values_key(self) -> tuple[str | None, ...]:
        """Equal for the responses whose `scaled` values and `fit_weights` are."""
        return self.column, self.transform, self.weights, self.exposure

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

    def exposures(self, columns: Columns, rows: Selection) -> Floats | float:
        """1 where `columns` hold none, so that their predictions are per unit."""
        if self.exposure is None or self.exposure not in columns:
            return 1.0
        values = columns[self.exposure].values[rows]
        return np.where(values >= 0, values, np.nan)

    def row_weights(self, columns: Columns, rows: Selection) -> Floats | None:
        """How much each row counts in a score or an average."""
        if self.weights is None:
            return None
        return columns[self.weights].values[rows] / self.mean_weight

    def fit_weights(self, columns: Columns, rows: Selection) -> Floats | None:
        """For least squares on `scaled`. A rate is the surer, the more exposure lies behind it."""
        weights = self.row_weights(columns, rows)
        if self.exposure is None:
            return weights
        shares = columns[self.exposure].values[rows] / self.mean_exposure
        return shares if weights is None else weights * shares

    def scaled(self, columns: Columns, rows: Selection) -> Floats:
        """What the model is fitted to."""
        actual = self.actual(columns, rows)
        return self.scale.forward(
            actual / self.exposures(columns, rows) if self.exposure else actual
        )

    def restore(self, values: Floats) -> Floats:
        """From the model's scale to a mean in the target's units, per unit of any exposure."""
        means = self.unlinked(values) if self.link else self.scale.correct(values, self.bias)
        return self.clip(means)

    def unlinked(self, values: Floats) -> Floats:
        if self.link == "log":
            return np.exp(np.clip(values, -MOST_LOG, MOST_LOG))
        return _probabilities(values)

    def clip(self, predicted: Floats) -> Floats:
        if self.lower is None and self.upper is None:
            return predicted
        return np.clip(predicted, self.lower, self.upper)

    def residuals(self, actual: Floats, predicted: Floats) -> Floats:
        """On the model's scale, of values in the target's units."""
        return self.scale.forward(actual) - self.scale.forward(predicted)
