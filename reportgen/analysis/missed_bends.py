"""How much of the residuals' variance a bend along some values explains, and how surely."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Polynomial
from scipy import special

from reportgen.core.measurements import Pattern
from reportgen.core.table import Floats, Rows, Selection
from reportgen.features.bands import bands_of, between_bands

BANDS = 8


@dataclass(frozen=True)
class Bends:
    weights: Floats | None  # a weighted fit is level only where its residuals are weighted alike
    has_slopes: bool  # the plain average leaves every straight line, and those are no bends

    def measure(self, values: Floats, residuals: Floats, rows: Selection) -> tuple[float, float]:
        present = ~np.isnan(values)
        values, residuals = values[present], residuals[present]
        weights = None if self.weights is None else self.weights[rows][present]
        bands = bands_of(values, BANDS)
        if bands.max(initial=0) < 2:  # two points cannot show a bend
            return np.nan, np.nan
        if not self.has_slopes:
            residuals = _left_by(1, values, residuals, weights)
        if weights is not None:
            return _between_weighted(bands, residuals, weights)
        _, share, p_value = between_bands(bands, residuals)
        return share, p_value

    def arc(self, fitted: Floats, residuals: Floats) -> Pattern | None:
        """With too few rows for bands, a parabola in the prediction can still show a bend."""
        if len(np.unique(fitted)) < 3 or not self.has_slopes:
            return None
        level, straight, bent = (
            np.average(_left_by(degree, fitted, residuals, self.weights) ** 2, weights=self.weights)
            for degree in range(3)
        )
        freedom = len(fitted) - 3
        p_value = special.fdtrc(1, freedom, (straight - bent) / bent * freedom)
        return Pattern((), float((straight - bent) / level), float(p_value))


def _left_by(degree: int, values: Floats, residuals: Floats, weights: Floats | None) -> Floats:
    roots = None if weights is None else np.sqrt(weights)
    return np.asarray(residuals - Polynomial.fit(values, residuals, degree, w=roots)(values))


def _between_weighted(bands: Rows, residuals: Floats, weights: Floats) -> tuple[float, float]:
    """A score test, which holds whether the weights tell of precision or of importance."""
    residuals = residuals - np.average(residuals, weights=weights)
    pulls = weights * residuals
    squares, by_chance = np.bincount(bands, pulls) ** 2, np.bincount(bands, pulls**2)
    used = by_chance > 0
    beyond = (squares - by_chance)[used] / np.bincount(bands, weights)[used]
    p_value = special.chdtrc(used.sum() - 1, (squares[used] / by_chance[used]).sum())
    return float(beyond.sum() / (pulls @ residuals)), float(p_value)
