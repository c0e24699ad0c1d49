"""The scale on which series are fitted, where large and small ones are alike."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from reportgen.core.table import Floats
from reportgen.forecast.gaps import known_mean, or_zero

MOST_ZEROS = 0.2  # with more, a series is intermittent, and its logarithm would hide its mean
MOST_NOISE = 0.5  # the typical step, against the level
SHIFT, SHIFT_WITH_ZEROS = 0.05, 0.5  # of the mean


@dataclass(frozen=True, eq=False)
class Scale:
    """Each field is a column, with a row for each series."""

    size: Floats
    shift: Floats
    logged: NDArray[np.bool_]
    floor: Floats  # zero for a series that was never negative

    @classmethod
    def of(cls, values: Floats, season: int) -> Self:
        size = or_zero(known_mean(np.abs(values)))
        size[size == 0] = 1
        negative = (values < 0).any(axis=1)
        zeros = (values == 0).sum(axis=1) / np.maximum(np.isfinite(values).sum(axis=1), 1)
        steps = [known_mean(np.abs(values[:, lag:] - values[:, :-lag])) for lag in (1, season)]
        logged = ~negative & (zeros <= MOST_ZEROS) & (np.fmin(*steps) < MOST_NOISE * size)
        shift = np.where(zeros > 0, SHIFT_WITH_ZEROS, SHIFT)
        floor = np.where(negative, -np.inf, 0)
        return cls(size[:, None], shift[:, None], logged[:, None], floor[:, None])

    @property
    def lumpy(self) -> NDArray[np.bool_]:
        """Mostly zeros, or mostly noise above zero."""
        return ~self.logged & (self.floor == 0)

    def to_fitted(self, values: Floats) -> Floats:
        relative = values / self.size
        positive = np.maximum(relative + self.shift, self.shift / 2)
        return np.where(self.logged, np.log(positive), relative)

    def to_plain(self, fitted: Floats) -> Floats:
        unlogged = np.exp(np.minimum(fitted, 50)) - self.shift
        return np.maximum(np.where(self.logged, unlogged, fitted) * self.size, self.floor)
