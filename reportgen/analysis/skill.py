"""How far the chosen model is ahead of a constant guess, on all the rows it did not see."""

import numpy as np

from reportgen.analysis.covariance import lag_correlation
from reportgen.analysis.held_out import HeldOut, Predicted
from reportgen.core.measurements import Skill
from reportgen.core.record import MetricName
from reportgen.core.table import Floats
from reportgen.features.sample import Partition
from reportgen.metrics import METRICS, SQUARED
from reportgen.models.retest import Retest


def measure_skill(
    model: HeldOut,
    baseline: HeldOut,
    y: Floats,
    split: Partition,
    metric: MetricName,
    repeated: Retest | None,
) -> Skill:
    unseen, guessed = model.pooled, baseline.pooled.values
    actual, loss = y[unseen.rows], METRICS[metric].loss
    rivals = {SQUARED: guessed}
    if loss is not SQUARED:
        # A model chosen for another loss may give up squared error. But any median beats the
        # mean on that loss, so there it must beat the best constant.
        constant = loss.best_constant(y[split.train.ascending()])
        rivals[loss] = np.full(len(actual), constant)

    def left(part: slice) -> float:
        shares = []
        for each, rival in rivals.items():
            own = each.per_row(actual[part], unseen.values[part]).sum()
            other = each.per_row(actual[part], rival[part]).sum()
            shares.append(np.divide(own, other) ** (2 / each.power))
        return float(np.nanmin(shares))

    on_all, on_test, shortfall = left(slice(None)), np.nan, np.nan
    if repeated and loss is SQUARED:
        means = [np.full(len(f.held), y[f.train.ascending()].mean()) for f in repeated.folds]
        errors = np.array([repeated.values, np.concatenate(means)]) - y[repeated.rows]
        on_all = float(np.divide(*np.square(errors).sum(axis=1)))
    if split.test and not repeated:
        test = slice(-len(split.test), None)
        gaps = np.square(unseen.values - actual)[test] - np.square(guessed - actual)[test]
        on_test, shortfall = left(test), gaps.mean() / gaps.std() * np.sqrt(len(gaps) - 1)
    return Skill(
        left=on_all,
        left_on_test=on_test,
        shortfall_on_test=shortfall,
        independent_rows=len(actual) / _dependence(unseen, actual, guessed, split),
    )


def _dependence(unseen: Predicted, actual: Floats, guessed: Floats, split: Partition) -> float:
    """How many rows it takes to count as one, where neighbours share errors and predictions."""
    labels = split.times if split.times is not None else split.groups
    if labels is None:
        return 1.0
    order = np.argsort(labels[unseen.rows], kind="stable")

    def persistence(series: Floats) -> float:
        return float(np.clip(np.nan_to_num(lag_correlation(series[order])), 0, 0.999))

    shared = persistence(actual - unseen.values) * persistence(unseen.values - guessed)
    if split.times is not None:
        return (1 + shared) / (1 - shared)
    return 1 + (len(labels) / (labels.max() + 1) - 1) * shared
