"""Fitting log-odds by iteratively reweighted least squares, with any solver of a step."""

from collections.abc import Callable

import numpy as np

from reportgen.core.table import Floats
from reportgen.features.response import Response
from reportgen.metrics import LOG_LOSS

MAX_STEPS = 30
MAX_HALVINGS = 10
SEPARATED = 1e-6  # a mean log loss that only a perfect split of the rows reaches
SETBACK = 1.05  # a penalty that changes may raise the loss a little; more is an overshoot

# From the step's number, its target η + (y − p) / w and its weights w = p (1 − p), to a new η.
Solver = Callable[[int, Floats, Floats], Floats]


def reweight(
    response: Response,
    y: Floats,
    solver: Solver,
    tolerance: float,
    least_steps: int = 1,
    start: Floats | None = None,
) -> bool:
    """Whether the mean log loss settled, to within this share of itself."""

    def loss_of(log_odds: Floats) -> float:
        return float(LOG_LOSS.per_row(y, response.restore(log_odds)).mean())

    # From the overall rate, the first step would overshoot wherever the event is rare.
    log_odds = np.log(3) * (2 * y - 1) if start is None else start
    loss = np.inf
    for step in range(MAX_STEPS):
        left, weights = response.newton_step(y, log_odds)
        proposed = solver(step, log_odds + left, weights)
        new_loss = loss_of(proposed)
        if new_loss < SEPARATED:
            return False
        if step + 1 >= least_steps and abs(loss - new_loss) < tolerance * new_loss:
            return True
        for _ in range(MAX_HALVINGS):
            if new_loss < SETBACK * loss:
                break
            proposed = (proposed + log_odds) / 2
            new_loss = loss_of(proposed)
        log_odds, loss = proposed, new_loss
    return False
