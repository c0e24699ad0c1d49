"""Lasso and elastic net, by scikit-learn's coordinate descent on the factor."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.linear_model import enet_path

from reportgen.core.table import Floats
from reportgen.features.sample import Sample
from reportgen.models.family import Candidate, Family, FitOrError, Params, Standings
from reportgen.models.ridge import ridge_weights
from reportgen.models.standardised import MANY_TERMS, Standardised

DEFAULT_L1_RATIOS = (0.2, 0.5, 0.8)
SKLEARN_TOLERANCE = 1e-4
TIGHT_TOLERANCE = 1e-10
MAX_TERMS_FOR_TIGHT_TOLERANCE = 100
MAX_ITERATIONS = 5000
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
        grid = super().candidates(sample)
        if self.is_given("alpha") or sample.design(self.setup.recipe).width <= MANY_TERMS:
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
        settings = params | {"l1_ratio": ratio}
        if x.shape[1] <= min(len(x), MANY_TERMS):
            return _descend(x, y, problem.products, start, settings)
        return _descend_on_few_terms(x, y, start, settings)


def _descend_on_few_terms(
    x: Floats, y: Floats, start: Floats, params: Params
) -> tuple[Floats, bool]:
    """Among many terms most stay zero. A term moves only where |xⱼᵀ(y − xw)| > αρ, so
    this solves for those, and widens their set until no other term pulls that hard."""
    weights, converged, working = start.copy(), True, start != 0
    is_solved = not working.any()
    while True:
        pull = (y - x @ weights) @ x
        if not params.get("positive"):
            pull = np.abs(pull)
        pull[working] = 0
        joining = np.flatnonzero(pull > params["alpha"] * params["l1_ratio"])
        if is_solved and not len(joining):
            return weights, converged
        hardest_first = joining[np.argsort(-pull[joining])]
        working[hardest_first[: len(x) // 2 + 1]] = True
        subset = np.asfortranarray(x[:, working])
        products = subset.T @ subset if working.sum() < 4 * len(x) else False
        weights[working], converged = _descend(subset, y, products, weights[working], params)
        is_solved = True


def _descend(
    x: Floats, y: Floats, products: Any, start: Floats, params: Params
) -> tuple[Floats, bool]:
    """scikit-learn's coordinate descent at one penalty: the weights, and whether it converged."""
    narrow = x.shape[1] <= MAX_TERMS_FOR_TIGHT_TOLERANCE
    tolerance = params.get("tol", TIGHT_TOLERANCE if narrow else SKLEARN_TOLERANCE)
    with config_context(skip_parameter_validation=True, assume_finite=True):
        # enet_path divides the squared error by its input's rows; ours is divided already.
        _, weights, gaps = enet_path(
            x,
            y,
            l1_ratio=params["l1_ratio"],
            alphas=np.array([params["alpha"] / len(x)]),
            precompute=products,
            Xy=None if products is False else y @ x,
            coef_init=start.copy(),
            positive=params.get("positive", False),
            check_input=False,
            random_state=0,  # unused, but None would draw from the caller's global generator
            tol=tolerance,
            max_iter=params.get("max_iter", MAX_ITERATIONS),
        )
    allowed = max(tolerance, SKLEARN_TOLERANCE) * (y @ y)
    return weights[:, 0], bool(gaps[0] * len(x) <= allowed * 1.001)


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
