"""One entry per metric. Each is a function of a mean loss, so rows can be scored in blocks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.core.record import MetricName, metric_sign
from reportgen.core.table import Floats


@dataclass(frozen=True)
class Loss:
    per_row: Callable[[Floats, Floats], Floats]  # actual (n), predicted (n or models × n)
    best_constant: Callable[[Floats, Floats | None], Any]  # actual, and any weights
    power: int  # of the miss
    counts: Callable[[Floats], Any] = lambda actual: np.ones(len(actual), bool)

    def mean(self, actual: Floats, predicted: Floats, weights: Floats | None = None) -> float:
        losses, counted = self.per_row(actual, predicted), self.counts(actual)
        return float(total(losses, weights) / (total(counted, weights) or np.nan))


def total(values: Floats, weights: Floats | None) -> Any:
    """Along the last axis."""
    return values.sum(axis=-1) if weights is None else values @ weights


def average(values: Floats, weights: Floats | None) -> Any:
    return np.average(values, weights=weights)


def effective_rows(weights: Floats) -> float:
    """How many rows of equal weight would give as sure an average (Kish)."""
    return float(weights.sum() ** 2 / (weights @ weights))


def quantile_of(values: Floats, weights: Floats | None, share: float = 0.5) -> Any:
    if weights is None:
        return np.quantile(values, share, method="averaged_inverted_cdf")
    return np.quantile(values, share, weights=weights, method="inverted_cdf")


def _percent(actual: Floats, predicted: Floats) -> Floats:
    size = np.where(actual == 0, np.inf, np.abs(actual))
    return 100 * np.abs(actual - predicted) / size


def _squared_log(actual: Floats, predicted: Floats) -> Floats:
    defined = np.where(actual < 0, np.nan, actual)
    return np.square(np.log1p(defined) - np.log1p(np.maximum(predicted, 0)))


def _percent_constant(actual: Floats, weights: Floats | None) -> Any:
    inverse = 1 / np.where(actual == 0, np.inf, np.abs(actual))
    return quantile_of(actual, inverse if weights is None else inverse * weights)


def _log_loss(actual: Floats, predicted: Floats) -> Floats:
    given_to_the_outcome = np.where(actual == 1, predicted, 1 - predicted)
    return -np.log(np.clip(given_to_the_outcome, np.finfo(float).eps, 1))


LOG_LOSS = Loss(_log_loss, average, 2)
SQUARED = Loss(lambda actual, predicted: np.square(actual - predicted), average, 2)
ABSOLUTE = Loss(lambda actual, predicted: np.abs(actual - predicted), quantile_of, 1)
PERCENT = Loss(_percent, _percent_constant, 1, counts=lambda actual: actual != 0)
SQUARED_LOG = Loss(_squared_log, lambda y, weights: np.expm1(average(np.log1p(y), weights)), 2)


def pinball(share: float) -> Loss:
    """The loss that this quantile minimises. For the median it is half the absolute miss."""
    return Loss(
        lambda actual, predicted: (actual - predicted) * (share - (actual < predicted)),
        lambda actual, weights: quantile_of(actual, weights, share),
        1,
    )


@dataclass(frozen=True)
class Metric:
    loss: Loss
    finish: Callable[[Any, Any], Any] = lambda mean_loss, variance: mean_loss


def _r2(mse: Any, variance: Any) -> Any:
    return 1 - mse / np.where(variance > 0, variance, np.nan)


METRICS: dict[MetricName, Metric] = {
    "mse": Metric(SQUARED),
    "rmse": Metric(SQUARED, lambda mse, variance: np.sqrt(mse)),
    "mae": Metric(ABSOLUTE),
    "mape": Metric(PERCENT),
    "msle": Metric(SQUARED_LOG),
    "r2": Metric(SQUARED, _r2),
    "log_loss": Metric(LOG_LOSS),
    "pinball": Metric(pinball(0.5)),  # `loss_of` gives any other quantile's
}
OF_AMOUNTS: tuple[MetricName, ...] = ("mse", "rmse", "mae", "mape", "msle", "r2")
OF_PROBABILITIES: tuple[MetricName, ...] = ("mse", "rmse", "mae", "r2", "log_loss")


def loss_of(name: MetricName, quantile: float | None) -> Loss:
    return pinball(quantile) if name == "pinball" and quantile else METRICS[name].loss


def perfect_loss(name: MetricName) -> float:
    """Of an exact fit, as its sign times its score."""
    return metric_sign(name) * float(METRICS[name].finish(0.0, 1.0))


def variance_of(values: Floats, weights: Floats | None = None) -> float:
    """Exactly zero for a constant, where rounding would otherwise leave a tiny divisor."""
    shifted = values - values[0]
    return float(average(np.square(shifted - average(shifted, weights)), weights))


def score_all(
    actual: Floats, predicted: Floats, names: Sequence[MetricName], weights: Floats | None = None
) -> dict[str, float]:
    losses = {METRICS[name].loss for name in names}
    mean_losses = {loss: loss.mean(actual, predicted, weights) for loss in losses}
    variance = variance_of(actual, weights)
    return {
        name: float(METRICS[name].finish(mean_losses[METRICS[name].loss], variance))
        for name in names
    }


def rightly_ordered(actual: Floats, predicted: Floats, weights: Floats | None = None) -> Floats:
    """For each row, the share of the other outcome's rows that it is rightly ranked against.

    Their mean, over either outcome's rows, is the area under the ROC curve.
    """
    shares = np.empty(len(actual))
    for own, sign in ((actual == 1, 1), (actual != 1, -1)):
        others, values = sign * predicted[~own], sign * predicted[own]
        if weights is None:
            others, below = np.sort(others), np.arange(len(others) + 1)
        else:
            order = np.argsort(others)
            others, below = others[order], np.append(0, weights[~own][order].cumsum())
        beaten = below[others.searchsorted(values)] + below[others.searchsorted(values, "right")]
        shares[own] = beaten / 2 / (below[-1] or np.nan)
    return shares


def area_under_curve(actual: Floats, predicted: Floats, weights: Floats | None = None) -> float:
    return float(np.average(rightly_ordered(actual, predicted, weights), weights=weights))


def adjusted_r2(r2: float, rows: int, terms: int | None, about_mean: bool = True) -> float:
    """`terms` does not count the intercept, which costs a row where R² is `about_mean`."""
    free_rows = rows - about_mean
    if terms is None or free_rows <= terms:
        return np.nan
    return 1 - (1 - r2) * free_rows / (free_rows - terms)


def beats(first: Floats, second: Floats, least: float, errors: float = 1) -> bool:
    """Whether the first fold-by-fold losses are lower by `least` and by some standard errors."""
    gaps = second - first
    noise = gaps.std(ddof=1) / np.sqrt(len(gaps)) if len(gaps) > 1 else 0.0
    return bool(gaps.mean() > max(errors * noise, least))
