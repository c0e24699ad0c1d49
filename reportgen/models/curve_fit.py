"""A fitted formula."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from reportgen.core.table import Floats
from reportgen.core.terms import Term
from reportgen.models.calculus import differentiate
from reportgen.models.fit import Array, Fit
from reportgen.models.formula import Node, parse_formula


class CurveFit(Fit):
    kind: Literal["curve"] = "curve"
    formula: str
    parameters: tuple[str, ...]
    values: Array

    @cached_property
    def tree(self) -> Node:
        return parse_formula(self.formula)

    def value_at(self, values: Floats, matrix: Floats) -> Floats:
        value, _ = differentiate(self.tree, self._bind(values, matrix))
        return np.broadcast_to(value, len(matrix))

    def jacobian_at(self, values: Floats, matrix: Floats) -> Floats:
        _, slopes = differentiate(self.tree, self._bind(values, matrix), frozenset(self.parameters))
        jacobian = np.empty((len(matrix), len(values)), order="F")
        for at, name in enumerate(self.parameters):
            jacobian[:, at] = slopes[name]
        # 0 × ∞ arises where the curve is flat, as far out on a logistic's tail.
        jacobian[~np.isfinite(jacobian)] = 0
        return jacobian

    def _bind(self, values: Floats, matrix: Floats) -> dict[str, Any]:
        columns = {name: matrix[:, span.start] for name, span in self.design.encoder.spans.items()}
        return columns | dict(zip(self.parameters, values, strict=True))

    @classmethod
    def evaluate(cls, fits: Sequence[Self], matrix: Floats) -> Floats:
        return np.array([fit.value_at(fit.values, matrix) for fit in fits])

    def coefficients(self) -> tuple[None, list[tuple[Term, float]]]:
        terms = (Term(name=name, kind="parameter") for name in self.parameters)
        return None, list(zip(terms, self.values.tolist(), strict=True))

    def term_count(self) -> int:
        return len(self.parameters) - 1  # one plays the intercept's part
