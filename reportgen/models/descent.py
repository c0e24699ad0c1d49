"""Batch gradient descent on the mean squared error, from zero weights.

Along each eigenvector of the cross-products, an epoch multiplies the distance to the optimum by
1 - 2 × rate × eigenvalue. So any epoch's weights and loss follow without stepping through them.
"""

from dataclasses import replace

import numpy as np

from reportgen.features.sample import Sample
from reportgen.models.failure import FitError
from reportgen.models.family import Candidate, Family, FitOrError, Params
from reportgen.models.standardised import Standardised

DEFAULT_EPOCHS = 100_000
LOSS_POINTS = 80
CONVERGED_WITHIN = 1e-3  # of the target's standard deviation, in predictions


class GradientDescent(Family):
    def default_grid(self, sample: Sample) -> list[Params]:
        defaults: Params = {"epochs": DEFAULT_EPOCHS}
        if self.is_given("learning_rate"):
            return [defaults]
        values = Standardised.of(sample, self.candidate(self.setup.params)).spectrum[0]
        limit = 1 / values.max(initial=1.0) ** 2  # any faster diverges
        return [defaults | {"learning_rate": float(f"{limit / n:.1g}")} for n in (4, 40, 400)]

    def fit_batch(self, sample: Sample, candidates: list[Candidate]) -> list[FitOrError]:
        return [_descend(Standardised.of(sample, each), each.params) for each in candidates]


def _descend(problem: Standardised, params: Params) -> FitOrError:
    rate, last = params["learning_rate"], params["epochs"]
    values, directions, along = problem.spectrum
    floor = max(problem.y @ problem.y - along @ along, 0.0)
    eigenvalues, distances = np.square(values), along
    if problem.intercept:  # one more direction, whose eigenvalue is 1
        eigenvalues = np.append(eigenvalues, 1.0)
        distances = np.append(distances, problem.reduced.factor.mean[-1])
    shrink = 1 - 2 * rate * eigenvalues
    diverges = bool((np.abs(shrink) > 1).any())

    shown = min(last, 30) if diverges else last
    epochs = np.unique(np.append(0, np.geomspace(1, shown, LOSS_POINTS).round())).astype(np.int64)
    left = distances * shrink ** epochs[:, None]  # epochs × directions
    excess = np.square(left).sum(axis=1)
    losses = [
        (epoch, loss)
        for epoch, loss in zip(epochs.tolist(), (floor + excess).tolist(), strict=True)
        if loss < 1e300
    ]
    if diverges:
        return FitError(
            "diverged",
            f"Gradient descent diverged: the loss grows at learning rate {rate:g}. "
            f"Use a rate below {1 / eigenvalues.max():.2g}.",
            losses,
        )
    fit = problem.fit(
        (along - left[-1, : len(along)]) / values @ directions,
        converged=bool(excess[-1] <= (CONVERGED_WITHIN * problem.reduced.factor.spread[-1]) ** 2),
        losses=losses,
    )
    if fit.intercept is None:
        return fit
    return replace(fit, intercept=float(fit.intercept - left[-1, -1]))
