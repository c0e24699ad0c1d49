"""Ridge: every penalty from one decomposition of the summary."""

import numpy as np

from reportgen.core.table import Floats
from reportgen.features.sample import Sample
from reportgen.models.family import Family, Params
from reportgen.models.fit import Fit, FitError
from reportgen.models.standardised import Standardised


def ridge_weights(problem: Standardised, penalty_per_row: float) -> Floats:
    values, directions, along = problem.spectrum
    return values * along / (np.square(values) + penalty_per_row) @ directions


class Ridge(Family):
    def default_grid(self, sample: Sample) -> list[Params]:
        if self.is_given("alpha"):
            return [{}]
        top = 10 * max(len(sample), sample.design(self.setup.recipe).width)
        alphas = (float(f"{digit}e{power}") for power in range(-3, 12) for digit in (1, 3))
        return [{"alpha": alpha} for alpha in alphas if alpha <= top]

    def fit_batch(self, sample: Sample, candidates: list[Params]) -> list[Fit | FitError]:
        fits: list[Fit | FitError] = []
        for params in candidates:
            problem = Standardised.of(sample, self.setup, params)
            fits.append(problem.fit(ridge_weights(problem, params["alpha"] / len(sample))))
        return fits
