"""A sample's factor as a small standardised problem, for the solvers that need one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.core.table import Floats
from reportgen.features.design import Design
from reportgen.features.factor import MAX_CROSS_PRODUCT_CONDITION, Factor
from reportgen.features.sample import Sample
from reportgen.models.family import Candidate
from reportgen.models.linear_fit import LinearFit
from reportgen.models.reduced import Reduced, has_intercept

RARE_LEVEL_ROWS = 5
MANY_TERMS = 300


@dataclass(frozen=True, eq=False)
class Standardised:
    """`x.T @ x` and `x.T @ y` equal those of the scaled rows, divided by their total weight."""

    reduced: Reduced
    intercept: bool
    scale: Floats  # terms
    x: Floats  # a few rows × terms
    y: Floats

    @classmethod
    def of(cls, sample: Sample, candidate: Candidate) -> "Standardised":
        design, response = sample.design(candidate.recipe), candidate.response
        intercept = has_intercept(design, candidate.params)

        def build() -> Standardised:
            reduced = Reduced.of(sample, design, response, shrunk=True)
            rows = reduced.factor.rows(centred=intercept) / np.sqrt(reduced.factor.weight)
            scale = _scale(design, sample.factor(design, response))
            x = np.asfortranarray(rows[:, :-1] / scale)
            return cls(reduced, intercept, scale, x, rows[:, -1].copy())

        return sample.once(("standardised", candidate.recipe, response, intercept), build)

    @cached_property
    def products(self) -> Floats:
        return self.x.T @ self.x

    @cached_property
    def spectrum(self) -> tuple[Floats, Floats, Floats]:
        """Of x = U S Vᵀ, for the singular values above rounding: S, Vᵀ and Uᵀy."""
        if len(self.x) > self.x.shape[1] > MANY_TERMS:  # several times quicker, where it is as good
            squares, directions = np.linalg.eigh(self.products)
            if squares[0] * MAX_CROSS_PRODUCT_CONDITION > squares[-1]:
                values = np.sqrt(squares)
                return values, directions.T, self.y @ self.x @ directions / values
        left, values, right = np.linalg.svd(self.x, full_matrices=False)
        real = values > 1e-13 * values.max(initial=0)
        return values[real], right[real], (self.y @ left)[real]

    def fit(self, standardised_weights: Floats, **details: Any) -> LinearFit:
        return self.reduced.fit(standardised_weights / self.scale, self.intercept, **details)


def _scale(design: Design, factor: Factor) -> Floats:
    """Standard deviations. By its own, a level of one row would be shrunk no more than the rest."""
    scale = np.where(factor.spread > 0, factor.spread, 1.0)[:-1]
    rare_share = min(RARE_LEVEL_ROWS / factor.count, 0.5)
    is_level = np.array([term.kind == "level" for term in design.terms], bool)
    is_rare = is_level & (factor.mean[:-1] < rare_share)
    return np.where(is_rare, np.sqrt(rare_share * (1 - rare_share)), scale)
