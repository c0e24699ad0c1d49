"""A sample's summary as a small standardised problem, for the solvers that need one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.core.table import Floats
from reportgen.features.design import Design
from reportgen.features.factor import Factor
from reportgen.features.sample import Sample
from reportgen.models.family import Params, Setup
from reportgen.models.fit import LinearFit


@dataclass(frozen=True, eq=False)
class Standardised:
    """`x.T @ x` and `x.T @ y` equal those of the scaled rows, divided by their count."""

    design: Design
    summary: Factor
    intercept: bool
    scale: Floats
    x: Floats
    y: Floats

    @classmethod
    def of(cls, sample: Sample, setup: Setup, params: Params) -> "Standardised":
        intercept = params.get("fit_intercept", True)

        def build() -> Standardised:
            design = sample.design(setup.recipe)
            summary = sample.summary(design, setup.transform)
            factor = summary.factor(centred=intercept) / np.sqrt(summary.count)
            scale = np.where(summary.spread > 0, summary.spread, 1.0)[:-1]
            x = np.asfortranarray(factor[:, :-1] / scale)
            return cls(design, summary, intercept, scale, x, factor[:, -1].copy())

        return sample.once(("standardised", setup.recipe, setup.transform, intercept), build)

    @cached_property
    def products(self) -> Floats:
        return self.x.T @ self.x

    @cached_property
    def spectrum(self) -> tuple[Floats, Floats, Floats]:
        """Singular values above rounding, their directions (as rows), and y along each."""
        left, values, right = np.linalg.svd(self.x, full_matrices=False)
        real = values > 1e-13 * values.max(initial=0)
        return values[real], right[real], (self.y @ left)[real]

    def fit(self, standardised_weights: Floats, **details: Any) -> LinearFit:
        weights, mean = standardised_weights / self.scale, self.summary.mean
        offset = mean[-1] - mean[:-1] @ weights if self.intercept else None
        return LinearFit(design=self.design, intercept=offset, weights=weights, **details)
