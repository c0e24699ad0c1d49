"""The scale on which series are fitted, where large and small ones are alike."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from reportgen.core.table import Floats
from reportgen.forecast.gaps import known_mean, or_zero
from reportgen.forecast.series import Series

MOST_ZEROS = 0.2  # with more, a series is intermittent, and its logarithm would hide its mean
MOST_NOISE = 0.5  # the typical step, against the level
SHIFT, SHIFT_WITH_ZEROS = 0.05, 0.5  # of the mean


@dataclass(frozen=True, eq=False)
class Scale:
    """Each array is a column, with a row for each series."""

    size: Floats
    shift: Floats
    logged: NDArray[np.bool_]
    negative: NDArray[np.bool_]  # at any time
    floor: Floats
    ceiling: float

    @classmethod
    def of(cls, series: Series) -> Self:
        values, season = series.values, series.rhythm.season
        size = or_zero(known_mean(np.abs(values)))
        size[size == 0] = 1
        negative = np.fmin.reduce(values, axis=1) < 0
        zeros = (values == 0).sum(axis=1) / np.maximum(np.isfinite(values).sum(axis=1), 1)
        steps = [known_mean(np.abs(values[:, lag:] - values[:, :-lag])) for lag in (1, season)]
        logged = ~negative & (zeros <= MOST_ZEROS) & (np.fmin(*steps) < MOST_NOISE * size)
        shift = np.where(zeros > 0, SHIFT_WITH_ZEROS, SHIFT)
        floor = np.where(negative, -np.inf, series.lower or 0)
        return cls(
            size=size[:, None],
            shift=shift[:, None],
            logged=logged[:, None],
            negative=negative[:, None],
            floor=floor[:, None],
            ceiling=series.upper or np.inf,
        )

    @property
    def lumpy(self) -> NDArray[np.bool_]:
        """Mostly zeros, or mostly noise above zero."""
        return ~self.logged & ~self.negative

    def to_fitted(self, values: Floats) -> Floats:
        relative = values / self.size
        positive = np.maximum(relative + self.shift, self.shift / 2)
        return np.where(self.logged, np.log(positive), relative)

    def to_plain(self, fitted: Floats) -> Floats:
        unlogged = np.exp(np.minimum(fitted, 50)) - self.shift
        return self.within_limits(np.where(self.logged, unlogged, fitted) * self.size)

    def within_limits(self, values: Floats) -> Floats:
        return np.clip(values, self.floor, self.ceiling)
