"""How much each column matters to a model. A category or a date counts as one."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analysis.sampling import spread_out
from reportgen.analysis.variants import predict_variants
from reportgen.core.table import Columns
from reportgen.features.sample import Sample
from reportgen.models.fit import Fit, WeightedSum
from reportgen.models.tuned import Refits

PERMUTED_ROWS = 2000  # per column: all the held-out rows a few times, or this many once
SCREENING_ROWS, COLUMNS_MEASURED_WELL = 300, 12
MAX_REPEATS = 10
CLEAR_ERRORS = 2
MIN_RISE = 0.002  # of the RMSE


@dataclass(frozen=True)
class Importance:
    method: Literal["share", "permutation"]
    by_column: dict[str, float]
    clear: set[str]  # the columns that were shown to matter


def straight_weights(fit: Fit) -> WeightedSum | None:
    """Where the fit gives each encoded column one weight, and has no other terms."""
    weights = fit.weighted_sum()
    return weights if weights and fit.shape == "linear" else None


def importance_of(refits: Refits, everything: Sample) -> Importance:
    weights = straight_weights(refits.final)
    if weights and not weights.design.encoder.absorbed:
        shares = variance_shares(weights, everything)
        return Importance("share", shares, {name for name, share in shares.items() if share > 0})
    held, fit = refits.unseen_by
    return permutation_importance(fit, held)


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


def permutation_importance(fit: Fit, held: Sample) -> Importance:
    """How much the RMSE on held-out rows rises when a column is shuffled.

    Of many columns, only those that matter most on a few rows are measured on more.
    """
    leading = fit.inputs
    rough: dict[str, float] = {}
    if len(leading) > COLUMNS_MEASURED_WELL:
        rough, _ = _shuffle(fit, held, leading, SCREENING_ROWS)
        leading = sorted(rough, key=lambda name: -rough[name])[:COLUMNS_MEASURED_WELL]
    rises, clear = _shuffle(fit, held, leading, PERMUTED_ROWS)
    return Importance("permutation", rough | rises, clear)


def _shuffle(
    fit: Fit, held: Sample, names: list[str], budget: int
) -> tuple[dict[str, float], set[str]]:
    """Each column's rise in RMSE, and the columns whose rise is beyond noise."""
    rows = held.ascending()[spread_out(len(held), budget)]
    table: Columns = {name: held.columns[name].take(rows) for name in fit.needs}
    actual = fit.response.actual(held.columns, rows)
    random = np.random.default_rng(0)
    repeats = int(np.clip(budget // len(rows), 1, MAX_REPEATS))
    orders = [random.permutation(len(rows)) for _ in range(repeats)]
    variants = [(name, table[name].values[order]) for name in names for order in orders]
    shuffled = np.square(predict_variants(fit, table, variants) - actual)
    shuffled = shuffled.reshape(len(names), repeats, len(rows))
    squares = np.square(fit.predict(table, len(rows)) - actual)
    rmse = np.sqrt(squares.mean())
    rises = np.nan_to_num(np.sqrt(shuffled.mean(axis=2)).mean(axis=1) - rmse)
    by_row = shuffled.mean(axis=1) - squares
    is_beyond_noise = by_row.mean(axis=1) > CLEAR_ERRORS * by_row.std(axis=1) / np.sqrt(len(rows))
    is_clear = is_beyond_noise & (rises > MIN_RISE * rmse)
    clear = {name for name, is_so in zip(names, is_clear, strict=True) if is_so}
    return dict(zip(names, rises.tolist(), strict=True)), clear
