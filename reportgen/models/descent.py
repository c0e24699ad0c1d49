"""Batch gradient descent on the mean squared error, from zero weights.

Along each eigenvector of the cross-products, an epoch multiplies the distance to the optimum by
1 - 2 × rate × eigenvalue. So any epoch's weights and loss follow without stepping through them.
"""

import numpy as np

from reportgen.features.sample import Sample
from reportgen.models.family import Family, Params
from reportgen.models.fit import Fit, FitError
from reportgen.models.standardised import Standardised

DEFAULT_EPOCHS = 100_000
LOSS_POINTS = 80
CONVERGED_WITHIN = 1e-3  # of the target's standard deviation, in predictions


class GradientDescent(Family):
    def default_grid(self, sample: Sample) -> list[Params]:
        defaults: Params = {"epochs": DEFAULT_EPOCHS}
        if self.is_given("learning_rate"):
            return [defaults]
        values = Standardised.of(sample, self.setup, self.setup.params).spectrum[0]
        limit = 1 / values.max(initial=1.0) ** 2  # any faster diverges
        return [defaults | {"learning_rate": float(f"{limit / n:.1g}")} for n in (4, 40, 400)]

    def fit_batch(self, sample: Sample, candidates: list[Params]) -> list[Fit | FitError]:
        return [_descend(Standardised.of(sample, self.setup, each), each) for each in candidates]


def _descend(problem: Standardised, params: Params) -> Fit | FitError:
    rate, last = params["learning_rate"], params["epochs"]
    values, directions, along = problem.spectrum
    floor = max(problem.y @ problem.y - along @ along, 0.0)
    # The intercept is one more direction, whose eigenvalue is 1.
    eigenvalues = np.append(np.square(values), [1.0] * problem.intercept)
    distances = np.append(along, [problem.summary.mean[-1]] * problem.intercept)
    shrink = 1 - 2 * rate * eigenvalues
    diverges = bool((np.abs(shrink) > 1).any())

    shown = min(last, 30) if diverges else last
    epochs = np.unique(np.append(0, np.geomspace(1, shown, LOSS_POINTS).round())).astype(np.int64)
    left = distances * shrink ** epochs[:, None]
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
        converged=bool(excess[-1] <= (CONVERGED_WITHIN * problem.summary.spread[-1]) ** 2),
        losses=losses,
    )
    if fit.intercept is None:
        return fit
    return fit.model_copy(update={"intercept": float(fit.intercept - left[-1, -1])})
