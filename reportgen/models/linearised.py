"""An unpenalised fit in the one form that its coefficient table needs, be it linear or a curve."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular

from reportgen.core.inference import Censoring, OpenSide, Separation
from reportgen.core.table import Columns, Floats, Selection
from reportgen.core.terms import Term
from reportgen.features.sample import Sample
from reportgen.models.fit import MatrixFit


@dataclass(frozen=True)
class Linearised:
    """With Q (rows × width) the fit's orthonormal basis, the estimates miss by L Qᵀ ε.

    Both Q and ε carry the root of each row's weight, so under a link ε is Pearson's residual.
    """

    fit: MatrixFit
    terms: list[Term]
    estimates: Floats  # terms
    error_map: Floats  # L, terms × width
    basis_and_residuals: Callable[[Selection], tuple[Floats, Floats]]  # some rows of Q, and of ε
    # For any rows, and sums × rows of weights: G, such that those sums of the fitted values, on
    # the model's scale, miss by G Qᵀε. It leaves out the errors of absorbed levels.
    gradient: Callable[[Columns, Floats], Floats]
    has_intercept: bool
    about_mean: bool  # R² is measured from the mean, not from zero
    has_f_test: bool
    constant: tuple[Term, ...] = ()
    collinear: tuple[Term, ...] = ()
    # Of some rows: their mean's part along each collinear term that the others do not repeat. No
    # data can tell two means apart unless these agree.
    unseen_parts: Callable[[Columns, Floats], Floats] | None = None
    absorbed: dict[str, int] = field(default_factory=dict)  # categories, with their level counts
    absorbed_rank: int = 0  # the degrees of freedom that they and the intercept take
    absorbed_leverage: Callable[[Selection], Floats | float] = lambda rows: 0.0
    spreads: Floats | None = None  # of the terms over all rows, where levels were taken out
    deviance: float | None = None  # of a fit under a link, whose tests are z tests
    variance: float | None = None  # of ε, where it is not to be measured from them
    target_spread: float | None = None  # under weights
    statistics: dict[str, Any] = field(default_factory=dict)  # in place of those of least squares
    separation: list[Separation] = field(default_factory=list)
    sample: Sample | None = None  # the rows that separation left. Any other has Q = ε = 0
    conditioned_on: str | None = None  # the category whose levels' counts of events it is given
    censoring: Censoring | None = None
    open_sides: dict[int, OpenSide] = field(default_factory=dict)  # by a term's position
    # Some rows' parts in the miss, from their rows of Q times ε, where they are more than that.
    scores: Callable[[Floats, Selection], Floats] = lambda own, rows: own

    @property
    def linked(self) -> list[tuple[str, ...]]:
        """The sets of columns that act together."""
        if self.fit.design.centre or self.fit.weighted_sum() is None:  # a polynomial or a curve
            return [tuple(self.fit.inputs)]
        sources = (each.sources for each in self.fit.design.encoder.encodings)
        return [names for names in sources if len(names) > 1]

    @property
    def width(self) -> int:
        return self.error_map.shape[1]

    @property
    def rank(self) -> int:
        return self.width + self.absorbed_rank


def triangle_inverse(triangle: Floats) -> Floats:
    return solve_triangular(triangle, np.eye(len(triangle))) if len(triangle) else triangle
