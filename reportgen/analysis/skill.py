"""How far the chosen model is ahead of a constant guess, on all the rows it did not see."""

import numpy as np

from reportgen.analysis.held_out import HeldOut, Predicted
from reportgen.analysis.sandwich import lag_correlation
from reportgen.core.measurements import Skill
from reportgen.core.record import MetricName
from reportgen.core.table import Floats
from reportgen.features.sample import Partition
from reportgen.metrics import METRICS, SQUARED


def measure_skill(model: HeldOut, baseline: HeldOut, split: Partition, metric: MetricName) -> Skill:
    unseen, guessed = model.pooled, baseline.pooled.values
    actual, loss = split.train.target[unseen.rows], METRICS[metric].loss
    rivals = {SQUARED: guessed}
    if loss is not SQUARED:
        # A model chosen for another loss may give up squared error. But any median beats the
        # mean on that loss, so there it must beat the best constant.
        constant = loss.best_constant(split.train.target[split.train.ascending()])
        rivals[loss] = np.full(len(actual), constant)

    def left(part: slice) -> float:
        shares = [
            np.divide(*(each.per_row(actual[part], v[part]).sum() for v in (unseen.values, rival)))
            ** (2 / each.power)
            for each, rival in rivals.items()
        ]
        return float(np.nanmin(shares))

    return Skill(
        left=left(slice(None)),
        left_on_test=left(slice(-len(split.test), None)) if split.test else np.nan,
        independent_rows=len(actual) / _dependence(unseen, actual, guessed, split),
    )


def _dependence(unseen: Predicted, actual: Floats, guessed: Floats, split: Partition) -> float:
    """How many rows it takes to count as one, where neighbours share errors and predictions."""
    labels = split.times if split.times is not None else split.groups
    if labels is None:
        return 1.0
    order = np.argsort(labels[unseen.rows], kind="stable")
    series = (actual - unseen.values, unseen.values - guessed)
    shared = float(
        np.prod([np.clip(np.nan_to_num(lag_correlation(each[order])), 0, 0.999) for each in series])
    )
    if split.times is not None:
        return (1 + shared) / (1 - shared)
    return 1 + (len(labels) / (labels.max() + 1) - 1) * shared
