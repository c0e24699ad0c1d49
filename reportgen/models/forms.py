"""Named curves in one column, each with a way to find start values in any units."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.core.table import Floats
from reportgen.models.failure import FitError


@dataclass(frozen=True)
class Form:
    formula: str  # in x
    parameters: tuple[str, ...]
    start: Callable[[Floats, Floats], list[float]]


def _best_shape(shapes: Floats, y: Floats) -> tuple[int, float]:
    """Which row of `shapes` fits y best when multiplied by a constant, and that constant."""
    heights = shapes @ y / np.square(shapes).sum(axis=1)
    errors = np.square(heights[:, None] * shapes - y).sum(axis=1)
    best = int(np.argmin(np.nan_to_num(errors, nan=np.inf)))
    return best, float(heights[best])


def _rates(x: Floats, steepest: float) -> Floats:
    magnitudes = np.geomspace(0.05, steepest, 16) / (np.ptp(x) or 1.0)
    return np.concatenate([-magnitudes, magnitudes])


def _exponential(x: Floats, y: Floats) -> list[float]:
    rates = _rates(x, 40)
    best, height = _best_shape(np.exp(rates[:, None] * (x - x.mean())), y)
    return [height * np.exp(-rates[best] * x.mean()), rates[best]]


def _power(x: Floats, y: Floats) -> list[float]:
    _require(bool((x >= 0).all() and x.any()), "power", "0 or more")
    return _exponential(np.log(x[x > 0]), y[x > 0])


def _logarithmic(x: Floats, y: Floats) -> list[float]:
    _require(bool((x > 0).all()), "logarithmic", "above 0")
    return [float(y.mean()), 0.0]


def _logistic(x: Floats, y: Floats) -> list[float]:
    rate, middle = (
        grid.ravel() for grid in np.meshgrid(_rates(x, 100), np.linspace(x.min(), x.max(), 11))
    )
    best, height = _best_shape(1 / (1 + np.exp(-rate[:, None] * (x - middle[:, None]))), y)
    return [height, rate[best], middle[best]]


def _michaelis_menten(x: Floats, y: Floats) -> list[float]:
    _require(bool((x >= 0).all() and x.any()), "Michaelis-Menten", "0 or more")
    halves = x.max() * np.geomspace(1e-3, 30, 30)
    best, height = _best_shape(x / (halves[:, None] + x), y)
    return [height, halves[best]]


def _four_parameter_logistic(x: Floats, y: Floats) -> list[float]:
    _require(bool((x >= 0).all() and x.any()), "four-parameter logistic", "0 or more")
    middles = np.geomspace(x[x > 0].min(), 3 * x.max(), 25)
    middle, slope = (grid.ravel() for grid in np.meshgrid(middles, [0.5, 1, 2, 4, 8]))
    shapes = 1 / (1 + (middle[:, None] / x) ** slope[:, None])
    best, rise = _best_shape(shapes - shapes.mean(axis=1, keepdims=True), y - y.mean())
    bottom, top = sorted(y.mean() + rise * (np.array([0, 1]) - shapes[best].mean()))
    return [bottom, top, middle[best], np.copysign(slope[best], rise)]


def _require(holds: bool, form: str, domain: str) -> None:
    if not holds:
        raise FitError("undefined", f"A {form} curve needs every value of its column {domain}.")


FORMS = {
    "exponential": Form("{a} * exp({b} * {x})", ("a", "b"), _exponential),
    "power": Form("{a} * {x} ^ {b}", ("a", "b"), _power),
    "logarithmic": Form("{a} + {b} * log({x})", ("a", "b"), _logarithmic),
    "logistic": Form("{a} / (1 + exp(-{b} * ({x} - {c})))", ("a", "b", "c"), _logistic),
    "michaelis_menten": Form("{a} * {x} / ({b} + {x})", ("a", "b"), _michaelis_menten),
    # At x = 0 the ratio is infinite, and the curve is at one of its ends.
    "four_parameter_logistic": Form(
        "{bottom} + ({top} - {bottom}) / (1 + ({midpoint} / {x}) ^ {slope})",
        ("bottom", "top", "midpoint", "slope"),
        _four_parameter_logistic,
    ),
}
