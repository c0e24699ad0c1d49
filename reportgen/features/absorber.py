"""Taking the intercept and categories of many levels out of a problem, without a term for each.

With Z the rows' levels after a column of ones, W their weights and Λ the levels' penalties, the
columns M have the effects A = (ZᵀWZ + Λ)⁻¹ ZᵀWM. Least squares on what is left, the rows
√W (M − ZA) above √Λ A, gives the other weights just as it would with every level in the design.
"""

import itertools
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
        sizes = [encoding.slot_count for encoding in encodings]
        self._starts = np.cumsum([1, *sizes])
        self._penalties = np.repeat([0.0, *penalties], [1, *sizes])
        self._places = self.places(rows)
        self._counts = np.zeros(len(self._penalties))
        self._counts[0] = self.weights.sum()
        for places in self._places:
            self._counts += np.bincount(places, self.weights, len(self._counts))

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
            return self._indicators[part].T @ (shifted * self.weights[part, None])

        effects = self._solve(over_blocks(len(self.rows), width, totals))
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
            links = coo_array(self._crossed[0][2])
            parts, _ = connected_components(block_array([[None, links], [links.T, None]]))
            islands = parts - np.count_nonzero(self._counts[1 : self._starts[2]] == 0)
        return int(seen - islands) - max(len(self.encodings) - 2, 0)

    @cached_property
    def _indicators(self) -> Any:
        from scipy.sparse import csr_array

        places = np.column_stack([np.zeros(len(self.rows), np.intp), *self._places])
        starts = np.arange(0, places.size + 1, places.shape[1])
        shape = len(self.rows), len(self._counts)
        return csr_array((np.ones(places.size), places.ravel(), starts), shape=shape)

    @cached_property
    def _crossed(self) -> list[tuple[slice, slice, Any]]:
        """For each pair of categories: their columns of Z, and the weight of each cell."""
        from scipy.sparse import coo_array

        spans = [slice(*ends) for ends in itertools.pairwise(self._starts)]
        slots = [places - span.start for places, span in zip(self._places, spans, strict=True)]
        crossed = []
        for a, b in itertools.combinations(range(len(spans)), 2):
            shape = self.encodings[a].slot_count, self.encodings[b].slot_count
            cells = coo_array((self.weights, (slots[a], slots[b])), shape=shape)
            is_full = shape[0] * shape[1] <= CELLS_PER_ROW * len(self.rows)
            crossed.append((spans[a], spans[b], cells.toarray() if is_full else cells.tocsr()))
        return crossed

    def _normal_times(self, effects: Floats) -> Floats:
        """(ZᵀWZ + Λ) a, from the levels' weights alone and in pairs."""
        product = (self._counts + self._penalties) * effects
        product[0] += self._counts[1:] @ effects[1:]
        product[1:] += self._counts[1:] * effects[0]
        for first, second, cells in self._crossed:
            product[first] += cells @ effects[second]
            product[second] += effects[first] @ cells
        return product

    def _solve(self, totals: Floats) -> Floats:
        if not self.encodings:
            return totals / self._counts[0]
        from scipy.sparse import diags_array
        from scipy.sparse.linalg import LinearOperator, cg

        # Without penalties the system is singular, and any of its solutions will do.
        diagonal = self._counts + self._penalties
        settings = {"M": diags_array(1 / np.where(diagonal > 0, diagonal, 1)), "rtol": TOLERANCE}
        normal = LinearOperator((len(totals),) * 2, self._normal_times, dtype=float)
        effects = np.empty_like(totals)
        for at, column in enumerate(totals.T):
            effects[:, at], unfinished = cg(normal, column, maxiter=MAX_ITERATIONS, **settings)
            if unfinished:
                raise np.linalg.LinAlgError("the effects of its categories' levels did not settle")
        return effects
