"""The errors of anything that is estimated from one table's fit, all from one covariance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from reportgen.analysis.covariance import Covariance, Sandwich
from reportgen.analysis.sampling import spread_out
from reportgen.core.table import Floats
from reportgen.models.tuned import TableFit

FEW_UNITS = 4  # an estimate that rests on fewer has too few residuals to go by
FEWEST_ROWS, MOST_ROWS, MOST_CELLS = 2000, 20_000, 1_000_000


def two_sided(t: Floats | float, freedom: Floats | float) -> Floats:
    return np.asarray(2 * special.stdtr(freedom, -np.abs(t)))


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """Each row of `gradients` is one estimate, which misses by that row times Qᵀε."""

    table: TableFit
    covariance: Covariance

    @cached_property
    def sandwich(self) -> Sandwich:
        return self.covariance.sandwich(self.table.linearised, self.table.fitted_rows)

    @property
    def freedom(self) -> float:
        return self.sandwich.degrees_of_freedom

    @property
    def classical_freedom(self) -> float:
        fit = self.table.linearised
        spare = max(len(self.sandwich.residuals) - fit.rank, 0) or np.nan
        return spare if fit.deviance is None else np.inf

    @cached_property
    def variance(self) -> float:
        """Of a residual, were they all alike."""
        residuals, rank = self.sandwich.residuals, self.table.linearised.rank
        return float(residuals @ residuals / (max(len(residuals) - rank, 0) or np.nan))

    def classical(self, gradients: Floats) -> Floats:
        # Under a link the variance is known, unless the rows vary more than it allows.
        variance = self.table.linearised.variance or self.variance
        variance = max(variance, self.table.linearised.statistics.get("overdispersion", 0))
        return np.sqrt(variance * np.square(gradients).sum(axis=1))

    def errors(self, gradients: Floats) -> Floats:
        """Totals by group or by stretch of time vanish for a term that lies within one of them,
        so such an error is never less than the classical one."""
        variances = (gradients @ self.sandwich.meat * gradients).sum(axis=1)
        robust = np.sqrt(np.maximum(variances, 0))
        if self.covariance.kind == "HC3":
            return robust
        has_units = self.units_behind(gradients) >= FEW_UNITS
        return np.where(has_units, robust, np.maximum(robust, self.classical(gradients)))

    def cautious_p_values(self, estimates: Floats, gradients: Floats) -> Floats:
        errors, freedom = self.cautious(gradients)
        return two_sided(estimates / errors, freedom)

    def cautious(self, gradients: Floats) -> tuple[Floats, Floats]:
        """Errors and degrees of freedom. Robust errors run small where they rest on little."""
        errors, units = self.errors(gradients), self.units_behind(gradients)
        may_run_small = (units < FEW_UNITS) | (self.covariance.kind == "HAC")
        errors = np.where(may_run_small, np.maximum(errors, self.classical(gradients)), errors)
        freedom = np.full(len(errors), self.freedom)
        if self.covariance.kind == "cluster":
            freedom = np.where(may_run_small, freedom, np.minimum(freedom, 2 * units))
        return errors, freedom

    def units_behind(self, gradients: Floats) -> Floats:
        """How many equal rows, groups or stretches of time each estimate rests on: (Σa)² / Σa²,
        for each unit's share a of its variance."""
        basis, starts = self._basis_by_unit
        shares = np.add.reduceat(np.square(basis @ gradients.T), starts)
        return np.nan_to_num(np.square(shares.sum(axis=0)) / np.square(shares).sum(axis=0))

    @cached_property
    def _basis_by_unit(self) -> tuple[Floats, np.ndarray]:
        """Some rows of Q, unit by unit, and where each unit starts."""
        fit, rows, labels = self.table.linearised, self.sandwich.rows, self.covariance.labels
        wanted = int(np.clip(MOST_CELLS // fit.width, FEWEST_ROWS, MOST_ROWS))
        rows = rows[spread_out(len(rows), wanted)]
        units = np.arange(len(rows))
        if labels is not None:
            rows = rows[np.argsort(labels[rows], kind="stable")]
            units = np.unique(labels[rows], return_inverse=True)[1]
        if self.sandwich.lags:
            units = units * (self.sandwich.units / (units[-1] + 1)) // (self.sandwich.lags + 1)
        return fit.basis_and_residuals(rows)[0], np.flatnonzero(np.diff(units, prepend=-1))
