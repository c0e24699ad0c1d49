"""Logistic regression, by iteratively reweighted least squares."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.table import Floats, Selection
from reportgen.features.absorber import Absorber
from reportgen.features.sample import Sample
from reportgen.metrics import LOG_LOSS
from reportgen.models.family import Candidate, Family, FitOrError
from reportgen.models.fit import scaled_predictions
from reportgen.models.least_squares import Solution, linearised_solution, solve
from reportgen.models.linear_fit import LinearFit
from reportgen.models.linearised import Linearised
from reportgen.models.newton import reweight
from reportgen.models.reduced import Reduced, level_penalties

SETTLED = 1e-9


@dataclass(frozen=True)
class _Step:
    reduced: Reduced
    solution: Solution
    fit: LinearFit


class Logistic(Family):
    is_quick = False

    def mistakes(self, sample: Sample) -> Iterator[tuple[tuple[str, ...], str]]:
        if self.setup.response.link is None:
            yield ("type",), "needs a target of two values, such as yes and no."

    def fit_batch(self, sample: Sample, candidates: list[Candidate]) -> list[FitOrError]:
        return [self._last_step(sample, candidate).fit for candidate in candidates]

    def linearise(self, sample: Sample, candidate: Candidate) -> Linearised | None:
        """As weighted least squares at the solution, with Pearson's residuals."""
        step, response = self._last_step(sample, candidate), candidate.response
        if step.fit.level_effects or not step.fit.converged:
            return None  # shrunk levels have no p-values, and separated rows no estimates
        assert step.reduced.absorber
        weight = step.reduced.absorber.weights.sum()
        unweighted = linearised_solution(sample, step.reduced, step.solution, step.fit, weight)

        def basis_and_residuals(rows: Selection) -> tuple[Floats, Floats]:
            scaled = LinearFit.evaluate([step.fit], sample.columns, rows)[0]
            steps, weights = response.newton_step(response.actual(sample.columns, rows), scaled)
            basis, _ = unweighted.basis_and_residuals(rows)
            return basis * np.sqrt(weights)[:, None], steps * np.sqrt(weights)

        predicted = step.fit.predict(sample.columns, sample.ascending())
        return replace(
            unweighted,
            basis_and_residuals=basis_and_residuals,
            has_f_test=False,
            deviance=2 * float(LOG_LOSS.per_row(sample.actual(response), predicted).sum()),
        )

    def _last_step(self, sample: Sample, candidate: Candidate) -> _Step:
        key = "logistic", candidate.recipe, candidate.response
        return sample.once(key, lambda: _iterate(sample, candidate))


def _iterate(sample: Sample, candidate: Candidate) -> _Step:
    design, response, rows = sample.design(candidate.recipe), candidate.response, sample.ascending()
    y = sample.actual(response)
    typical_weight = response.typical_weight(y)
    penalties = [typical_weight * each for each in level_penalties(sample, design, response)]
    steps: list[_Step] = []  # only the last is kept

    def solver(number: int, target: Floats, weights: Floats) -> Floats:
        absorber = Absorber(sample.columns, rows, design.encoder.absorbed, penalties, weights)
        reduced = Reduced.by(absorber, design, response, target)
        solution = solve(reduced.factor, design.width, intercept=True)
        steps[:] = [_Step(reduced, solution, reduced.fit(solution.weights, has_intercept=True))]
        return scaled_predictions(steps[0].fit, sample.columns, rows)

    converged = reweight(response, y, solver, SETTLED)
    return replace(steps[0], fit=replace(steps[0].fit, converged=converged))
