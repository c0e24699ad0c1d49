"""Ridge: every penalty from one decomposition of the factor."""

import numpy as np

from reportgen.core.table import Floats
from reportgen.features.sample import Sample
from reportgen.models.family import Candidate, Family, FitOrError, Params
from reportgen.models.standardised import Standardised


def ridge_weights(problem: Standardised, penalty_per_row: float) -> Floats:
    """w = V · s / (s² + λ) · Uᵀy"""
    values, directions, along = problem.spectrum
    shrunk = values * along / (np.square(values) + penalty_per_row)
    return shrunk @ directions


class Ridge(Family):
    def default_grid(self, sample: Sample) -> list[Params]:
        if self.is_given("alpha"):
            return [{}]
        top = 10 * max(len(sample), sample.design(self.setup.recipe).width)
        alphas = (float(f"{digit}e{power}") for power in range(-3, 12) for digit in (1, 3))
        return [{"alpha": alpha} for alpha in alphas if alpha <= top]

    def fit_batch(self, sample: Sample, candidates: list[Candidate]) -> list[FitOrError]:
        fits: list[FitOrError] = []
        for candidate in candidates:
            problem = Standardised.of(sample, candidate)
            penalty_per_row = candidate.params["alpha"] / len(sample)
            fits.append(problem.fit(ridge_weights(problem, penalty_per_row)))
        return fits
