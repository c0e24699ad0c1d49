"""A fitted formula."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from reportgen.core.model_format import SavedCurve
from reportgen.core.record import Shape
from reportgen.core.syntax import Node
from reportgen.core.table import Columns, Floats, Selection
from reportgen.core.terms import Term
from reportgen.models.calculus import differentiate
from reportgen.models.fit import Coefficients, MatrixFit
from reportgen.models.formula import parse_formula


@dataclass(frozen=True, eq=False, kw_only=True)
class CurveFit(MatrixFit):
    formula: str
    parameters: tuple[str, ...]
    values: Floats

    @property
    def shape(self) -> Shape:
        return "curved"

    @cached_property
    def tree(self) -> Node:
        return parse_formula(self.formula)

    def value_at(self, values: Floats, matrix: Floats) -> Floats:
        value, _ = differentiate(self.tree, self._bind(values, matrix))
        return np.broadcast_to(value, len(matrix))

    def jacobian_at(self, values: Floats, matrix: Floats) -> Floats:
        """Rows × parameters."""
        _, slopes = differentiate(self.tree, self._bind(values, matrix), frozenset(self.parameters))
        jacobian = np.empty((len(matrix), len(values)), order="F")
        for at, name in enumerate(self.parameters):
            jacobian[:, at] = slopes[name]
        # 0 × ∞ arises where the curve is flat, as far out on a logistic's tail.
        jacobian[~np.isfinite(jacobian)] = 0
        return jacobian

    def _bind(self, values: Floats, matrix: Floats) -> dict[str, Any]:
        encoder = self.design.encoder
        columns = {name: matrix[:, encoder.own_block(name).span.start] for name in self.inputs}
        return columns | dict(zip(self.parameters, values, strict=True))

    @classmethod
    def evaluate(cls, fits: Sequence[Self], columns: Columns, rows: Selection) -> Floats:
        matrix = fits[0].design.matrix(columns, rows)
        return np.array([fit.value_at(fit.values, matrix) for fit in fits])

    def coefficients(self) -> Coefficients:
        terms = (Term(name=name, kind="parameter") for name in self.parameters)
        pairs = list(zip(terms, self.values.tolist(), strict=True))
        return Coefficients(intercept=None, terms=pairs, nonzero=len(pairs))

    def term_count(self) -> int:
        return len(self.parameters) - 1  # one plays the intercept's part

    def save(self) -> SavedCurve:
        parameters = dict(zip(self.parameters, self.values.tolist(), strict=True))
        return SavedCurve(**self.saved_parts(), formula=self.formula, parameters=parameters)

    @classmethod
    def load(cls, saved: SavedCurve, attachment: Any) -> Self:
        return cls(
            **cls.loaded_parts(saved),
            formula=saved.formula,
            parameters=tuple(saved.parameters),
            values=np.array(list(saved.parameters.values())),
        )
