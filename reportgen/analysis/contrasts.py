"""What a readable model predicts on average with some columns set, and differences of that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from reportgen.analysis.sampling import spread_out
from reportgen.analysis.uncertainty import Uncertainty
from reportgen.core.table import Columns, Floats
from reportgen.features.response import Response
from reportgen.models.fit import Fit

Setting = dict[str, Any]  # a value for each of some columns; a level is its code
FEW_ROWS, MANY_ROWS, MOST_CELLS = 40, 2000, 1_000_000
NUDGE = 1e-6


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


def with_settings(background: Columns, settings: Sequence[Setting]) -> Columns:
    """The rows once for each setting in turn."""

    def values(name: str) -> np.ndarray:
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

    @property
    def fit(self) -> Fit:
        return self.uncertainty.table.linearised.fit

    @property
    def in_percent(self) -> bool:
        """On a log scale a difference is a ratio, the same for every row."""
        return "log" in (self.fit.response.transform, self.fit.response.link)

    def background(self, count: int, names: Sequence[str] | None = None) -> Columns:
        sample = self.uncertainty.table.sample
        rows = self._rows[spread_out(len(self._rows), count)]
        return {name: sample.columns[name].take(rows) for name in names or self.fit.inputs}

    def means(self, settings: list[Setting], in_units: bool = False, rows: int = 0) -> Means:
        """In the target's units, or as logs where differences are told in percent."""
        as_fitted = self.in_percent and not in_units
        count = min(rows or self._rows_needed(settings, as_fitted), len(self._rows))
        columns = with_settings(self.background(count), settings)
        fitted = self.fit.evaluate([self.fit], columns, slice(0, count * len(settings)))[0]
        values, slopes = fitted, np.ones(len(fitted))
        if not as_fitted and self._is_bent_back:
            restore = self._response.restore
            nudges = NUDGE * np.maximum(np.abs(fitted), 1)
            values = restore(fitted)
            slopes = (restore(fitted + nudges) - restore(fitted - nudges)) / (2 * nudges)
        weights = np.kron(np.eye(len(settings)), np.full(count, 1 / count)) * slopes
        gradients = self.uncertainty.table.linearised.gradient(columns, weights)
        return Means(settings, values.reshape(len(settings), count).mean(axis=1), gradients)

    def interval(self, contrast: Contrast) -> tuple[float, float]:
        (error,) = self.uncertainty.errors(contrast.gradient[None])
        margin = special.stdtrit(self.uncertainty.freedom, (1 + self.confidence) / 2) * error
        return contrast.value - margin, contrast.value + margin

    def told(self, value: float) -> float:
        return float(100 * np.expm1(value) if self.in_percent else value)

    def p_value(self, contrast: Contrast) -> float:
        estimates, gradients = np.array([contrast.value]), contrast.gradient[None]
        return float(
            np.nan_to_num(self.uncertainty.cautious_p_values(estimates, gradients), nan=1)[0]
        )

    def partners(self, column: str) -> list[str]:
        """The columns that share a term with it."""
        linked = self.uncertainty.table.linearised.linked
        found = (name for names in linked if column in names for name in names)
        return [name for name in dict.fromkeys(found) if name != column]

    @cached_property
    def _rows(self) -> np.ndarray:
        return self.uncertainty.table.sample.ascending()

    @property
    def _is_bent_back(self) -> bool:
        return bool(self.fit.response.transform or self.fit.response.link)

    @cached_property
    def _response(self) -> Response:
        """It gives means, and has no limits to flatten a slope."""
        response = self.fit.response
        bias = float(np.mean(response.scale.bias(self.uncertainty.sandwich.residuals)))
        return response.model_copy(update={"bias": bias, "lower": None, "upper": None})

    def _rows_needed(self, settings: list[Setting], as_fitted: bool) -> int:
        """A few are enough where every row would show the same differences."""
        is_alike = as_fitted or not self._is_bent_back
        if is_alike and not any(map(self.partners, settings[0])):
            return FEW_ROWS
        return int(np.clip(MOST_CELLS // (len(settings) * self.fit.width + 1), FEW_ROWS, MANY_ROWS))
