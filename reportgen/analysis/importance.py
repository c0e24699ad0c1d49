"""How much each column matters to a model. A category or a date counts as one."""

from collections.abc import Callable

import numpy as np

from reportgen.analysis.sampling import spread_out
from reportgen.core.parallel import BLOCK_CELLS, parallel_map
from reportgen.core.table import Floats, Rows
from reportgen.features.sample import Partition, Sample
from reportgen.models.fit import Fit, LinearFit
from reportgen.models.tuned import Tuned

PERMUTED_ROWS = 3000  # per column: all the held-out rows a few times, or this many once
MAX_REPEATS = 10


def is_additive(fit: Fit) -> bool:
    """Whether the fit is a weighted sum of the encoded columns."""
    return isinstance(fit, LinearFit) and len(fit.weights) <= fit.design.encoder.width


def importance_of(winner: Tuned, fit: Fit, final: Fit, split: Partition) -> dict[str, float]:
    """`fit` is on the training rows, and `final` on all of them."""
    if isinstance(final, LinearFit) and is_additive(final):
        return variance_shares(final, split.everything)
    held = split.test or split.folds[-1].held
    if not split.test:  # the training fit has seen every row
        (refit,) = winner.family.fit(split.folds[-1].train, [winner.params])
        fit = refit if isinstance(refit, Fit) else fit
    return permutation_importance(fit, held, held.ascending()[spread_out(len(held), PERMUTED_ROWS)])


def variance_shares(fit: LinearFit, sample: Sample) -> dict[str, float]:
    """Each column's share of the prediction's variance: its squared CAR scores, added up.

    Overlapping columns split their share. By standardised coefficients, two that cancel each
    other would both look large.
    """
    summary, used = sample.summary(fit.design, fit.transform), np.flatnonzero(fit.weights)
    scores = np.zeros(fit.design.width)
    if len(used := used[summary.spread[used] > 0]):
        spread = summary.spread[used]
        _, values, directions = np.linalg.svd(summary.root[:, used] / spread, full_matrices=False)
        scores[used] = np.square(values * (directions @ (fit.weights[used] * spread)) @ directions)
        scores /= scores.sum() or 1
    return {name: float(scores[span].sum()) for name, span in fit.design.encoder.spans.items()}


def permutation_importance(fit: Fit, held: Sample, rows: Rows) -> dict[str, float]:
    """How much the RMSE on these held-out rows rises when a column is shuffled."""
    encoded, actual = fit.design.encoder.encode(held.columns, rows), held.target[rows]
    random = np.random.default_rng(0)
    repeats = int(np.clip(PERMUTED_ROWS // len(rows), 1, MAX_REPEATS))
    orders = [random.permutation(len(rows)) for _ in range(repeats)]
    spans = list(fit.design.encoder.spans.values())

    def shuffle(variant: int, matrix: Floats) -> None:
        span = spans[variant // repeats]
        matrix[:, span] = encoded[orders[variant % repeats], span]

    def rmse(predicted: Floats) -> Floats:
        return np.sqrt(np.square(predicted - actual).mean(axis=-1))

    shuffled = rmse(predict_variants(fit, encoded, len(spans) * repeats, shuffle))
    rises = shuffled.reshape(len(spans), repeats).mean(axis=1) - rmse(fit.predict_encoded(encoded))
    return dict(zip(fit.design.encoder.spans, np.nan_to_num(rises).tolist(), strict=True))


def predict_variants(
    fit: Fit, encoded: Floats, count: int, alter: Callable[[int, Floats], None]
) -> Floats:
    """Variants × rows. They are stacked, since each call to an ensemble has a fixed cost."""
    stacked = max(1, min(BLOCK_CELLS // (len(encoded) * max(fit.design.width, 1)), -(-count // 2)))

    def predict(first: int) -> Floats:
        variants = range(first, min(first + stacked, count))
        matrix = np.tile(encoded, (len(variants), 1))
        for variant, block in zip(variants, np.split(matrix, len(variants)), strict=True):
            alter(variant, block)
        return fit.predict_encoded(matrix).reshape(len(variants), -1)

    return np.concatenate(parallel_map(predict, range(0, count, stacked)))
