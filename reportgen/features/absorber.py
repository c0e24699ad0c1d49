"""Taking the intercept and categories of many levels out of a problem, without a term for each.

With Z the rows' levels after a column of ones, W their weights and Λ the levels' penalties, the
columns M have the effects A = (ZᵀWZ + Λ)⁻¹ ZᵀWM. Least squares on what is left, the rows
√W (M − ZA) above √Λ A, gives the other weights just as it would with every level in the design.
"""

import copy
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.core.parallel import over_blocks
from reportgen.core.table import Columns, Floats, Rows, Selection
from reportgen.features.encodings import UNSEEN_SLOT, CategoryEncoding
from reportgen.features.factor import Factor, factor_of, triangular

TOLERANCE = 1e-12
MAX_ITERATIONS = 5000
CELLS_PER_ROW = 8  # up to here, two categories' table of weights is quicker kept whole
EXPLAINED = 1e-8  # what is left of a column, as a share of its norm, once the levels make it up

Block = Callable[[slice], Floats]  # a fresh matrix for some of the absorber's rows


class Absorber:
    def __init__(
        self,
        columns: Columns,
        rows: Rows,
        encodings: Sequence[CategoryEncoding] = (),
        penalties: Sequence[float] = (),
        weights: Floats | None = None,
    ) -> None:
        self.columns, self.rows, self.encodings = columns, rows, encodings
        self.weights = np.ones(len(rows)) if weights is None else weights
        self.is_weighted = weights is not None
        self._roots = None if weights is None else np.sqrt(weights)
        self._starts = np.cumsum([1, *(encoding.slot_count for encoding in encodings)])
        self._penalties = self._by_level(penalties)
        self._places = self.places(rows)
        self._counts = np.zeros(len(self._penalties))
        self._counts[0] = self.weights.sum()
        for places in self._places:
            self._counts += np.bincount(places, self.weights, len(self._counts))
        self._crossed = [self._with_later(at) for at in range(len(encodings) - 1)]

    def with_penalties(self, penalties: Sequence[float]) -> "Absorber":
        """It shares the counts of the levels, which cost more than a solution does."""
        other = copy.copy(self)
        other._penalties = self._by_level(penalties)
        return other

    def _by_level(self, penalties: Sequence[float]) -> Floats:
        return np.repeat([0.0, *penalties], np.diff(self._starts, prepend=0))

    def places(self, rows: Selection) -> list[Rows]:
        """For each category, each row's column of Z."""
        return [
            start + encoding.slots(self.columns, rows) % encoding.slot_count
            for encoding, start in zip(self.encodings, self._starts, strict=False)
        ]

    def effects(self, block: Block, width: int) -> Floats:
        """A, as (1 + levels) × width."""
        first = block(slice(0, 1))[0]  # so that a constant column stays exactly constant

        def totals(part: slice) -> Floats:
            shifted = block(part)
            shifted -= first
            if not self.encodings:
                return (self.weights[part] @ shifted)[None]
            shifted *= self.weights[part, None]
            squares = np.einsum("ij,ij->j", shifted, shifted)
            return np.vstack([self._indicators(part).T @ shifted, squares])

        summed = over_blocks(len(self.rows), width, totals)
        if self.encodings:
            effects = self._solve(summed[:-1], np.sqrt(summed[-1]))
        else:
            effects = summed / self._counts[0]
        effects[0] += first
        return effects

    def less(self, matrix: Floats, effects: Floats, places: Sequence[Rows]) -> Floats:
        """M − ZA, in place."""
        matrix -= effects[0]
        for each in places:
            matrix -= effects[each]
        return matrix

    def left_over(self, block: Block, effects: Floats, part: slice) -> Floats:
        """√W (M − ZA) for some of the rows."""
        left = self.less(block(part), effects, [places[part] for places in self._places])
        if self._roots is not None:
            left *= self._roots[part, None]
        return left

    def penalty_rows(self, effects: Floats) -> Floats:
        penalised = self._penalties > 0
        return np.sqrt(self._penalties[penalised, None]) * effects[penalised]

    def factor(self, block: Block, effects: Floats) -> Factor:
        """Of what is left. The intercept's effects stand in for the means."""
        count, width = len(self.rows), effects.shape[1]
        left = factor_of(count, width, lambda part: self.left_over(block, effects, part))
        root = triangular(np.vstack([left.rows(centred=False), self.penalty_rows(effects)]))
        taken_out = np.sqrt(self._counts[1:] @ np.square(effects[1:]))
        root[:, np.linalg.norm(root, axis=0) < EXPLAINED * taken_out] = 0
        return Factor(count, effects[0], root, float(self._counts[0]))

    def split(self, effects: Floats) -> tuple[float, tuple[Floats, ...]]:
        """One column of effects as the intercept, and each category's effects by slot."""
        levels = []
        for start, stop in zip(self._starts, self._starts[1:], strict=False):
            own = effects[start:stop].copy()
            own[UNSEEN_SLOT] = self._counts[start:stop] @ own / self._counts[0]
            levels.append(own)
        return float(effects[0]), tuple(levels)

    def leverage(self, places: Sequence[Rows], weights: Floats | float = 1.0) -> Floats:
        """What the unpenalised levels add to each row's; exact for one category."""
        overall, inverse = 1 / self._counts[0], 1 / np.where(self._counts, self._counts, np.inf)
        return np.minimum(weights * (overall + sum(inverse[each] - overall for each in places)), 1)

    @cached_property
    def rank(self) -> int:
        """Of Z; exact for up to two categories, and otherwise perhaps a little too high."""
        from scipy.sparse import block_array, coo_array
        from scipy.sparse.csgraph import connected_components

        seen, islands = np.count_nonzero(self._counts[1:]), 0
        if len(self.encodings) > 1:
            links = coo_array(self._crossed[0][:, : self.encodings[1].slot_count])
            parts, _ = connected_components(block_array([[None, links], [links.T, None]]))
            islands = parts - np.count_nonzero(self._counts[1 : self._starts[2]] == 0)
        return int(seen - islands) - max(len(self.encodings) - 2, 0)

    def _indicators(self, part: slice) -> Any:
        from scipy.sparse import csr_array

        count = len(self.rows[part])
        places = np.column_stack([np.zeros(count, np.intp), *(each[part] for each in self._places)])
        starts = np.arange(0, places.size + 1, places.shape[1])
        shape = count, len(self._counts)
        return csr_array((np.ones(places.size), places.ravel(), starts), shape=shape)

    def _with_later(self, at: int) -> Any:
        """The weight of each cell, of one category's levels × those of all the later ones."""
        start, stop = self._starts[at : at + 2]
        own, later = self._places[at] - start, self._places[at + 1 :]
        shape = stop - start, self._starts[-1] - stop
        if shape[0] * shape[1] > CELLS_PER_ROW * len(own) * len(later):
            from scipy.sparse import coo_array

            cells = np.tile(own, len(later)), np.concatenate(later) - stop
            return coo_array((np.tile(self.weights, len(later)), cells), shape=shape).tocsr()
        tables, weights = [], self.weights if self.is_weighted else None
        for places, first, end in zip(
            later, self._starts[at + 1 :], self._starts[at + 2 :], strict=False
        ):
            cells = (places - first) * shape[0] + own
            tables.append(np.bincount(cells, weights, (end - first) * shape[0]))
        return np.concatenate(tables, dtype=float).reshape(shape, order="F")

    def _normal_times(self, effects: Floats) -> Floats:
        """(ZᵀWZ + Λ) A, from the levels' weights alone and in pairs."""
        product = (self._counts + self._penalties)[:, None] * effects
        product[0] += self._counts[1:] @ effects[1:]
        product[1:] += np.outer(self._counts[1:], effects[0])
        for start, stop, cells in zip(self._starts, self._starts[1:], self._crossed, strict=False):
            product[start:stop] += cells @ effects[stop:]
            product[stop:] += cells.T @ effects[start:stop]
        return product

    def _solve(self, totals: Floats, sizes: Floats) -> Floats:
        """All columns as one system, in which each is scaled so as to be solved equally well.

        Totals far below a column's own size are rounding, which no effects could add up to.
        """
        if not totals.size:
            return totals
        from scipy.sparse import diags_array
        from scipy.sparse.linalg import LinearOperator, cg

        def times(effects: Floats) -> Floats:
            return self._normal_times(effects.reshape(totals.shape)).ravel()

        # Without penalties the system is singular, and any of its solutions will do.
        diagonal = np.repeat(self._counts + self._penalties, totals.shape[1])
        norms = np.maximum(np.linalg.norm(totals, axis=0), sizes) + 1e-300
        effects, unfinished = cg(
            LinearOperator((totals.size,) * 2, times, dtype=float),
            (totals / norms).ravel(),
            rtol=TOLERANCE,
            atol=TOLERANCE,
            maxiter=MAX_ITERATIONS,
            M=diags_array(1 / np.where(diagonal > 0, diagonal, 1)),
        )
        if unfinished:
            raise np.linalg.LinAlgError("the effects of its categories' levels did not settle")
        return effects.reshape(totals.shape) * norms
