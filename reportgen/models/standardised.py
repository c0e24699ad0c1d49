"""A sample's factor as a small standardised problem, for the solvers that need one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.core.table import Floats
from reportgen.features.design import Design
from reportgen.features.factor import Factor
from reportgen.features.response import Response
from reportgen.features.sample import Sample
from reportgen.models.family import Candidate
from reportgen.models.linear_fit import LinearFit


@dataclass(frozen=True, eq=False)
class Standardised:
    """`x.T @ x` and `x.T @ y` equal those of the scaled rows, divided by their count."""

    design: Design
    response: Response
    factor: Factor
    intercept: bool
    scale: Floats  # terms
    x: Floats  # a few rows × terms
    y: Floats

    @classmethod
    def of(cls, sample: Sample, candidate: Candidate) -> "Standardised":
        recipe, response = candidate.recipe, candidate.response
        intercept = candidate.params.get("fit_intercept", True)

        def build() -> Standardised:
            design = sample.design(recipe)
            factor = sample.factor(design, response)
            rows = factor.rows(centred=intercept) / np.sqrt(factor.count)
            scale = np.where(factor.spread > 0, factor.spread, 1.0)[:-1]
            x = np.asfortranarray(rows[:, :-1] / scale)
            return cls(design, response, factor, intercept, scale, x, rows[:, -1].copy())

        return sample.once(("standardised", recipe, response, intercept), build)

    @cached_property
    def products(self) -> Floats:
        return self.x.T @ self.x

    @cached_property
    def spectrum(self) -> tuple[Floats, Floats, Floats]:
        """Of x = U S Vᵀ, for the singular values above rounding: S, Vᵀ and Uᵀy."""
        left, values, right = np.linalg.svd(self.x, full_matrices=False)
        real = values > 1e-13 * values.max(initial=0)
        return values[real], right[real], (self.y @ left)[real]

    def fit(self, standardised_weights: Floats, **details: Any) -> LinearFit:
        weights, mean = standardised_weights / self.scale, self.factor.mean
        offset = mean[-1] - mean[:-1] @ weights if self.intercept else None
        return LinearFit(
            design=self.design, response=self.response, intercept=offset, weights=weights, **details
        )
