"""Scores of many fits on one sample."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.core.parallel import over_blocks
from reportgen.core.record import MetricName
from reportgen.core.table import Floats
from reportgen.features.response import Response
from reportgen.features.sample import Sample
from reportgen.metrics import METRICS, SQUARED, loss_of, total, variance_of
from reportgen.models.fit import Fit, block_width, predict_block

TRAINING_SCORE_ROWS = 1000  # the training error in a fold is only drawn, never compared


class Scored(NamedTuple):
    """One number per fit."""

    scores: Floats
    mean_squared_errors: Floats


def score_fits(fits: Sequence[Fit], sample: Sample, name: MetricName) -> Scored:
    """The fits come from one batch."""
    return _score_from_factor(fits, sample, name) or _score_rows(fits, sample, name)


def training_scores(fits: Sequence[Fit], train: Sample, name: MetricName) -> Floats:
    scored = _score_from_factor(fits, train, name)
    return (scored or _score_rows(fits, train.thinned(TRAINING_SCORE_ROWS), name)).scores


def score_predictions(
    predicted: Floats, sample: Sample, response: Response, name: MetricName
) -> Scored:
    """From fits × rows predictions of the sample's rows in ascending order."""
    return _score_blocks(lambda part: predicted[:, part], len(predicted), sample, response, name)


def _score_from_factor(fits: Sequence[Fit], sample: Sample, name: MetricName) -> Scored | None:
    if METRICS[name].loss is not SQUARED:
        return None
    errors = fits[0].errors_from_factor(fits, sample)
    if errors is None:
        return None
    return Scored(METRICS[name].finish(errors, _variance(sample, fits[0].response, name)), errors)


def _score_rows(fits: Sequence[Fit], sample: Sample, name: MetricName) -> Scored:
    rows = sample.ascending()

    def predict(part: slice) -> Floats:
        return predict_block(fits, sample.columns, rows[part])

    return _score_blocks(predict, block_width(fits), sample, fits[0].response, name)


def _score_blocks(
    predict: Callable[[slice], Floats],
    width: int,
    sample: Sample,
    response: Response,
    name: MetricName,
) -> Scored:
    y, weights = sample.actual(response), sample.weights(response)
    own = loss_of(name, response.quantile)

    def totals(part: slice) -> Floats:
        predicted, counted = predict(part), None if weights is None else weights[part]
        return np.array(
            [total(loss.per_row(y[part], predicted), counted) for loss in (own, SQUARED)]
        )

    loss, squared = over_blocks(len(y), width, totals)
    mean_loss = loss / total(own.counts(y), weights)
    scores = METRICS[name].finish(mean_loss, _variance(sample, response, name))
    return Scored(scores, squared / total(SQUARED.counts(y), weights))


def _variance(sample: Sample, response: Response, name: MetricName) -> float:
    """It takes a pass over the rows, and only R² needs it."""
    if name != "r2":
        return np.nan
    return sample.once(
        ("variance of actual", response.plain),
        lambda: variance_of(sample.actual(response), sample.weights(response)),
    )
