"""Penalised least squares from cross-products, with each group's penalty found by its evidence."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, lapack

from reportgen.core.parallel import over_blocks
from reportgen.core.table import Floats
from reportgen.features.absorber import Absorber, Block
from reportgen.features.factor import centred_products
from reportgen.models.additive_terms import Group, GroupKind

# As if so many rows had shown no effect: lines start nearly free, and everything else doubtful.
FIRST_PENALTIES: dict[GroupKind, float] = {
    "line": 0.01,
    "levels": 10,
    "wave": 10,
    "spline": 30,
    "product": 30,
    "steps": 100,
}
KINSHIP = 1.0  # degrees of freedom that a group borrows from the others of its kind
LEAST_PENALTY, MOST_PENALTY = 1e-9, 1e6  # per unit of weight


@dataclass(frozen=True, eq=False)
class Products:
    """XᵀWX, of the terms less the intercept and any absorbed levels."""

    absorber: Absorber
    block: Block
    effects: Floats  # the absorber's, (1 + levels) × terms
    matrix: Floats  # terms × terms

    @classmethod
    def of(cls, absorber: Absorber, block: Block, width: int) -> "Products":
        if not absorber.encodings:
            weights = absorber.weights if absorber.is_weighted else None
            mean, matrix = centred_products(len(absorber.rows), width, block, weights)
            return cls(absorber, block, mean[None], matrix)
        effects = absorber.effects(block, width)

        def products(part: slice) -> Floats:
            left = absorber.left_over(block, effects, part)
            return left.T @ left

        penalty = absorber.penalty_rows(effects)
        total = over_blocks(len(absorber.rows), width, products) + penalty.T @ penalty
        return cls(absorber, block, effects, total)

    def with_target(self, y: Floats) -> "System":
        absorber = self.absorber

        def target(part: slice) -> Floats:
            return y[part, None].copy()

        effects = absorber.effects(target, 1)
        left, penalty = (
            absorber.left_over(target, effects, slice(None)),
            absorber.penalty_rows(effects),
        )

        def products(part: slice) -> Floats:
            return left[part, 0] @ absorber.left_over(self.block, self.effects, part)

        with_terms = over_blocks(len(y), len(self.matrix), products)
        with_terms += penalty[:, 0] @ absorber.penalty_rows(self.effects)
        total = float(np.square(left).sum() + np.square(penalty).sum())
        return System(self, effects[:, 0], with_terms, total)


@dataclass(frozen=True, eq=False)
class System:
    """The normal equations (XᵀWX + P) w = XᵀWy."""

    products: Products
    effects: Floats  # the absorber's, of y
    with_terms: Floats  # XᵀWy
    total: float  # yᵀWy

    def solve(self, penalty: Floats) -> tuple[Floats, Floats]:
        """The weights, and the lower Cholesky factor. `penalty` is P, or its diagonal."""
        matrix = self.products.matrix + (np.diag(penalty) if penalty.ndim == 1 else penalty)
        lower = np.asarray(np.linalg.cholesky(matrix), float)
        if not len(lower):
            return np.empty(0), lower
        return cho_solve((lower, True), self.with_terms, check_finite=False), lower

    def unexplained(self, weights: Floats) -> float:
        explained = 2 * weights @ self.with_terms - weights @ self.products.matrix @ weights
        return max(self.total - float(explained), 1e-12 * self.total)

    def offsets(self, weights: Floats) -> tuple[float, tuple[Floats, ...]]:
        """The intercept, and the effects of absorbed levels."""
        return self.products.absorber.split(self.effects - self.products.effects @ weights)


class Penalties:
    """One for each group, moved towards the values that make the data likeliest (MacKay, 1992)."""

    def __init__(self, groups: tuple[Group, ...], typical_weight: float) -> None:
        self._group_of = np.repeat(np.arange(len(groups)), [group.width for group in groups])
        self._is_line = np.array([group.kind == "line" for group in groups], bool)[self._group_of]
        self._kind_of = np.unique([group.kind for group in groups], return_inverse=True)[1]
        self._values = typical_weight * np.array([FIRST_PENALTIES[each.kind] for each in groups])

    def diagonal(self, system: System, smoothing: float = 1.0) -> Floats:
        """P. `smoothing` multiplies the penalty of everything but the straight lines."""
        by_term = self._values[self._group_of] * np.where(self._is_line, 1.0, smoothing)
        least = LEAST_PENALTY * system.products.absorber.weights.sum()
        return np.maximum(by_term, least) * self._variances(system)

    def update(self, system: System, noise: float | None) -> None:
        """λ = σ² / τ², where τ² = |w|² / edf and a term's edf is 1 − λ (XᵀWX + P)⁻¹ⱼⱼ.

        `noise` is σ², where it is known.
        """
        if not len(self._values) or not system.total:
            return
        penalty, absorber = self.diagonal(system), system.products.absorber
        weights, lower = system.solve(penalty)
        inverse, _ = lapack.dtrtri(lower, lower=True)
        freedom = 1 - penalty * np.einsum("ij,ij->j", inverse, inverse)
        freedom = np.maximum(np.bincount(self._group_of, freedom), 1e-9)
        sizes = np.bincount(self._group_of, np.square(weights) * self._variances(system))
        if noise is None:
            noise = system.unexplained(weights) / max(len(absorber.rows) - 1 - freedom.sum(), 1)
        of_kind = np.bincount(self._kind_of, sizes) / np.bincount(self._kind_of, freedom)
        spreads = (sizes + KINSHIP * of_kind[self._kind_of]) / (freedom + KINSHIP)
        most = MOST_PENALTY * absorber.weights.sum()
        self._values = noise / np.maximum(spreads, noise / most)

    def _variances(self, system: System) -> Floats:
        """Lines are penalised as if standardised; the other terms lie between 0 and 1 already."""
        variances = np.diag(system.products.matrix) / system.products.absorber.weights.sum()
        return np.where(self._is_line & (variances > 0), variances, 1.0)
