"""Lasso and elastic net, solved on the factor."""

from importlib import import_module

import numpy as np

from reportgen.core.table import Floats
from reportgen.features.sample import Sample
from reportgen.models.active_set import solve_exactly
from reportgen.models.family import Candidate, Family, FitOrError, Params, Standings
from reportgen.models.ridge import ridge_weights
from reportgen.models.standardised import MANY_TERMS, Standardised

DEFAULT_L1_RATIOS = (0.2, 0.5, 0.8)
MOST_TERMS_SOLVED_EXACTLY = 100
FIRST_PENALTY = 0.009  # for a standardised target
ALIKE = 1.001  # the ratio of two penalties that differ by rounding


class Lasso(Family):
    default_l1_ratio = 1.0
    target_spread = 1.0  # that the default grid was built for

    def standard_penalties(self, sample: Sample) -> list[float]:
        """L1 penalties for a standardised target, where 1 is enough to zero every term."""
        self.target_spread = float(np.sqrt(sample.variance(self.setup.response))) or 1.0
        weakest = -2.5 if sample.design(self.setup.recipe).width >= len(sample) else -4
        return np.logspace(weakest, 0, int(-4 * weakest) + 1).tolist()

    def default_grid(self, sample: Sample) -> list[Params]:
        if self.is_given("alpha"):
            return [{}]
        penalties = self.standard_penalties(sample)
        return [{"alpha": penalty * self.target_spread} for penalty in penalties]

    def candidates(self, sample: Sample) -> list[Candidate]:
        """Among many terms the weak penalties take nearly all the time, so they must wait."""
        grid, terms = super().candidates(sample), sample.design(self.setup.recipe).width
        if not self._is_exact(terms):
            import_module("reportgen.models.coordinates")  # before the threads all want it
        if self.is_given("alpha") or terms <= MANY_TERMS:
            return grid
        least = FIRST_PENALTY * self.target_spread
        return [each for each in grid if self._l1(each) >= least] or grid

    def follow_up(self, sample: Sample, standings: Standings) -> list[Candidate]:
        """The next weaker penalty, for as long as the weakest is the best."""
        own = standings[self.setup.name]
        weakest = min(map(self._l1, own.candidates))
        if self.is_given("alpha") or self._l1(own.best) > weakest * ALIKE:
            return []
        weaker = [each for each in super().candidates(sample) if self._l1(each) * ALIKE < weakest]
        strongest = max(map(self._l1, weaker), default=0)
        return [each for each in weaker if self._l1(each) * ALIKE >= strongest]

    def _l1(self, candidate: Candidate) -> float:
        params = candidate.params
        return float(params["alpha"] * params.get("l1_ratio", self.default_l1_ratio))

    def fit_batch(self, sample: Sample, candidates: list[Candidate]) -> list[FitOrError]:
        fits: dict[int, FitOrError] = {}
        warm_starts: dict[str, Floats] = {}
        for at in sorted(range(len(candidates)), key=lambda at: -candidates[at].params["alpha"]):
            params = candidates[at].params
            problem = Standardised.of(sample, candidates[at])
            path = repr(self.other_params(params, "alpha"))
            start = warm_starts.get(path, np.zeros(len(problem.scale)))
            warm_starts[path], converged = self._solve(problem, params, start)
            fits[at] = problem.fit(warm_starts[path], converged=converged)
        return [fits[at] for at in range(len(candidates))]

    def _solve(self, problem: Standardised, params: Params, start: Floats) -> tuple[Floats, bool]:
        alpha, ratio = params["alpha"], params.get("l1_ratio", self.default_l1_ratio)
        x, y = problem.x, problem.y
        if not x.any() or not y.any():
            return np.zeros(len(problem.scale)), True
        if alpha * ratio == 0 and not params.get("positive"):
            return ridge_weights(problem, alpha), True
        if self._is_exact(x.shape[1]):
            products = problem.products + alpha * (1 - ratio) * np.eye(x.shape[1])
            positive = params.get("positive", False)
            return solve_exactly(products, y @ x, alpha * ratio, start, positive)
        from reportgen.models.coordinates import descend

        return descend(problem, start, params | {"l1_ratio": ratio})

    def _is_exact(self, terms: int) -> bool:
        asks_for_descent = self.is_given("tol") or self.is_given("max_iter")
        return terms <= MOST_TERMS_SOLVED_EXACTLY and not asks_for_descent


class ElasticNet(Lasso):
    default_l1_ratio = 0.5

    def default_grid(self, sample: Sample) -> list[Params]:
        if self.is_given("alpha"):
            return [{}]
        penalties = self.standard_penalties(sample)
        if self.is_given("l1_ratio"):
            # The L1 part has the target's unit and the L2 part none, so cover both scales.
            low, high = sorted((1.0, self.target_spread))
            alphas = np.geomspace(penalties[0] * low, 10 * high, 2 * len(penalties))
            return [{"alpha": alpha} for alpha in alphas.tolist()]
        parts = [
            (penalty * self.target_spread, penalty * (1 - ratio) / ratio)
            for penalty in penalties
            for ratio in DEFAULT_L1_RATIOS
        ]
        return [{"alpha": l1 + l2, "l1_ratio": l1 / (l1 + l2)} for l1, l2 in parts]

    def other_params(self, params: Params, tuned: str) -> Params:
        others = super().other_params(params, tuned)
        if tuned == "alpha" and not self.is_given("alpha") and not self.is_given("l1_ratio"):
            l1 = params["l1_ratio"] / self.target_spread
            others["l1_ratio"] = round(l1 / (l1 + 1 - params["l1_ratio"]), 1)
        return others
