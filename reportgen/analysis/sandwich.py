"""One pass over the rows for residuals, leverage and robust errors: HC3, HAC or clustered."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analysis.linearised import Linearised
from reportgen.core.parallel import over_blocks
from reportgen.core.table import Floats, Rows
from reportgen.features.sample import Partition, Sample

FULL_LEVERAGE = 1 - 1e-8


@dataclass(frozen=True)
class Sandwich:
    rows: Rows  # in time order under a time split, else in table order
    residuals: Floats
    leverage: Floats
    meat: Floats  # the covariance of Q.T @ noise
    kind: Literal["HC3", "HAC", "cluster"]
    degrees_of_freedom: float
    lags: int | None = None


def sandwich(fit: Linearised, sample: Sample, split: Partition) -> Sandwich:
    rows, width = sample.ascending(), fit.lift.shape[1]
    count, spare = len(rows), len(rows) - width
    labels = split.times if split.times is not None else split.groups
    order = np.arange(count) if labels is None else np.argsort(labels[rows], kind="stable")
    whole_table = count == len(sample.target) and bool((np.diff(order) > 0).all())
    ordered = rows[order]
    residuals, leverage = np.empty(count), np.empty(count)

    def measure(part: slice) -> Floats:
        basis, residuals[part] = fit.basis_and_residuals(part if whole_table else ordered[part])
        leverage[part] = np.einsum("ij,ij->i", basis, basis)
        return basis

    if labels is None:

        def hc3(part: slice) -> Floats:
            basis = measure(part)
            alone = basis[leverage[part] > FULL_LEVERAGE]
            weights = residuals[part] / (1 - leverage[part])
            basis *= np.where(leverage[part] > FULL_LEVERAGE, 0, weights)[:, None]
            return np.array([basis.T @ basis, alone.T @ alone])

        meat, alone = over_blocks(count, width, hc3)
        # A row that alone fixes a term has no residual to go by; it gets the average variance.
        meat += alone * (residuals @ residuals / (spare or np.nan))
        return Sandwich(rows, residuals, leverage, meat, "HC3", spare)

    units = np.cumsum(np.append(0, labels[ordered][1:] != labels[ordered][:-1]))
    totals = np.zeros((units[-1] + 1, width))

    def add_up(part: slice) -> list[tuple[int, Floats]]:
        scores = measure(part) * residuals[part, None]
        starts = np.flatnonzero(np.diff(units[part], prepend=-1))
        sums = scores if len(starts) == len(scores) else np.add.reduceat(scores, starts)
        totals[units[part][0] + 1 : units[part][-1] + 1] = sums[1:]
        return [(units[part][0], sums[0].copy())]  # this unit may have begun in another block

    for unit, first_sum in over_blocks(count, width, add_up):
        totals[unit] += first_sum
    if split.times is None:
        correction = len(totals) / (len(totals) - 1 or np.nan) * (count - 1) / (spare or np.nan)
        back = np.argsort(order)
        meat = totals.T @ totals * correction
        return Sandwich(rows, residuals[back], leverage[back], meat, "cluster", len(totals) - 1)
    lags = _bandwidth(np.bincount(units, residuals).astype(float))
    meat = _bartlett(totals, lags) * count / (spare or np.nan)
    freedom = min(spare, 1.5 * len(totals) / (lags + 1))  # few independent stretches, wide tails
    return Sandwich(ordered, residuals, leverage, meat, "HAC", freedom, lags)


def lag_correlation(series: Floats) -> float:
    centred = series - series.mean()
    return float(centred[1:] @ centred[:-1] / (centred @ centred or np.nan))


def _bandwidth(series: Floats) -> int:
    """Andrews' rule for an AR(1) series, and no fewer lags than Newey and West's."""
    count, rho = len(series), np.clip(np.nan_to_num(lag_correlation(series)), 0, 0.97)
    andrews = 1.1447 * (4 * rho**2 / (1 - rho**2) ** 2 * count) ** (1 / 3)
    return int(min(max(andrews, 4 * (count / 100) ** (2 / 9)), count // 3))


def _bartlett(scores: Floats, lags: int) -> Floats:
    """Newey-West, as the cross-products of moving sums: its cost does not grow with the lags."""
    running, count = np.cumsum(scores, axis=0, out=scores), len(scores)

    def products(part: slice) -> Floats:
        ends = np.arange(part.start, part.stop)
        windows = running[np.minimum(ends, count - 1)]
        windows[np.count_nonzero(ends <= lags) :] -= running[ends[ends > lags] - lags - 1]
        return windows.T @ windows

    return over_blocks(count + lags, scores.shape[1], products) / (lags + 1)
