"""Logistic regression, by iteratively reweighted least squares."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.table import Floats, Selection
from reportgen.features.absorber import Absorber
from reportgen.features.factor import Factor
from reportgen.features.sample import Sample
from reportgen.metrics import LOG_LOSS
from reportgen.models.family import Candidate, Family, FitOrError
from reportgen.models.fit import scaled_predictions
from reportgen.models.least_squares import Solution, linearised_solution, solve
from reportgen.models.linear_fit import LinearFit
from reportgen.models.linearised import Linearised, triangle_inverse
from reportgen.models.newton import reweight
from reportgen.models.reduced import Reduced, level_penalties

SETTLED = 1e-9
UNBOUNDED_ERROR = 10  # of a flag's log-odds, where it all but settles the outcome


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
        return [self._last_step(sample, candidate, shrunk=True).fit for candidate in candidates]

    def linearise(self, sample: Sample, candidate: Candidate) -> Linearised | None:
        """As weighted least squares at the solution, with Pearson's residuals."""
        if sample.design(candidate.recipe).encoder.absorbed:
            return None  # shrunk levels have no p-values
        step, response = self._last_step(sample, candidate, shrunk=False), candidate.response
        if _is_separated(step, sample):
            return None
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

    def _last_step(self, sample: Sample, candidate: Candidate, shrunk: bool) -> _Step:
        key = "logistic", candidate.recipe, candidate.response, shrunk
        return sample.once(key, lambda: _iterate(sample, candidate, shrunk))


def _is_separated(step: _Step, sample: Sample) -> bool:
    """Then some estimate is infinite, and its p-value means nothing."""
    errors = np.linalg.norm(triangle_inverse(step.solution.triangle), axis=1)
    is_flag = _flag_penalties(sample.factor(step.fit.design, step.fit.response.plain)) > 0
    return not step.fit.converged or (errors[is_flag[step.solution.kept]] > UNBOUNDED_ERROR).any()


def _flag_penalties(factor: Factor) -> Floats:
    """For a term of 0 and 1: 1 / (1 + the fewest rows in its 2 × 2 table with the outcome).

    A rare level without an event would otherwise be given a probability of 0.
    """
    shares, rate = factor.mean[:-1], factor.mean[-1]
    is_flag = (factor.spread[:-1] > 0) & np.isclose(factor.spread[:-1] ** 2, shares * (1 - shares))
    both = factor.root[:, :-1].T @ factor.root[:, -1] / factor.count + shares * rate
    fewest = np.min([both, shares - both, rate - both, 1 - shares - rate + both], axis=0)
    return is_flag / (1 + factor.count * np.maximum(fewest, 0))


def _iterate(sample: Sample, candidate: Candidate, shrunk: bool) -> _Step:
    design, response, rows = sample.design(candidate.recipe), candidate.response, sample.ascending()
    y = sample.actual(response)
    typical_weight = response.typical_weight(y)
    penalties = [typical_weight * each for each in level_penalties(sample, design, response)]
    on_flags = _flag_penalties(sample.factor(design, response.plain)) * shrunk
    prior = np.eye(design.width, design.width + 1)[on_flags > 0] * np.sqrt(np.append(on_flags, 0))
    steps: list[_Step] = []  # only the last is kept

    def solver(number: int, target: Floats, weights: Floats) -> Floats:
        absorber = Absorber(sample.columns, rows, design.encoder.absorbed, penalties, weights)
        reduced = Reduced.by(absorber, design, response, target)
        with_prior = replace(reduced.factor, root=np.vstack([reduced.factor.root, prior]))
        solution = solve(with_prior, design.width, intercept=True)
        steps[:] = [_Step(reduced, solution, reduced.fit(solution.weights, has_intercept=True))]
        return scaled_predictions(steps[0].fit, sample.columns, rows)

    converged = reweight(response, y, solver, SETTLED)
    return replace(steps[0], fit=replace(steps[0].fit, converged=converged))
