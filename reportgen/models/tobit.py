"""A normal regression at its greatest likelihood, where some values are only known to lie within
bounds (Tobin, 1958)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from reportgen.core.table import Column, Floats

MAX_STEPS, MAX_HALVINGS, MAX_ROUNDS = 60, 20, 4
SETTLED = 1e-11  # the gain in the mean log-likelihood
STILL_MOVING = 0.02  # of the spread, in a step taken after that
LEAST_INFORMATION = 1e-12
SLIGHT = 1e-6  # a weight that settles a term which nothing else does, and moves no other
FAR = 1e3  # spreads, which is as good as no bound

Projection = Callable[[Floats, Floats], Floats]  # from values and weights to their fitted values


@dataclass(frozen=True, eq=False)
class Bounded:
    """Some rows' targets on a model's scale. A measurement is both of its bounds."""

    recorded: Floats
    low: Floats
    high: Floats
    weights: Floats

    @classmethod
    def of(cls, target: Column, forward: Callable[[Floats], Floats], weights: Floats) -> "Bounded":
        limits = forward(target.at_limits().values)
        sides = np.zeros(len(limits)) if target.sides is None else target.sides
        low, high = np.where(sides < 0, -np.inf, limits), np.where(sides > 0, np.inf, limits)
        return cls(forward(target.values), low, high, weights)

    @cached_property
    def is_limit(self) -> np.ndarray:
        return np.asarray(self.low < self.high)

    def pinned(self, rows: np.ndarray) -> "Bounded":
        """At their limits, so that what they add to an estimate is the least that they can."""
        limits = np.where(np.isfinite(self.high), self.high, self.low)
        ends = self.recorded, self.low, self.high
        recorded, low, high = (np.where(rows, limits, each) for each in ends)
        weights = np.where(rows, SLIGHT * self.weights, self.weights)
        return Bounded(recorded, low, high, weights)


@dataclass(frozen=True, eq=False)
class Slopes:
    """Of each row's log-likelihood, against its mean (in spreads) and the inverse of the spread
    (as a share of itself). In those it is concave (Olsen, 1978). Curvatures have their sign turned.
    """

    likelihood: Floats
    mean: Floats
    precision: Floats
    mean_mean: Floats
    mean_precision: Floats
    precision_precision: Floats


@dataclass(frozen=True, eq=False)
class Tobit:
    rows: Bounded
    means: Floats
    spread: float

    @cached_property
    def slopes(self) -> Slopes:
        limits = self.rows.is_limit
        z = (self.rows.recorded - self.means) / self.spread
        density = _log_density(z) - np.log(self.spread)
        found = np.array([density, z, 1 - z**2, np.ones(len(z)), -z, 1 + z**2])
        ends = np.array([self.rows.low[limits], self.rows.high[limits]]) - self.means[limits]
        found[:, limits] = _between(*np.clip(ends / self.spread, -FAR, FAR))
        return Slopes(*found)

    @property
    def likelihood(self) -> float:
        return float(self.rows.weights @ self.slopes.likelihood)

    def plain_likelihood(self, is_log: bool) -> float:
        """Of the target in its own units, so that fits on unlike scales can be compared."""
        rows = self.rows
        stretch = rows.weights @ np.where(rows.is_limit, 0, rows.recorded) if is_log else 0
        return float(self.likelihood - stretch)

    def drawn(self, least: float = -np.inf) -> Floats:
        """The values, with a draw from within its bounds for each limit. The same in every run."""
        limits, values = self.rows.is_limit, self.rows.recorded.copy()
        ends = np.maximum([self.rows.low[limits], self.rows.high[limits]], least)
        low, high = np.clip((ends - self.means[limits]) / self.spread, -FAR, FAR)
        turn = np.where(low + high > 0, -1, 1)  # to the lower tail, where chances keep their digits
        inner, outer = special.log_ndtr(np.sort([turn * low, turn * high], axis=0))
        shares = np.random.default_rng(0).random(len(low))
        z = turn * special.ndtri_exp(outer + np.log1p(shares * np.expm1(inner - outer)))
        values[limits] = self.means[limits] + self.spread * z
        return values

    @property
    def weights(self) -> Floats:
        """In least squares near this fit, where a limit tells less than a measurement."""
        return self.rows.weights * self.slopes.mean_mean

    @property
    def residuals(self) -> Floats:
        """What is left for that to fit."""
        return self.spread * self.slopes.mean / self.slopes.mean_mean

    def coupling(self, project: Projection) -> tuple[Floats, Floats, float]:
        """How far the means fall as the precision rises; each row's pull on the precision once
        they have; and the information on it."""
        slopes, weights = self.slopes, self.rows.weights
        falls = project(slopes.mean_precision / slopes.mean_mean, self.weights)
        information = weights @ slopes.precision_precision - self.weights @ np.square(falls)
        pulls = weights * (slopes.precision - falls * slopes.mean) / information
        return falls, pulls, float(information)

    def improved(self, project: Projection) -> "Tobit":
        """By Newton's step, or as much of it as helps."""
        falls, pulls, _ = self.coupling(project)
        sharper = float(pulls.sum())
        move = project(self.residuals, self.weights) - self.spread * falls * sharper
        for share in 0.5 ** np.arange(MAX_HALVINGS):
            if (ratio := 1 + share * sharper) > 0:
                tried = Tobit(self.rows, self.means + share * move / ratio, self.spread / ratio)
                if tried.likelihood >= self.likelihood:
                    return tried
        return self


def fit_tobit(rows: Bounded, project: Projection) -> Tobit | None:
    """Rows whose means would run off for ever, as those of a level without a measurement do, are
    taken at their limits, and barely count. None where the measurements leave no spread."""
    means = project(rows.recorded, rows.weights)
    spread = float(np.sqrt(np.average(np.square(rows.recorded - means), weights=rows.weights)))
    for _ in range(MAX_ROUNDS):
        if not spread > 0 or not (fit := _settled(Tobit(rows, means, spread), project)):
            return None
        moves = project(fit.residuals, fit.weights) / fit.spread
        is_lost = rows.is_limit & (np.abs(moves) > STILL_MOVING)
        if not is_lost.any():
            return fit if fit.spread > SLIGHT * spread else None
        rows = rows.pinned(is_lost)
    return None


def _settled(fit: Tobit, project: Projection) -> Tobit | None:
    for _ in range(MAX_STEPS):
        former, fit = fit, fit.improved(project)
        if fit.likelihood - former.likelihood < SETTLED * fit.rows.weights.sum():
            return fit
    return None


def _log_density(z: Floats) -> Floats:
    return np.asarray(-(z**2 + np.log(2 * np.pi)) / 2)


def _between(low: Floats, high: Floats) -> list[Floats]:
    """The fields of `Slopes`, for standard normal values within these bounds."""
    # The chance is taken from the nearer tail, where it keeps its digits.
    outer, inner = special.log_ndtr([np.minimum(high, -low), np.minimum(low, -high)])
    chance = outer + np.log1p(-np.exp(inner - outer))
    at_low, at_high = (np.exp(_log_density(each) - chance) for each in (low, high))
    mean, precision = at_low - at_high, high * at_high - low * at_low
    return [
        chance,
        mean,
        precision,
        np.clip(mean**2 + precision, LEAST_INFORMATION, 1),
        mean * precision + low**2 * at_low - high**2 * at_high,
        precision**2 + high**3 * at_high - low**3 * at_low,
    ]
