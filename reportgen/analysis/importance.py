"""How much each column matters to a model. A category or a date counts as one."""

from typing import Literal

import numpy as np

from reportgen.analysis.sampling import spread_out
from reportgen.analysis.variants import predict_variants
from reportgen.core.table import Columns, Floats
from reportgen.features.sample import Sample
from reportgen.models.fit import Fit, WeightedSum
from reportgen.models.tuned import Refits

PERMUTED_ROWS = 3000  # per column: all the held-out rows a few times, or this many once
MAX_REPEATS = 10

Method = Literal["share", "permutation"]


def straight_weights(fit: Fit) -> WeightedSum | None:
    """Where the fit gives each encoded column one weight, and has no other terms."""
    weights = fit.weighted_sum()
    return weights if weights and fit.shape == "linear" else None


def importance_of(refits: Refits, everything: Sample) -> tuple[Method, dict[str, float]]:
    if weights := straight_weights(refits.final):
        return "share", variance_shares(weights, everything)
    held, fit = refits.unseen_by
    return "permutation", permutation_importance(fit, held)


def variance_shares(fit: WeightedSum, sample: Sample) -> dict[str, float]:
    """Each column's share of the prediction's variance: its squared CAR scores, added up.

    The scores are C^½ b, for the terms' correlations C and standardised weights b. Overlapping
    columns split their share; by b alone, two that cancel each other would both look large.
    """
    factor, used = sample.factor(fit.design, fit.response), np.flatnonzero(fit.weights)
    used = used[factor.spread[used] > 0]
    scores = np.zeros(fit.design.width)
    if len(used):
        spread = factor.spread[used]
        _, values, directions = np.linalg.svd(factor.root[:, used] / spread, full_matrices=False)
        along = values * (directions @ (fit.weights[used] * spread))
        scores[used] = np.square(along @ directions)
        scores /= scores.sum() or 1
    return {
        name: float(sum(scores[each.span].sum() / len(each.encoding.sources) for each in blocks))
        for name, blocks in fit.design.encoder.blocks_by_column.items()
    }


def permutation_importance(fit: Fit, held: Sample) -> dict[str, float]:
    """How much the RMSE on held-out rows rises when a column is shuffled."""
    rows = held.ascending()[spread_out(len(held), PERMUTED_ROWS)]
    table: Columns = {name: held.columns[name].take(rows) for name in fit.inputs}
    actual = fit.response.actual(held.columns, rows)
    random = np.random.default_rng(0)
    repeats = int(np.clip(PERMUTED_ROWS // len(rows), 1, MAX_REPEATS))
    orders = [random.permutation(len(rows)) for _ in range(repeats)]

    def rmse(predicted: Floats) -> Floats:
        return np.sqrt(np.square(predicted - actual).mean(axis=-1))

    variants = [(name, column.values[order]) for name, column in table.items() for order in orders]
    shuffled = rmse(predict_variants(fit, table, variants)).reshape(len(table), repeats)
    rises = shuffled.mean(axis=1) - rmse(fit.predict(table, len(rows)))
    return dict(zip(table, np.nan_to_num(rises).tolist(), strict=True))
