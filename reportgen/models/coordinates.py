"""scikit-learn's coordinate descent, for a lasso or an elastic net of many terms."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.linear_model import enet_path

from reportgen.core.table import Floats
from reportgen.models.family import Params
from reportgen.models.standardised import MANY_TERMS, Standardised

SKLEARN_TOLERANCE = 1e-4
TIGHT_TOLERANCE = 1e-10
MAX_TERMS_FOR_TIGHT_TOLERANCE = 100
MAX_ITERATIONS = 5000
FEWEST_JOINING = 50


def descend(problem: Standardised, start: Floats, params: Params) -> tuple[Floats, bool]:
    """At one penalty: the weights, and whether they converged."""
    x, y = problem.x, problem.y
    if x.shape[1] <= min(len(x), MANY_TERMS):
        return _descend(x, y, problem.products, start, params)
    return _descend_on_few_terms(x, y, start, params)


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
        # Among correlated terms most that pull at first will not, once the strongest have moved.
        working[hardest_first[: max(np.count_nonzero(weights), FEWEST_JOINING)]] = True
        subset = np.asfortranarray(x[:, working])
        products = subset.T @ subset if working.sum() < 4 * len(x) else False
        weights[working], converged = _descend(subset, y, products, weights[working], params)
        is_solved = True


def _descend(
    x: Floats, y: Floats, products: Any, start: Floats, params: Params
) -> tuple[Floats, bool]:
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
