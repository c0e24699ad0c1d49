"""What a readable model predicts on average with some columns set, and differences of that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from reportgen.analysis.sampling import spread_out
from reportgen.analysis.uncertainty import Uncertainty
from reportgen.core.inference import Censoring
from reportgen.core.table import Column, Columns, Floats, Rows
from reportgen.features.response import Response
from reportgen.models.fit import MatrixFit

Setting = dict[str, Any]  # a value for each of some columns; a level is its code
FEW_ROWS, MANY_ROWS, MOST_CELLS = 40, 2000, 1_000_000
NUDGE, SAME_PART = 1e-6, 1e-3
LOG_OF_BASE: dict[str | None, float] = {"log": 1.0, "log2": np.log(2), "log10": np.log(10)}


@dataclass(frozen=True)
class Means:
    """One for each setting."""

    settings: list[Setting]
    values: Floats
    gradients: Floats  # settings × the fit's width

    def contrast(self, weights: Floats) -> "Contrast":
        used = np.flatnonzero(weights)
        settings = [self.settings[at] for at in used]
        value = float(weights[used] @ self.values[used])
        return Contrast(settings, weights[used], value, weights[used] @ self.gradients[used])

    def difference(self, higher: int, lower: int) -> "Contrast":
        weights = np.zeros(len(self.values))
        weights[[higher, lower]] = 1, -1
        return self.contrast(weights)


@dataclass(frozen=True)
class Contrast:
    """A weighted sum of means."""

    settings: list[Setting]
    weights: Floats
    value: float
    gradient: Floats

    def merged(self) -> tuple[list[Setting], Floats]:
        """Each setting once, with its weights added up. The quantiles of a few values repeat."""
        firsts = [self.settings.index(each) for each in self.settings]
        kept = sorted(set(firsts))
        weights = np.bincount(firsts, self.weights).astype(float)
        return [self.settings[at] for at in kept], weights[kept]


def open_ended(value: float, low: float, high: float, unmeasured: float) -> tuple[float, float]:
    """A difference's interval, without its far end where the true values may lie any way beyond.

    `unmeasured` is the same difference of `Probe.unmeasured`.
    """
    if not unmeasured * np.sign(value) > NUDGE:
        return low, high
    return (low, np.nan) if value > 0 else (np.nan, high)


def with_settings(background: Columns, settings: Sequence[Setting]) -> Columns:
    """The rows once for each setting in turn."""
    changed = set().union(*settings)

    def values(name: str) -> np.ndarray:
        if name not in changed:
            return np.tile(background[name].values, len(settings))
        copies = np.tile(background[name].values, (len(settings), 1))
        for copy, setting in zip(copies, settings, strict=True):
            if name in setting:
                copy[:] = setting[name]
        return copies.ravel()

    return {name: replace(column, values=values(name)) for name, column in background.items()}


@dataclass(frozen=True, eq=False)
class Probe:
    uncertainty: Uncertainty
    confidence: float
    second_opinion: Uncertainty | None = None  # an interval is the wider of the two
    averaged: np.ndarray | None = None  # which of the fit's rows a mean is over, if not all

    @property
    def fit(self) -> MatrixFit:
        return self.uncertainty.table.linearised.fit

    @property
    def censoring(self) -> Censoring | None:
        """With it, the means are of the true values, and not of those recorded."""
        return self.uncertainty.table.linearised.censoring

    @property
    def in_percent(self) -> bool:
        """On a log scale a difference is a ratio, the same for every row."""
        return self._log_of_base > 0

    @property
    def _log_of_base(self) -> float:
        response = self.fit.response
        return LOG_OF_BASE.get(response.link or response.transform, 0.0)

    def background(self, count: int, names: Sequence[str] | None = None) -> Columns:
        rows = self._some_rows(count)
        return {name: self._columns[name].take(rows) for name in names or self.fit.inputs}

    def fitted_part(self, name: str) -> Column:
        """The column over the rows that the fit has."""
        column = self._columns[name]
        return column if len(self._rows) == len(column.values) else column.take(self._rows)

    def _some_rows(self, count: int) -> Rows:
        return self._averaged_rows[spread_out(len(self._averaged_rows), count)]

    @property
    def _columns(self) -> Columns:
        return self.uncertainty.table.sample.columns

    def means(self, settings: list[Setting], in_units: bool = False, rows: int = 0) -> Means:
        """In the target's units, or as logs where differences are told in percent."""
        return self._means(settings, self.in_percent and not in_units, rows)

    def as_fitted(self, contrast: Contrast) -> Contrast:
        """The same on the model's own scale, such as the log-odds."""
        return self._means(contrast.settings, as_fitted=True).contrast(contrast.weights)

    def _means(self, settings: list[Setting], as_fitted: bool, rows: int = 0) -> Means:
        count = min(rows or self.rows_needed(settings, as_fitted), len(self._averaged_rows))
        columns = with_settings(self.background(count), settings)
        fitted = self.fit.evaluate([self.fit], columns, slice(0, count * len(settings)))[0]
        unit = self._log_of_base if as_fitted and self.in_percent else 1.0
        values, slopes = unit * fitted, np.full(len(fitted), unit)
        if not as_fitted and self._is_bent_back:
            restore = self._response.restore
            nudges = NUDGE * np.maximum(np.abs(fitted), 1)
            values = restore(fitted)
            slopes = (restore(fitted + nudges) - restore(fitted - nudges)) / (2 * nudges)
        counted = self.fit.response.fit_weights(self._columns, self._some_rows(count))
        shares = np.full(count, 1 / count) if counted is None else counted / counted.sum()
        weights = np.kron(np.eye(len(settings)), shares) * slopes
        gradients = self.uncertainty.table.linearised.gradient(columns, weights)
        return Means(settings, values.reshape(len(settings), count) @ shares, gradients)

    def comparable(self, settings: list[Setting]) -> list[int]:
        """The largest set of them whose differences do not depend on which term was set aside."""
        unseen_parts = self.uncertainty.table.linearised.unseen_parts
        if unseen_parts is None or not settings:
            return list(range(len(settings)))
        count = min(FEW_ROWS, len(self._averaged_rows))
        columns = with_settings(self.background(count), settings)
        parts = unseen_parts(columns, np.kron(np.eye(len(settings)), np.full(count, 1 / count)))
        agree = [np.abs(parts - each).max(axis=1) < SAME_PART for each in parts]
        return [int(at) for at in np.flatnonzero(max(agree, key=np.count_nonzero))]

    def interval(self, contrast: Contrast) -> tuple[float, float]:
        margin = max(
            special.stdtrit(each.freedom, (1 + self.confidence) / 2)
            * each.errors(contrast.gradient[None])[0]
            for each in filter(None, [self.uncertainty, self.second_opinion])
        )
        return contrast.value - margin, contrast.value + margin

    def unmeasured(self, settings: Sequence[Setting]) -> Floats:
        """1 or -1 for each setting whose rows are all above or all below a limit, and else 0."""
        found = np.zeros(len(settings))
        if not (self.censoring and self.censoring.unbounded):
            return found
        sides = self.fitted_part(self.fit.response.column).sides
        assert sides is not None
        columns = {name: self.fitted_part(name) for name in set().union(*settings)}
        levels = {name: each.values for name, each in columns.items() if self._has_levels(each)}
        for at, setting in enumerate(settings):
            marks = [levels[name] == value for name, value in setting.items() if name in levels]
            if marks and len(own := np.unique(sides[np.all(marks, axis=0)])) == 1:
                found[at] = own[0]
        return found

    def _has_levels(self, column: Column) -> bool:
        if column.kind == "category" or self.reads_as_levels(column.name):
            return True
        return len(np.unique(column.values[~column.missing()])) == 2

    def told(self, value: float) -> float:
        return float(100 * np.expm1(value) if self.in_percent else value)

    def p_value(self, contrast: Contrast) -> float:
        estimates, gradients = np.array([contrast.value]), contrast.gradient[None]
        return float(
            np.nan_to_num(self.uncertainty.cautious_p_values(estimates, gradients), nan=1)[0]
        )

    def reads_as_levels(self, name: str) -> bool:
        """A formula can make levels of a number."""
        return any(each.sources == (name,) for each in self.fit.categories)

    def absorbs(self, name: str) -> bool:
        return self.fit.design.encoder.absorbs(name)

    def partners(self, column: str) -> list[str]:
        """The columns that share a term with it."""
        linked = self.uncertainty.table.linearised.linked
        found = (name for names in linked if column in names for name in names)
        return [name for name in dict.fromkeys(found) if name != column]

    @cached_property
    def _rows(self) -> Rows:
        return self.uncertainty.table.fitted_rows.ascending()

    @cached_property
    def _averaged_rows(self) -> Rows:
        return self._rows if self.averaged is None else self._rows[self.averaged]

    @property
    def _is_bent_back(self) -> bool:
        return bool(self.fit.response.transform or self.fit.response.link)

    @cached_property
    def _response(self) -> Response:
        """Without limits to flatten a slope."""
        return self.fit.response.model_copy(update={"lower": None, "upper": None})

    def rows_needed(self, settings: list[Setting], as_fitted: bool) -> int:
        """A few are enough where every row would show the same differences."""
        is_alike = as_fitted or not self._is_bent_back
        if is_alike and not any(map(self.partners, settings[0])):
            return FEW_ROWS
        return int(np.clip(MOST_CELLS // (len(settings) * self.fit.width + 1), FEW_ROWS, MANY_ROWS))
