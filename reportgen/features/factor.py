"""Rows reduced to a small factor that holds all that least squares needs of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from reportgen.core.parallel import over_blocks
from reportgen.core.table import Floats, Rows

# Cross-products square the condition number; past this they would keep under ten digits.
MAX_CROSS_PRODUCT_CONDITION = 1e6
ALIAS_TOLERANCE = 1e-10
HEAD_ROWS = 256


@dataclass(frozen=True, eq=False)
class Factor:
    """`root.T @ root` is the centred cross-product matrix of [X y]; the target comes last."""

    count: int
    mean: Floats  # terms + 1
    root: Floats  # at most terms + 1 rows, of terms + 1 columns
    weight: float  # of all the rows: their count, unless they are weighted

    @cached_property
    def spread(self) -> Floats:
        """Standard deviations, exactly zero for a column that varies by rounding alone."""
        spread = np.linalg.norm(self.root, axis=0) / np.sqrt(self.weight)
        return np.where(spread > 1e-15 * np.abs(self.mean), spread, 0.0)

    def rows(self, centred: bool) -> Floats:
        """Stands in for the rows in a fit with an intercept (centred) or without."""
        if centred:
            return self.root * (self.spread > 0)
        return np.vstack([self.root, np.sqrt(self.weight) * self.mean])

    def mean_squared_errors(self, intercepts: Floats, weights: Floats) -> Floats:
        """Of several fits at once; `weights` is fits × terms.

        MSE = |R_x w − r_y|² / n + (b + x̄·w − ȳ)²
        """
        about_mean = weights @ self.root[:, :-1].T - self.root[:, -1]
        bias = intercepts + weights @ self.mean[:-1] - self.mean[-1]
        return np.square(about_mean).sum(axis=1) / self.weight + np.square(bias)


def factor_of(
    count: int, width: int, block: Callable[[slice], Floats], weights: Floats | None = None
) -> Factor:
    """`block` gives a fresh matrix of the rows in a slice, `width` columns wide.

    RᵀR = Σ w (m − m̄)(m − m̄)ᵀ over the rows m: by Cholesky where that keeps its digits, else by QR.
    """
    weight = count if weights is None else float(weights.sum())

    def reduced(centre: Floats, rows: slice) -> Floats:
        return triangular(_about(centre, block(rows), weights, rows))

    if count <= max(HEAD_ROWS, width):
        head = block(slice(0, count))
        mean = _mean_of_head(head, weights)
        return Factor(count, mean, triangular(_about(mean, head, weights, slice(None))), weight)
    mean, products = centred_products(count, width, block, weights)
    root = _cholesky_root(products)
    if root is None:
        root = over_blocks(
            count,
            width,
            partial(reduced, mean),
            merge=lambda first, second: triangular(np.vstack([first, second])),
        )
    return Factor(count, mean, root, weight)


def centred_products(
    count: int, width: int, block: Callable[[slice], Floats], weights: Floats | None
) -> tuple[Floats, Floats]:
    """m̄ and Σ w (m − m̄)(m − m̄)ᵀ in one pass, which is taken about the first rows' mean."""
    shift = _mean_of_head(block(slice(0, min(count, max(HEAD_ROWS, width)))), weights)

    def products(rows: slice) -> Floats:
        shifted = _about(shift, block(rows), weights, rows)
        totals = shifted.sum(axis=0) if weights is None else np.sqrt(weights[rows]) @ shifted
        return np.vstack([shifted.T @ shifted, totals])

    totals = over_blocks(count, width, products)
    weight = count if weights is None else weights.sum()
    offset = totals[-1] / weight
    return shift + offset, totals[:-1] - weight * np.outer(offset, offset)


def _mean_of_head(head: Floats, weights: Floats | None) -> Floats:
    """Exact for a constant column."""
    own = None if weights is None else weights[: len(head)]
    return head[0] + np.average(head - head[0], 0, own) if head.size else head[0]


def _about(centre: Floats, matrix: Floats, weights: Floats | None, rows: slice) -> Floats:
    matrix -= centre
    if weights is not None:
        matrix *= np.sqrt(weights[rows, None])
    return matrix


def combine(parts: list[Factor]) -> Factor:
    """RᵀR = Σ RₖᵀRₖ + Σ nₖ (m̄ₖ − m̄)(m̄ₖ − m̄)ᵀ: within the parts, and between them."""
    if len(parts) == 1:
        return parts[0]
    weights = np.array([part.weight for part in parts])
    offsets = np.array([part.mean - parts[0].mean for part in parts])
    offset = weights @ offsets / weights.sum()
    between = np.sqrt(weights)[:, None] * (offsets - offset)
    root = triangular(np.vstack([*(part.root for part in parts), between]))
    count = sum(part.count for part in parts)
    return Factor(count, parts[0].mean + offset, root, float(weights.sum()))


def triangular(matrix: Floats) -> Floats:
    """The same cross-products in at most as many rows as there are columns."""
    return r_factor(matrix) if len(matrix) > matrix.shape[1] else matrix


def r_factor(matrix: Floats) -> Floats:
    if len(matrix) <= matrix.shape[1] + 1 and not np.tril(matrix, -1).any():
        return matrix[: matrix.shape[1]]
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def independent_columns(
    matrix: Floats, noise: Floats | float = 0.0, most: int | None = None
) -> Rows:
    """Those that earlier columns do not add up to. `noise` is each one's norm of rounding error."""
    norms = np.linalg.norm(matrix, axis=0)
    varying = np.flatnonzero(norms > 0)
    unit = matrix[:, varying] / norms[varying]
    relative_noise = noise / np.where(norms > 0, norms, 1)
    tolerance = ALIAS_TOLERANCE + relative_noise[varying]
    if len(unit) >= len(varying):
        pivots = np.abs(np.diag(r_factor(unit)))
        if (pivots > tolerance).all():
            return varying
    # After a zero pivot, an unpivoted QR misjudges the later columns; Gram-Schmidt can skip it.
    basis = np.empty((min(unit.shape), len(unit)))
    kept: list[int] = []
    for at, column in enumerate(unit.T):
        if len(kept) in (len(basis), most):
            break
        so_far = basis[: len(kept)]
        for _ in range(2):  # a second pass removes what rounding left
            column = column - (so_far @ column) @ so_far
        if (length := np.linalg.norm(column)) > tolerance[at]:
            basis[len(kept)] = column / length
            kept.append(at)
    return varying[kept]


def _cholesky_root(products: Floats) -> Floats | None:
    if not np.isfinite(products).all():
        return None
    norms = np.sqrt(np.maximum(np.diag(products), 0))
    varying = np.flatnonzero(norms)
    root = np.zeros((len(varying), len(norms)))
    if len(varying):
        correlations = products[np.ix_(varying, varying)] / np.outer(norms[varying], norms[varying])
        eigenvalues = np.linalg.eigvalsh(correlations)
        if eigenvalues[0] * MAX_CROSS_PRODUCT_CONDITION < eigenvalues[-1]:
            return None
        root[:, varying] = np.linalg.cholesky(correlations).T * norms[varying]
    return root
