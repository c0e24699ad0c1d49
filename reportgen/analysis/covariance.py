"""How a table's rows depend on each other, and the robust errors that follow from it."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.inference import CovarianceKind
from reportgen.core.parallel import over_blocks
from reportgen.core.table import Arrangement, Floats, Rows
from reportgen.features.sample import Partition, Sample
from reportgen.models.linearised import Linearised

FULL_LEVERAGE = 1 - 1e-8
MIN_SERIES_TO_CLUSTER = 10  # fewer are better judged along their time


@dataclass(frozen=True)
class Sandwich:
    """One pass over the rows. The estimates' robust covariance is L · meat · Lᵀ."""

    rows: Rows  # in time order for HAC, else in table order
    residuals: Floats
    leverage: Floats
    meat: Floats  # the covariance of Qᵀε, width × width
    degrees_of_freedom: float
    lags: int | None = None
    units: int = 0  # how many groups or timestamps


@dataclass(frozen=True)
class Covariance:
    """Chosen once for a table, and shared by all its models."""

    kind: CovarianceKind
    labels: Floats | Rows | None = None  # per table row: its time or its group
    key: str | None = None  # the column that names the groups

    @classmethod
    def of(cls, split: Partition, rows: Arrangement) -> "Covariance":
        has_many = rows.group_count >= MIN_SERIES_TO_CLUSTER
        # A few blocks that each have an effect in the model leave no shared error to speak of.
        is_needed = split.times is None and (rows.nested or not rows.are_blocks)
        if rows.group_count > 1 and (has_many or is_needed):
            return cls("cluster", rows.group_codes, rows.groups)
        if split.times is not None:
            return cls("HAC", split.times)
        if split.summary.repeats_many:
            return cls("cluster", split.groups)
        return cls("HC3")

    def sandwich(self, fit: Linearised, sample: Sample) -> Sandwich:
        rows = sample.ascending()
        if self.labels is None:
            return _hc3(_Pass(fit, rows, sample.table_rows))
        order = np.argsort(self.labels[rows], kind="stable")
        labels = self.labels[rows[order]]
        units = np.cumsum(np.append(0, labels[1:] != labels[:-1]))
        over = _Pass(fit, rows[order], sample.table_rows)
        if self.kind == "HAC":
            return _hac(over, units)
        # The groups' own effects cost nothing, since each lies within one total (as in fixest).
        own = sum(term.column == self.key and term.kind == "level" for term in fit.terms)
        over.spare_rows += own + max(fit.absorbed.get(str(self.key), 0) - 1, 0)
        return _clustered(over, units, order)


class _Pass:
    """Gives the basis Q a block of rows at a time, and keeps their residuals and leverage."""

    def __init__(self, fit: Linearised, rows: Rows, table_rows: int) -> None:
        self.fit, self.rows = fit, rows
        self.residuals, self.leverage = np.empty(len(rows)), np.empty(len(rows))
        self.spare_rows = max(len(rows) - fit.rank, 0)
        self._is_whole_table = len(rows) == table_rows and bool((np.diff(rows) > 0).all())

    def basis(self, part: slice) -> Floats:
        selection = part if self._is_whole_table else self.rows[part]
        basis, self.residuals[part] = self.fit.basis_and_residuals(selection)
        self.leverage[part] = np.einsum("ij,ij->i", basis, basis)
        self.leverage[part] += self.fit.absorbed_leverage(selection)
        return basis


def _hc3(over: _Pass) -> Sandwich:
    """meat = Σ qᵢqᵢᵀ · (εᵢ / (1 − hᵢ))²"""

    def products(part: slice) -> Floats:
        basis = over.basis(part)
        is_alone = over.leverage[part] > FULL_LEVERAGE
        alone = basis[is_alone]
        weights = over.residuals[part] / (1 - over.leverage[part])
        basis *= np.where(is_alone, 0, weights)[:, None]
        scores = over.fit.scores(basis, over.rows[part])
        return np.array([scores.T @ scores, alone.T @ alone])

    meat, alone = over_blocks(len(over.rows), over.fit.width, products)
    # A row that alone fixes a term has no residual to go by; it gets the average variance.
    meat += alone * (over.residuals @ over.residuals / (over.spare_rows or np.nan))
    return Sandwich(over.rows, over.residuals, over.leverage, meat, over.spare_rows)


def _clustered(over: _Pass, units: Rows, order: Rows) -> Sandwich:
    """meat = Σ s sᵀ over the groups' totals s, with Stata's correction for few of them."""
    totals = _unit_totals(over, units)
    groups, count = len(totals), len(units)
    correction = groups / (groups - 1 or np.nan) * (count - 1) / (over.spare_rows or np.nan)
    meat = totals.T @ totals * correction
    back = np.argsort(order)
    return Sandwich(over.rows[back], over.residuals[back], over.leverage[back], meat, groups - 1)


def _hac(over: _Pass, units: Rows) -> Sandwich:
    """meat = Σ (1 − |t − u| / (lags + 1)) · sₜsᵤᵀ over the timestamps' totals s."""
    totals = _unit_totals(over, units)
    lags = _bandwidth(np.bincount(units, over.residuals).astype(float))
    meat = _bartlett(totals, lags) * len(units) / (over.spare_rows or np.nan)
    stretches = 1.5 * len(totals) / (lags + 1)  # few independent ones mean wide tails
    freedom = min(over.spare_rows, stretches)
    return Sandwich(over.rows, over.residuals, over.leverage, meat, freedom, lags, len(totals))


def _unit_totals(over: _Pass, units: Rows) -> Floats:
    """Units × width: Σ qᵢεᵢ over each unit's rows, which are neighbours."""
    totals = np.zeros((units[-1] + 1, over.fit.width))

    def add_up(part: slice) -> list[tuple[int, Floats]]:
        scores = over.fit.scores(over.basis(part) * over.residuals[part, None], over.rows[part])
        starts = np.flatnonzero(np.diff(units[part], prepend=-1))
        sums = scores if len(starts) == len(scores) else np.add.reduceat(scores, starts)
        first, last = units[part][[0, -1]]
        totals[first + 1 : last + 1] = sums[1:]
        return [(first, sums[0].copy())]  # this unit may have begun in another block

    for unit, first_sum in over_blocks(len(units), over.fit.width, add_up):
        totals[unit] += first_sum
    return totals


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
