"""Scores of many fits on one sample."""

from collections.abc import Callable, Sequence

import numpy as np

from reportgen.core.parallel import over_blocks
from reportgen.core.record import MetricName
from reportgen.core.table import Floats
from reportgen.features.sample import Sample
from reportgen.metrics import METRICS, SQUARED
from reportgen.models.fit import Fit, LinearFit, block_width, predict_block


def needs_rows(fit: Fit, metric: MetricName) -> bool:
    """False where the sample's summary is enough."""
    return not (
        isinstance(fit, LinearFit) and not fit.transform and METRICS[metric].loss is SQUARED
    )


def score_fits(fits: Sequence[Fit], sample: Sample, name: MetricName) -> tuple[Floats, Floats]:
    """Each fit's score and mean squared error. The fits come from one batch."""
    if not needs_rows(fits[0], name):
        linear = [fit for fit in fits if isinstance(fit, LinearFit)]
        summary = sample.summary(fits[0].design, None)
        mse = summary.mean_squared_errors(*LinearFit.stack(linear))
        return METRICS[name].finish(mse, summary.spread[-1] ** 2), mse
    rows = sample.ascending()
    return _score_blocks(
        lambda part: predict_block(fits, sample.columns, rows[part]),
        block_width(fits),
        sample,
        name,
    )


def score_predictions(predicted: Floats, sample: Sample, name: MetricName) -> tuple[Floats, Floats]:
    """The same, from fits × rows predictions of the sample's rows in ascending order."""
    return _score_blocks(lambda part: predicted[:, part], len(predicted), sample, name)


def _score_blocks(
    predict: Callable[[slice], Floats], width: int, sample: Sample, name: MetricName
) -> tuple[Floats, Floats]:
    metric, y = METRICS[name], sample.target[sample.ascending()]

    def totals(part: slice) -> Floats:
        predicted = predict(part)
        return np.array(
            [loss.per_row(y[part], predicted).sum(axis=1) for loss in (metric.loss, SQUARED)]
        )

    loss, squared = over_blocks(len(y), width, totals)
    mean_loss = loss / np.count_nonzero(metric.loss.counts(y))
    return metric.finish(mean_loss, sample.variance()), squared / len(y)
