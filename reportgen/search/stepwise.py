"""Adding blocks of terms to a regression for as long as they clearly help."""

import heapq
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy import special

from reportgen.core.table import Floats

DEPENDENT = 1e-9  # what is left of a term's variance, where the others add up to it
MIN_SHARE = 0.005  # of the squared residuals
ROWS_PER_TERM = 3
AKAIKE = 2.0
MOST_LEVERAGE = 0.999


class Stepwise:
    """Least squares, as an orthonormal basis that grows. Rows are scaled by `roots`."""

    def __init__(self, terms: Floats, y: Floats, roots: Floats) -> None:
        self.roots, self.basis = roots[:, None], roots[:, None] / np.linalg.norm(roots)
        self.residuals = y * roots - self.basis @ (self.basis.T @ (y * roots))
        self._floor = 1e-20 * (self.residuals @ self.residuals)
        self.add(terms)

    def choose(
        self,
        blocks: Sequence[Callable[[], Floats]],
        significance: float,
        most: int,
        charge: float | None = None,
        robustly: float | None = None,
    ) -> list[int]:
        """The positions of those that were added. A block's gain seldom grows, so only the best
        so far is measured again.

        Each term costs `charge`, or else BIC's. `robustly` is a p-value to pass by HC3 errors too.
        """
        merit_of = partial(self._merit, charge=charge or np.log(len(self.residuals)))
        queue = [(-merit_of(self._new_part(make())), at) for at, make in enumerate(blocks)]
        heapq.heapify(queue)
        chosen: list[int] = []
        while queue and len(chosen) < most:
            _, at = heapq.heappop(queue)
            part = self._new_part(blocks[at]())
            merit = merit_of(part)
            if queue and merit < -queue[0][0]:
                heapq.heappush(queue, (-merit, at))
            elif merit <= 0:
                break
            elif self._helps(part, significance / len(blocks), robustly):
                self._take(part)
                chosen.append(at)
        return chosen

    def add(self, terms: Floats) -> None:
        self._take(self._new_part(terms))

    def gain_from(self, terms: Floats) -> float:
        return self._gain(self._new_part(terms))

    def robust_p_value_of(self, terms: Floats) -> float:
        part = self._new_part(terms)
        return self._robust_p_value(part) if self._has_room_for(part) else 1.0

    @property
    def aic(self) -> float:
        total: float = max(float(self.residuals @ self.residuals), float(self._floor), 1e-300)
        return float(len(self.residuals) * np.log(total) + AKAIKE * self.basis.shape[1])

    @property
    def _freedom(self) -> int:
        return len(self.residuals) - self.basis.shape[1]

    def _new_part(self, terms: Floats) -> Floats:
        """An orthonormal basis of what the terms add."""
        terms = (terms - terms.mean(axis=0)) * self.roots
        terms /= np.maximum(np.linalg.norm(terms, axis=0), 1e-300)
        terms -= self.basis @ (self.basis.T @ terms)
        sizes, directions = np.linalg.eigh(terms.T @ terms)
        kept = sizes > DEPENDENT
        return terms @ (directions[:, kept] / np.sqrt(sizes[kept]))

    def _take(self, part: Floats) -> None:
        self.basis = np.column_stack([self.basis, part])
        self.residuals = self.residuals - part @ (part.T @ self.residuals)

    def _gain(self, part: Floats) -> float:
        return float(np.square(part.T @ self.residuals).sum())

    def _merit(self, part: Floats, charge: float) -> float:
        """The gain, less the charge for the terms at the variance that they leave."""
        gain, count = self._gain(part), part.shape[1]
        noise = (self.residuals @ self.residuals - gain) / max(self._freedom - count, 1)
        return float(gain - count * charge * noise)

    def _has_room_for(self, part: Floats) -> bool:
        is_exact = self.residuals @ self.residuals <= self._floor
        return 0 < ROWS_PER_TERM * part.shape[1] <= self._freedom and not is_exact

    def _helps(self, part: Floats, significance: float, robustly: float | None) -> bool:
        if not self._has_room_for(part):
            return False
        count, total = part.shape[1], self.residuals @ self.residuals
        gain, freedom = self._gain(part), self._freedom - count
        f = gain / count / (max(total - gain, self._floor) / freedom)
        if not (gain > MIN_SHARE * total and special.fdtrc(count, freedom, f) < significance):
            return False
        return robustly is None or self._robust_p_value(part) < robustly

    def _robust_p_value(self, part: Floats) -> float:
        weights = part.T @ self.residuals
        leverage = sum(np.einsum("ij,ij->i", each, each) for each in (self.basis, part))
        left = (self.residuals - part @ weights) / (1 - np.minimum(leverage, MOST_LEVERAGE))
        scores = part * left[:, None]
        variance = scores.T @ scores + 1e-12 * (weights @ weights) * np.eye(len(weights))
        return float(special.chdtrc(len(weights), weights @ np.linalg.solve(variance, weights)))
