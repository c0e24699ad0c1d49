"""A one-input model read backwards: from a measured target to the input, with its interval.

The interval holds every input whose prediction band holds the measurement.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.table import Column, Columns, Floats
from reportgen.models.band import reach
from reportgen.models.predictor import Flags, Predictor, joined_cautions

POINTS = 257
HALVINGS = 40
FARTHEST = 1000  # widths of the training range
ABOVE, BELOW = "the measurement is above a limit", "the measurement is below a limit"
LACKS_FIT = "the model failed its lack-of-fit test, so the answer may be biased"


@dataclass(frozen=True)
class Inverse:
    model: Predictor

    @property
    def column(self) -> str:
        return self.model.inputs[0].reading.name

    @property
    def _range(self) -> tuple[float, float]:
        bounds = self.model.inputs[0].bounds
        assert bounds
        return bounds

    def predict(self, measured: Floats, more: dict[str, Flags]) -> dict[str, NDArray[Any]]:
        """`more` are the caller's own cautions. ABOVE and BELOW mark the rows that are limits."""
        with np.errstate(all="ignore"):
            y = self.model.fit.response.scale.forward(measured)
            found, answers = self._read_off(y)
        x, lower, upper, slope = found
        none = np.zeros(len(y), bool)
        above, below = more.get(ABOVE, none), more.get(BELOW, none)
        is_more = (above & (slope > 0)) | (below & (slope < 0))
        is_less = (above & (slope < 0)) | (below & (slope > 0))
        (low, high), name = self._range, self.column
        is_blank, has_answer = np.isnan(measured), ~np.isnan(x)
        turns = sum(self._is_trained(each).sum() > 1 for each in self._stretches) > 1
        cautions = {
            f"missing or unreadable: {self.model.target}": is_blank,
            f"beyond the curve's range: {self.model.target}": (answers == 0) & ~is_blank,
            f"the curve is not monotone, and several values of {name} give this": answers > 1,
            "the curve is not monotone": has_answer & turns,
            f"outside the training range: {name}": (x < low) | (x > high),
            "no lower limit can be given": has_answer & np.isnan(lower) & ~is_less,
            "no upper limit can be given": has_answer & np.isnan(upper) & ~is_more,
            LACKS_FIT: has_answer & bool(self.model.inverse and self.model.inverse.lacks_fit),
            **more,
            f"{name} has only a lower limit": is_more & ~is_less & ~np.isnan(lower),
            f"{name} has only an upper limit": is_less & ~is_more & ~np.isnan(upper),
        }
        return {
            "prediction": np.where(is_more | is_less, np.nan, x),
            "lower": np.where(is_less, np.nan, lower),
            "upper": np.where(is_more, np.nan, upper),
            "caution": joined_cautions(cautions, len(y)),
        }

    def _read_off(self, y: Floats) -> tuple[Floats, NDArray[Any]]:
        """The input, its limits and the slope's sign (4 × rows), and each y's count of inputs."""
        found = np.full((4, len(y)), np.nan)
        if not self._stretches:
            return found, np.zeros(len(y))
        within = np.array(
            [self._gives(each[self._is_trained(each)], y) for each in self._stretches]
        )
        anywhere = np.array([self._gives(each, y) for each in self._stretches])
        gives = np.where(within.any(axis=0), within, anywhere)
        answers = gives.sum(axis=0)
        for stretch, rows in zip(self._stretches, gives & (answers == 1), strict=True):
            found[:, rows] = self._on_stretch(stretch, y[rows])
        return found, answers

    def _on_stretch(self, grid: Floats, y: Floats) -> Floats:
        first, last = self._curve(grid[[0, -1]])
        sign = 1 if last > first else -1
        middle = int(np.median(np.flatnonzero(self._is_trained(grid))))

        def crossing(side: int) -> Floats:
            return _crossing(lambda x: sign * self._curve(x, sign * side), grid, middle, sign * y)

        x, lower, upper = crossing(0), crossing(1), crossing(-1)
        if grid[0] == 0:  # the curve has no value below it
            lower[np.isnan(lower)] = 0
        return np.array([x, np.minimum(lower, x), np.maximum(upper, x), np.full(len(x), sign)])

    @cached_property
    def _stretches(self) -> list[Floats]:
        """Grids along which the curve only rises or only falls."""
        low, high = self._range
        width = high - low
        pieces = [np.linspace(start, start + width, POINTS) for start in (low - width, low, high)]
        grid = np.concatenate([each[:-1] for each in pieces])
        far = width * np.geomspace(1, FARTHEST, POINTS)[1:]
        grid = np.concatenate([grid, low - far, high + far])
        if low >= 0:  # standards are often spread over powers of ten
            grid = np.concatenate([grid, np.geomspace(1e-9 * high, high, POINTS)[:-1]])
            grid = np.append(grid[np.abs(grid) > 1e-10 * high], 0)
        grid = np.unique(grid)
        values = self._curve(grid)
        grid, values = grid[np.isfinite(values)], values[np.isfinite(values)]
        steps = np.diff(values)
        moving = np.flatnonzero(np.abs(steps) > 1e-12 * np.abs(values[1:]))
        if not len(moving):
            return []
        turns = moving[1:][np.diff(np.sign(steps[moving])) != 0]
        stretches = [grid[a : b + 1] for a, b in pairwise([0, *turns, len(grid) - 1])]
        return [each for each in stretches if self._is_trained(each).sum() > 1]

    def _is_trained(self, x: Floats) -> Flags:
        return (x >= self._range[0]) & (x <= self._range[1])

    def _gives(self, grid: Floats, y: Floats) -> Flags:
        ends = self._curve(grid[[0, -1]])
        return (y >= ends.min()) & (y <= ends.max())

    def _curve(self, x: Floats, side: int = 0) -> Floats:
        """On the model's scale: the fit, or with side 1 or -1 its band's upper or lower edge."""
        model, fit, rows = self.model, self.model.fit, slice(0, len(x))
        columns: Columns = {self.column: Column(model.inputs[0].reading, x)}
        fitted = fit.evaluate([fit], columns, rows)[0]
        if not side:
            return fitted
        if band := model.inverse and model.inverse.band:
            return fitted + side * reach(band, fit, columns, fitted, model.interval.level)
        lower, upper = model.interval.bounds(fit.response.restore(fitted), columns, rows)
        return fit.response.scale.forward(upper if side > 0 else lower)


def _crossing(rising: Callable[[Floats], Floats], grid: Floats, middle: int, y: Floats) -> Floats:
    """Where a function first reaches each y, going out from the grid's `middle`; else NaN."""
    values = rising(grid)
    # A band flares far from the data, and what lies beyond the flare is no answer.
    values[: middle + 1] = np.fmin.accumulate(values[middle::-1])[::-1]
    values[middle:] = np.fmax.accumulate(values[middle:])
    if not len(y):
        return y
    after = np.clip(values.searchsorted(y), 1, len(grid) - 1)
    low, high = grid[after - 1], grid[after]
    for _ in range(HALVINGS):
        between = (low + high) / 2
        is_short = rising(between) < y
        low, high = np.where(is_short, between, low), np.where(is_short, high, between)
    return np.where((y >= values[0]) & (y <= values[-1]), (low + high) / 2, np.nan)
