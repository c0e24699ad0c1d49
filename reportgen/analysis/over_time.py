"""A second opinion on an effect in dated rows, where two series may only drift together."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from reportgen.analysis.covariance import Covariance
from reportgen.analysis.uncertainty import Uncertainty, two_sided
from reportgen.core.table import Dataset, Floats, Rows

LEAST_PERSISTENCE = 0.15  # below it, errors that allow for links over time are enough
WANDERS = 0.75  # from here, a short series cannot be told from one that never comes back
MEMORIES_IN_A_SERIES, FADED = 80, 0.25
MOST_ROWS = 20_000
LONG_SERIES, WINDOW = 100, 12
ROWS_PER_PERIOD = 1.5  # on average, for the rows to be several series
TERMS_BY_PERIOD = 2  # the shared column and a drift


def _comes_back(residuals: Floats) -> bool:
    """Whether they forget their past within a small part of the series, as no walk does."""
    lag = len(residuals) // MEMORIES_IN_A_SERIES
    return lag > 1 and bool(residuals[lag:] @ residuals[:-lag] < FADED * (residuals @ residuals))


@dataclass(frozen=True, eq=False)
class OverTime:
    uncertainty: Uncertainty
    dataset: Dataset
    _refits: dict[float, tuple[Floats, Floats, int]] = field(default_factory=dict)

    def p_value(self, column: str, estimate: float, gradient: Floats) -> float:
        """0 where the table's own errors need no second opinion."""
        if self.dataset.arrangement.times is None:
            return 0.0
        # A date's slow season may move too little from one period to the next to show there.
        pools = self.dataset.columns[column].kind != "date" and self._is_shared(column)
        if self.uncertainty.covariance.kind != "cluster":
            return self._in_changes(column, estimate, gradient, pools)
        if not (pools or self._is_shared(column)):
            return 0.0
        (in_levels,) = self._by_time.cautious_p_values(np.array([estimate]), gradient[None])
        in_changes = self._in_changes(column, estimate, gradient, pools) if pools else 0.0
        return max(float(in_levels), in_changes)

    def shared_uncertainty(self, column: str) -> Uncertainty | None:
        """For a column that all groups share, whose errors by group leave out common shocks."""
        is_a_panel = self.dataset.arrangement.times is not None
        is_a_panel &= self.uncertainty.covariance.kind == "cluster"
        return self._by_time if is_a_panel and self._is_shared(column) else None

    @cached_property
    def _times(self) -> Floats:
        assert self.dataset.arrangement.times is not None
        return np.nan_to_num(self.dataset.arrangement.times, nan=-np.inf)

    def _is_shared(self, column: str) -> bool:
        """The same for all groups at a time, so that more groups are no more evidence."""
        own = self.dataset.columns[column]
        order = self._by_age[~own.missing()[self._by_age]][:MOST_ROWS]
        values, times = own.values[order], self._times[order]
        return not ((values[1:] != values[:-1]) & (times[1:] == times[:-1])).any()

    @cached_property
    def _by_age(self) -> Rows:
        dated = np.flatnonzero(np.isfinite(self._times))
        return dated[np.argsort(self._times[dated], kind="stable")]

    @cached_property
    def _by_time(self) -> Uncertainty:
        return Uncertainty(self.uncertainty.table, Covariance("HAC", self._times))

    def _in_changes(self, column: str, estimate: float, gradient: Floats, pools: bool) -> float:
        """With `pools`, the rows of one period are one piece of evidence."""
        rows, follows = self._in_order
        periods = np.unique(self._times[rows], return_inverse=True)[1]
        is_a_panel = len(rows) >= ROWS_PER_PERIOD * (periods.max() + 1)
        pooled = periods if pools and is_a_panel else None
        kept = self._persistence(column == self.dataset.arrangement.time, pooled)
        if kept < LEAST_PERSISTENCE:
            return 0.0
        if kept not in self._refits:
            self._refits[kept] = self._refit(kept)
        correction, pulls, freedom = self._refits[kept]
        again = estimate + gradient @ correction
        if again * estimate <= 0:
            return 1.0
        own = gradient @ pulls
        if pooled is not None:
            own = np.bincount(pooled[1:][follows], own)[1:].astype(float)
            freedom = min(freedom, max(len(own) - TERMS_BY_PERIOD, 1))
            own = own * np.sqrt(len(own) / freedom)
        error = np.linalg.norm(own)
        # The changes of a seasonal series undo each other, which only a long one can show.
        if len(own) >= LONG_SERIES:
            error = np.linalg.norm(np.convolve(own, np.ones(WINDOW))) / np.sqrt(WINDOW)
            freedom = min(freedom, int(1.5 * len(own) / WINDOW))
        return float(two_sided(again / error, freedom))

    @cached_property
    def _basis_and_residuals(self) -> tuple[Floats, Floats]:
        return self.uncertainty.table.linearised.basis_and_residuals(self._in_order[0])

    def _persistence(self, along_time: bool, periods: Rows | None) -> float:
        """How much of a residual is left in the next. A curve along time may itself be drift, so
        for an effect of time, the curve's departures from a line count as residuals."""
        (rows, follows), (basis, residuals) = self._in_order, self._basis_and_residuals
        if np.count_nonzero(follows) < len(rows) / 2:
            return 0.0
        if along_time:
            residuals = residuals + self._bend_along_time(rows)
        before, after, terms = residuals[:-1][follows], residuals[1:][follows], basis.shape[1]
        if periods is not None:
            means = np.bincount(periods, residuals) / np.bincount(periods)
            before, after, terms = means[:-1], means[1:], TERMS_BY_PERIOD
        found = before @ after / (before @ before or np.inf)
        # A fit takes out some of its residuals' persistence with each term.
        found += (found > 0) * (1 + 3 * found + 2 * terms) / len(after)
        # Another column could itself wander, and stand in for a slow part of the target.
        is_steady = along_time and (periods is not None or follows.all()) and _comes_back(after)
        return 1.0 if found > WANDERS and not is_steady else found

    def _bend_along_time(self, rows: Rows) -> Floats:
        table, time = self.uncertainty.table, str(self.dataset.arrangement.time)
        fit, column = table.linearised.fit, self.dataset.columns[time]
        has_step = table.candidate.recipe.stepped_clock(time)  # and so a line at most, as a date
        if column.kind == "date" or has_step or time not in fit.inputs:
            return np.zeros(len(rows))
        alike = np.full(len(rows), rows[0])
        columns = {name: self.dataset.columns[name].take(alike) for name in fit.inputs}
        columns[time] = column.take(rows)
        curve, x = fit.evaluate([fit], columns, slice(0, len(rows)))[0], columns[time].values
        x = np.nan_to_num(x - np.nanmean(x))
        return curve - curve.mean() - x * (x @ curve) / (x @ x)

    def _refit(self, kept: float) -> tuple[Floats, Floats, int]:
        """The fit again, to each row less its share of the one before (Cochrane and Orcutt).

        Gives the move in Qᵀε, each row's pull on it, and the degrees of freedom.
        """
        (basis, residuals), follows = self._basis_and_residuals, self._in_order[1]
        before, after = residuals[:-1][follows], residuals[1:][follows]
        changes, left = (basis[1:] - kept * basis[:-1])[follows], after - kept * before
        drift = np.ones(len(left))
        if np.abs(drift - changes @ np.linalg.lstsq(changes, drift)[0]).max() > 0.1:
            changes = np.column_stack([changes, drift / np.sqrt(len(left))])
        inverse = np.linalg.pinv(changes, rcond=1e-8)
        correction = inverse @ left
        leverage = np.minimum((changes * inverse.T).sum(axis=1), 0.99)
        pulls = inverse * ((left - changes @ correction) / (1 - leverage))
        width = basis.shape[1]
        return correction[:width], pulls[:width], max(len(left) - width, 1)

    @cached_property
    def _in_order(self) -> tuple[Rows, np.ndarray]:
        """Rows by series and time, and which of them are the next one of the same series."""
        rows, arrangement = self.uncertainty.table.fitted_rows.ascending(), self.dataset.arrangement
        series = [self.dataset.columns.get(name) for name in arrangement.series]
        keys = [each.values for each in series if each] or [np.zeros(len(self._times))]
        if arrangement.series and arrangement.group_codes is not None:
            keys.append(arrangement.group_codes)
        rows = rows[np.lexsort([self._times[rows], *(key[rows] for key in keys)])][-MOST_ROWS:]
        follows = np.diff(self._times[rows]) > 0
        for key in keys:
            follows &= np.diff(key[rows]) == 0
        return rows, follows
