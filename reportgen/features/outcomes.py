"""Some rows' targets with their weights, and what Newton's method needs of their distribution."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from reportgen.core.table import Columns, Floats, Selection
from reportgen.features.response import Response
from reportgen.metrics import LOG_LOSS, variance_of

LEAST_WEIGHT = 1e-10
NULL_STEPS = 50


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Under a log link they are counts, with variance μ + dispersion · μ², or else gamma."""

    response: Response
    y: Floats  # `scaled`: per unit of any exposure
    weights: Floats  # they average about 1
    exposure: Floats | float
    is_gamma: bool = False
    dispersion: float = 0.0

    @classmethod
    def of(cls, response: Response, columns: Columns, rows: Selection) -> "Outcomes":
        y = response.scaled(columns, rows)
        weigh = response.row_weights if response.link else response.fit_weights
        weights = weigh(columns, rows)
        weights = np.ones(len(y)) if weights is None else weights
        return cls(response, y, weights, response.exposures(columns, rows))

    @cached_property
    def constant(self) -> float:
        """The best constant fit, on the model's scale."""
        if self.response.link is None:
            return float(np.average(self.y, weights=self.weights))
        weights = self.weights * self.exposure
        events, total = weights @ self.y, weights.sum()
        if self.response.link == "log":
            return float(np.log((events or 0.5) / total))
        return float(np.log((events + 0.5) / (total - events + 0.5)))

    def first_guess(self) -> Floats:
        """From the overall rate, the first step would overshoot wherever the event is rare."""
        if self.response.link == "logit":
            return np.log(3) * (2 * self.y - 1)
        return np.log((self.y + np.exp(self.constant)) / 2)

    @property
    def typical_weight(self) -> float:
        if self.response.link == "logit":
            return max(variance_of(self.y, self.weights), 1 / len(self.y))
        if self.response.link is None:
            return 1.0
        return float(self.newton_step(np.full(len(self.y), self.constant))[1].mean())

    def newton_step(self, fitted: Floats) -> tuple[Floats, Floats]:
        """What is left to fit, on the model's scale, and each row's weight in fitting it."""
        if self.response.link is None:
            return self.y - fitted, self.weights
        means = self.response.unlinked(fitted)
        if self.response.link == "logit":
            slopes = np.maximum(means * (1 - means), LEAST_WEIGHT)
            return (self.y - means) / slopes, self.weights * slopes
        if self.is_gamma:
            return self.y / means - 1, self.weights
        counts = means * self.exposure
        return self.y / means - 1, self.weights * counts / (1 + self.dispersion * counts)

    def deviance(self, fitted: Floats) -> float:
        means = self.response.unlinked(fitted)
        if self.response.link == "logit":
            halves = LOG_LOSS.per_row(self.y, means)
        elif self.is_gamma:
            halves = self.y / means - 1 - np.log(self.y / means)
        else:
            y, means, alpha = self.y * self.exposure, means * self.exposure, self.dispersion
            # In this form large counts do not cancel each other's digits.
            halves = special.xlog1py(y, (y - means) / (means * (1 + alpha * y)))
            if alpha:
                halves -= (np.log1p(alpha * y) - np.log1p(alpha * means)) / alpha
            else:
                halves -= y - means
        return 2 * float(self.weights @ halves)

    def null_deviance(self) -> float:
        fitted = np.full(len(self.y), self.constant)
        for _ in range(NULL_STEPS):
            left, weights = self.newton_step(fitted)
            step = np.average(left, weights=weights)
            fitted += np.clip(step, -1, 1)
            if abs(step) < 1e-9:
                break
        return self.deviance(fitted)

    def log_likelihood(self, fitted: Floats, variance: float = 1.0) -> float:
        """`variance` is a gamma's, of its Pearson residuals."""
        if self.response.link == "logit":
            return -self.deviance(fitted) / 2
        y, means = self.y * self.exposure, self.response.unlinked(fitted) * self.exposure
        if self.is_gamma:
            shapes = self.weights / variance
            ratios = shapes * y / means
            return float(
                np.sum(shapes * np.log(ratios) - ratios - special.gammaln(shapes) - np.log(y))
            )
        each = special.xlogy(y, means) - special.gammaln(y + 1)
        if not self.dispersion:
            return float(self.weights @ (each - means))
        size = 1 / self.dispersion
        each += special.gammaln(y + size) - special.gammaln(size) - y * np.log(size)
        return float(self.weights @ (each - (y + size) * np.log1p(means / size)))

    def with_likeliest_dispersion(self, fitted: Floats) -> "Outcomes":
        """Zero where the counts vary no more than Poisson's."""
        from scipy.optimize import brentq

        y, means = self.y * self.exposure, self.response.unlinked(fitted) * self.exposure
        counts, which = np.unique(y, return_inverse=True)
        by_count = np.bincount(which, self.weights)

        def slope(log_size: float) -> float:
            size = np.exp(log_size)
            of_counts = by_count @ (special.digamma(counts + size) - special.digamma(size))
            of_means = (means - y) / (means + size) - np.log1p(means / size)
            return float(of_counts + self.weights @ of_means)

        least, most = np.log(1e-6), np.log(1e4 * max(means.mean(), 1))
        if not slope(most) < 0 < slope(least):
            return replace(self, dispersion=0.0)
        return replace(self, dispersion=float(np.exp(-brentq(slope, least, most, xtol=1e-10))))
