"""Intervals and p-values that allow for the number of comparisons."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import special

from reportgen.analysis.uncertainty import Uncertainty, two_sided
from reportgen.core.table import Floats

AT_ONCE = 200
WIDEST_RANGE = 40


@lru_cache(maxsize=8)
def _log_tail_of_range(levels: int) -> tuple[Floats, Floats]:
    """The chance that so many standard normals span more than each width."""
    widths = np.linspace(0, WIDEST_RANGE, 4001)
    top = np.linspace(-8, 8, 161) + widths[:, None] / 2
    below = special.ndtr(top)
    with np.errstate(divide="ignore"):
        all_within = (levels - 1) * np.log1p(-special.ndtr(top - widths[:, None]) / below)
    density = levels * np.exp(-np.square(top) / 2) / np.sqrt(2 * np.pi) * below ** (levels - 1)
    return widths, np.log(np.trapezoid(density * -np.expm1(all_within), top, axis=1))


def tukey_p(t: Floats, freedom: Floats | float, levels: int) -> Floats:
    """By the studentised range. SciPy's integrates anew for each pair, at 10 ms or more."""
    if levels <= 2:
        return two_sided(t, freedom)
    freedom = np.minimum(np.broadcast_to(freedom, t.shape), 1e8)[:, None]
    # The log of the estimated spread over the true one, and its density.
    logs = np.linspace(-24, 8, 257) / np.sqrt(2 * freedom)
    weights = np.exp(freedom * (logs - np.expm1(2 * logs) / 2))
    spans = np.sqrt(2) * np.abs(t)[:, None] * np.exp(logs)
    tails = np.exp(np.interp(spans, *_log_tail_of_range(levels)))
    return np.minimum((weights * tails).sum(axis=1) / weights.sum(axis=1), 1)


@dataclass(frozen=True)
class Tested:
    estimates: Floats
    errors: Floats
    margins: Floats
    p_values: Floats
    classical_p_values: Floats


@dataclass(frozen=True)
class Multiplicity:
    """All the pairs of some `levels`, or one comparison that was picked from several `choices`."""

    levels: int = 2
    choices: int = 1

    def p_values(self, t: Floats, freedom: Floats | float) -> Floats:
        return np.minimum(self.choices * tukey_p(t, freedom, self.levels), 1)

    def test(
        self, uncertainty: Uncertainty, estimates: Floats, gradients: Floats, confidence: float
    ) -> Tested:
        """An interval holds nil just where its p-value is too large."""
        parts = np.array_split(gradients, -(-len(gradients) // AT_ONCE))
        errors, freedom = np.concatenate([uncertainty.cautious(each) for each in parts], axis=1)
        if self.levels > 2:
            freedom = np.floor(np.maximum(freedom, 1))  # so that few critical values are needed
        reach = np.array([_critical(self, each, confidence) for each in freedom.tolist()])
        classical = estimates / uncertainty.classical(gradients)
        return Tested(
            estimates=estimates,
            errors=errors,
            margins=reach * errors,
            p_values=self.p_values(estimates / errors, freedom),
            classical_p_values=self.p_values(classical, uncertainty.classical_freedom),
        )


@lru_cache(maxsize=1024)
def _critical(family: Multiplicity, freedom: float, confidence: float) -> float:
    single = float(special.stdtrit(freedom, 1 - (1 - confidence) / (2 * family.choices)))
    if family.levels <= 2 or not np.isfinite(single):
        return single

    def excess(t: float) -> float:
        return float(family.p_values(np.array([t]), freedom)[0]) - (1 - confidence)

    from scipy.optimize import brentq

    return float(brentq(excess, 0, 100 * single))
