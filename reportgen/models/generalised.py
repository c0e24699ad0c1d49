"""Logistic, Poisson, negative binomial and gamma regression."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from scipy import special

from reportgen.core.inference import Separation
from reportgen.features.outcomes import Outcomes
from reportgen.features.sample import Sample
from reportgen.models.conditional import given_the_counts
from reportgen.models.family import Candidate, Family, FitOrError
from reportgen.models.linearised import Linearised
from reportgen.models.newton import reweight
from reportgen.models.reduced import has_intercept
from reportgen.models.reweighted import Reweighted
from reportgen.models.separation import Separated, find_separation

Mistakes = Iterator[tuple[tuple[str, ...], str]]

STILL_MOVING = 0.1  # on the model's scale, in a step taken after the loss has settled
MAX_DISPERSION_STEPS = 50
OVERDISPERSED, OVERDISPERSION_SIGNIFICANCE = 1.2, 0.01


@dataclass(frozen=True, eq=False)
class _Solved:
    solver: Reweighted
    outcomes: Outcomes
    converged: bool


class Generalised(Family):
    is_quick = False
    settled: ClassVar[float] = 1e-9

    def outcomes(self, sample: Sample, candidate: Candidate) -> Outcomes:
        return Outcomes.of(candidate.response, sample.columns, sample.ascending())

    def iterate(self, outcomes: Outcomes, solver: Reweighted) -> _Solved:
        return _Solved(solver, outcomes, reweight(outcomes, solver, self.settled))

    def is_tempered(self, sample: Sample, candidate: Candidate) -> bool:
        """Whether its predictions need penalties, which its table never has."""
        absorbed = sample.encoder(candidate.recipe).absorbed
        return any(not each.fixed for each in absorbed) or bool(self.separation(sample, candidate))

    def variance(self, pearson: float) -> float:
        """That the classical errors take Pearson's residuals to have."""
        return 1.0

    def facts(self, outcomes: Outcomes, pearson: float, freedom: float) -> dict[str, Any]:
        return {}

    def fit_batch(self, sample: Sample, candidates: list[Candidate]) -> list[FitOrError]:
        fits: list[FitOrError] = []
        for candidate in candidates:
            solved = self._solve(sample, candidate, self.is_tempered(sample, candidate))
            details = {"converged": solved.converged, "dispersion": self.dispersion(solved)}
            fits.append(replace(solved.solver.last.fit, **details))
        return fits

    def dispersion(self, solved: _Solved) -> Any:
        return None

    def separation(self, sample: Sample, candidate: Candidate) -> list[Separation]:
        return self._separated(sample, candidate).found

    def linearise(self, sample: Sample, candidate: Candidate) -> Linearised | None:
        """As weighted least squares at the solution, without any rows that are separated."""
        separated = self._separated(sample, candidate)
        rows, found = separated.kept, separated.found
        while len(rows) and np.ptp(candidate.response.actual(sample.columns, rows)):
            kept = sample if len(rows) == len(sample) else sample.of(rows)
            solved = self._solve(kept, candidate, tempered=False)
            if not solved.converged:
                return None
            before = solved.solver.last.fitted
            left, weights = solved.outcomes.newton_step(before)
            # Where only several terms together settle some rows, those never stop moving.
            moves = solved.solver(0, before + left, weights) - before
            is_lost = (np.abs(moves) > STILL_MOVING) & (moves * left > 0)
            if not is_lost.any():
                return replace(self._linearised(kept, solved), separation=found)
            rows, found = rows[~is_lost], [*found, Separation(columns=[], rows=int(is_lost.sum()))]
        return None

    def _linearised(self, sample: Sample, solved: _Solved) -> Linearised:
        step, outcomes = solved.solver.last, solved.outcomes
        left, weights = outcomes.newton_step(step.fitted)
        linearised = solved.solver.linearised(left)
        freedom = len(sample) - linearised.rank or np.nan
        pearson = float(weights @ np.square(left) / freedom)
        variance, deviance = self.variance(pearson), outcomes.deviance(step.fitted)
        misfit = -2 * outcomes.log_likelihood(step.fitted, variance)
        parameters = linearised.rank + (self.dispersion(solved) is not None)
        statistics = {
            "r2": 1 - deviance / (outcomes.null_deviance() or np.nan),
            "aic": misfit + 2 * parameters,
            "bic": misfit + np.log(len(sample)) * parameters,
        }
        return replace(
            linearised,
            sample=sample,
            has_f_test=False,
            deviance=deviance,
            variance=variance,
            statistics=statistics | self.facts(outcomes, pearson, freedom),
        )

    def _separated(self, sample: Sample, candidate: Candidate) -> Separated:
        design, response = sample.design(candidate.recipe), candidate.response
        intercept = has_intercept(design, candidate.params)
        return sample.once(
            ("separated", candidate.recipe, response, intercept),
            lambda: find_separation(sample, design, response, intercept),
        )

    def _solve(self, sample: Sample, candidate: Candidate, tempered: bool) -> _Solved:
        design, outcomes = sample.design(candidate.recipe), self.outcomes(sample, candidate)
        intercept = has_intercept(design, candidate.params)
        return self.iterate(outcomes, Reweighted(sample, design, outcomes, intercept, tempered))


class Logistic(Generalised):
    def mistakes(self, sample: Sample) -> Mistakes:
        if self.setup.response.link is None:
            yield ("type",), "needs a target of two values, such as yes and no."

    def is_tempered(self, sample: Sample, candidate: Candidate) -> bool:
        return True

    def linearise(self, sample: Sample, candidate: Candidate) -> Linearised | None:
        # Many levels of few rows bias its other estimates, so they must be asked for.
        if any(not each.fixed for each in sample.encoder(candidate.recipe).absorbed):
            return None
        plain = super().linearise(sample, candidate)
        return plain and given_the_counts(plain)


class Poisson(Generalised):
    def facts(self, outcomes: Outcomes, pearson: float, freedom: float) -> dict[str, Any]:
        is_clear = special.chdtrc(freedom, pearson * freedom) < OVERDISPERSION_SIGNIFICANCE
        is_overdispersed = bool(is_clear and pearson > OVERDISPERSED)
        return {"overdispersion": pearson, "is_overdispersed": is_overdispersed}


class NegativeBinomial(Generalised):
    """Its errors take the dispersion as known, as R's glm.nb does."""

    settled = 1e-12

    def iterate(self, outcomes: Outcomes, solver: Reweighted) -> _Solved:
        converged = reweight(outcomes, solver, Generalised.settled)
        for _ in range(MAX_DISPERSION_STEPS):
            former, start = outcomes.dispersion, solver.last.fitted
            outcomes = outcomes.with_likeliest_dispersion(start)
            if abs(outcomes.dispersion - former) <= 1e-7 * former:
                return _Solved(solver, outcomes, converged)
            converged = reweight(outcomes, solver, self.settled, start=start)
        return _Solved(solver, outcomes, False)

    def dispersion(self, solved: _Solved) -> float:
        return solved.outcomes.dispersion

    def facts(self, outcomes: Outcomes, pearson: float, freedom: float) -> dict[str, Any]:
        return {"dispersion": outcomes.dispersion}


class Gamma(Generalised):
    settled = 1e-13

    def outcomes(self, sample: Sample, candidate: Candidate) -> Outcomes:
        return replace(super().outcomes(sample, candidate), is_gamma=True)

    def variance(self, pearson: float) -> float:
        return pearson

    def facts(self, outcomes: Outcomes, pearson: float, freedom: float) -> dict[str, Any]:
        return {"dispersion": pearson}
