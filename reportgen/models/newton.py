"""Fitting through a link by iteratively reweighted least squares, with any solver of a step."""

from collections.abc import Callable

import numpy as np

from reportgen.core.table import Floats
from reportgen.features.outcomes import Outcomes

MAX_STEPS = {"logit": 30, "log": 100}
MAX_HALVINGS = 10
SEPARATED = 1e-6  # a mean log loss that only a perfect split of the rows reaches
EXACT = 1e-14
SETBACK = 1.05  # a penalty that changes may raise the loss a little; more is an overshoot

# From the step's number, its target η + (y − μ) dη/dμ and its weights, to a new η.
Solver = Callable[[int, Floats, Floats], Floats]


def reweight(
    outcomes: Outcomes,
    solver: Solver,
    tolerance: float,
    least_steps: int = 1,
    start: Floats | None = None,
) -> bool:
    """Whether the mean loss settled, to within this share of itself."""

    def loss_of(fitted: Floats) -> float:
        return outcomes.deviance(fitted) / 2 / len(fitted)

    link = outcomes.response.link or "log"
    fitted, loss = outcomes.first_guess() if start is None else start, np.inf
    for step in range(MAX_STEPS[link]):
        left, weights = outcomes.newton_step(fitted)
        proposed = solver(step, fitted + left, weights)
        new_loss = loss_of(proposed)
        if link == "logit" and new_loss < SEPARATED:
            return False
        if step + 1 >= least_steps and abs(loss - new_loss) < tolerance * new_loss + EXACT:
            return True
        for _ in range(MAX_HALVINGS):
            if new_loss < SETBACK * loss:
                break
            proposed = (proposed + fitted) / 2
            new_loss = loss_of(proposed)
        fitted, loss = proposed, new_loss
    return False
