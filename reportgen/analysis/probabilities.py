"""How far predicted probabilities can be taken at their word."""

import numpy as np
from scipy import special

from reportgen.core.charts import Calibration
from reportgen.core.table import Floats
from reportgen.models.interval import Interval

KNOTS = np.linspace(-9, 9, 37)  # log-odds
NEWTON_STEPS = 12
PRIOR = 0.1  # keeps the fit finite where the outcomes are perfectly split
EVENTS_PER_BAND, MIN_BANDS, MAX_BANDS = 10, 4, 10


def probability_interval(actual: Floats, predicted: Floats, level: float) -> Interval:
    """For how often the event happens among the rows that are given a probability.

    It is the confidence band of a logistic fit of the outcomes to the predicted log-odds, widened
    to hold the prediction itself.
    """
    log_odds = np.clip(special.logit(np.nan_to_num(predicted, nan=0.5)), KNOTS[0], KNOTS[-1])
    design = np.column_stack([np.ones(len(actual)), log_odds])
    as_predicted, line = np.array([0.0, 1.0]), np.zeros(2)
    for _ in range(NEWTON_STEPS):
        chances = special.expit(design @ line)
        information = (design.T * (chances * (1 - chances))) @ design + PRIOR * np.eye(2)
        slope = design.T @ (actual - chances) - PRIOR * (line - as_predicted)
        line = line + np.linalg.solve(information, slope)
    at = np.column_stack([np.ones(len(KNOTS)), KNOTS])
    errors = np.sqrt((at @ np.linalg.inv(information) * at).sum(axis=1))
    margin, knots = special.ndtri((1 + level) / 2) * errors, special.expit(KNOTS)
    return Interval(
        level=level,
        transform=None,
        knots=knots.tolist(),
        below=np.maximum(knots - special.expit(at @ line - margin), 0).tolist(),
        above=np.maximum(special.expit(at @ line + margin) - knots, 0).tolist(),
        lower=0,
        upper=1,
    )


def calibration(actual: Floats, predicted: Floats, confidence: float) -> Calibration:
    """Bands of equal rows would crowd together where the event is rare, so they share the
    outcomes' variance instead. The intervals are Wilson's."""
    order = np.argsort(predicted, kind="stable")
    spread = np.cumsum(np.sqrt(predicted * (1 - predicted))[order] + 1e-9)
    rarer = min(actual.sum(), len(actual) - actual.sum())
    count = int(np.clip(rarer // EVENTS_PER_BAND, MIN_BANDS, MAX_BANDS))
    edges = predicted[order][spread.searchsorted(spread[-1] * np.arange(1, count) / count)]
    bands = np.unique(np.searchsorted(edges, predicted), return_inverse=True)[1]
    rows = np.bincount(bands)
    rates, z = np.bincount(bands, actual) / rows, special.ndtri((1 + confidence) / 2)
    middle = (rates + z**2 / (2 * rows)) / (1 + z**2 / rows)
    margin = z * np.sqrt(rates * (1 - rates) / rows + z**2 / (4 * rows**2)) / (1 + z**2 / rows)
    return Calibration(
        x=(np.bincount(bands, predicted) / rows).tolist(),
        y=rates.tolist(),
        low=(middle - margin).tolist(),
        high=(middle + margin).tolist(),
        rows=rows.tolist(),
    )
