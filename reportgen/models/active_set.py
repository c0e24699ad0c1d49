"""The exact lasso solution for a few terms, by a search over their signs (Lee and others, 2007)."""

import numpy as np

from reportgen.core.table import Floats

JITTER = 1e-13  # so that a term which others add up to takes the place of one of them
STEPS_PER_TERM = 50


def solve_exactly(
    products: Floats, with_target: Floats, l1: float, start: Floats, positive: bool
) -> tuple[Floats, bool]:
    """Minimises ½ wᵀGw − bᵀw + l1 |w|: the weights, and whether it got there.

    With the signs s known, G w = b − l1 s. A term leaves when it reaches zero on the way to that
    solution, and one joins when its pull |b − Gw| exceeds l1.
    """
    matrix = products + JITTER * np.diag(np.diag(products))
    weights, signs = start.copy(), np.sign(start)
    rounding = 1e-10 * np.abs(with_target).max()
    for _ in range(STEPS_PER_TERM * len(weights)):
        active = np.flatnonzero(signs)
        now, right = weights[active], with_target[active] - l1 * signs[active]
        goal = np.linalg.solve(matrix[active][:, active], right)
        if len(crossing := np.flatnonzero(goal * signs[active] < 0)):
            shares = now[crossing] / (now[crossing] - goal[crossing])
            weights[active] = now + shares.min() * (goal - now)
            leaving = active[crossing[shares.argmin()]]
            weights[leaving] = signs[leaving] = 0
            continue
        weights[active] = goal
        pull = with_target - matrix @ weights
        excess = (pull if positive else np.abs(pull)) - l1
        excess[active] = 0
        if excess.max() <= rounding:
            return weights, True
        joining = np.argmax(excess > excess.max() - rounding / 2)  # of two copies, the first
        signs[joining] = np.sign(pull[joining])
    return weights, False
