"""A quantile model against its own baseline: always guessing the training rows' quantile."""

import numpy as np

from reportgen.core.result import QuantileScores
from reportgen.core.table import Floats
from reportgen.features.sample import Partition, Sample
from reportgen.metrics import average, pinball
from reportgen.models.tuned import Tuned

ON_THE_LINE = 1e-9  # of the outcome


def quantile_scores(model: Tuned, split: Partition) -> QuantileScores | None:
    response = model.candidate.response
    if response.quantile is None:
        return None
    if not model.can_win:
        return QuantileScores(quantile=response.quantile)
    loss = pinball(response.quantile)

    def measure(train: Sample, held: Sample, predicted: Floats) -> list[float]:
        actual, weights = held.actual(response), held.weights(response)
        guess = loss.best_constant(train.actual(response), train.weights(response))
        is_below = actual <= predicted + ON_THE_LINE * np.abs(actual)
        losses = [loss.mean(actual, each, weights) for each in (predicted, guess)]
        return [*losses, float(average(is_below.astype(float), weights))]

    results = zip(split.folds, model.results[model.chosen], strict=True)
    folded = np.mean([measure(f.train, f.held, r.predictions(f.held)) for f, r in results], axis=0)
    unseen = folded
    if split.test:
        unseen = np.array(measure(split.train, split.test, model.predicted[split.test.ascending()]))
    return QuantileScores(
        quantile=response.quantile,
        cv_loss=folded[0],
        cv_baseline_loss=folded[1],
        loss=unseen[0],
        baseline_loss=unseen[1],
        share_below=unseen[2],
    )
