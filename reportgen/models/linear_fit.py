"""A fitted weighted sum of terms, whichever solver found the weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from reportgen.core.model_format import SavedLinear
from reportgen.core.record import Shape
from reportgen.core.table import Floats
from reportgen.features.sample import Sample
from reportgen.models.fit import Coefficients, MatrixFit, WeightedSum


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearFit(MatrixFit):
    intercept: float | None
    weights: Floats  # of the design's first columns; a lower degree leaves the last ones out

    @property
    def shape(self) -> Shape:
        has_products = len(self.weights) > self.design.encoder.width
        return "curved" if has_products else "linear"

    @classmethod
    def stack(cls, fits: Sequence[Self]) -> tuple[Floats, Floats]:
        """Intercepts, and weights as fits × terms."""
        weights = np.zeros((len(fits), fits[0].design.width))
        for row, fit in zip(weights, fits, strict=True):
            row[: len(fit.weights)] = fit.weights
        return np.array([fit.intercept or 0.0 for fit in fits]), weights

    @classmethod
    def evaluate_matrix(cls, fits: Sequence[Self], matrix: Floats) -> Floats:
        intercepts, weights = cls.stack(fits)
        return weights @ matrix.T + intercepts[:, None]

    def errors_from_factor(self, fits: Sequence[Self], sample: Sample) -> Floats | None:
        if self.response.transform:
            return None
        return sample.factor(self.design, self.response).mean_squared_errors(*self.stack(fits))

    def coefficients(self) -> Coefficients:
        with_intercept = np.append(*self.stack([self]))
        intercept, *weights = self.design.to_data_units(with_intercept).tolist()
        terms = zip(self.design.terms[: len(self.weights)], weights, strict=False)
        return Coefficients(
            intercept=None if self.intercept is None else intercept,
            terms=list(terms),
            nonzero=self.term_count(),
        )

    def weighted_sum(self) -> WeightedSum:
        return WeightedSum(self.design, self.response, self.weights)

    def term_count(self) -> int:
        return int(np.count_nonzero(self.weights))

    def uses(self, column: str) -> bool:
        blocks = self.design.encoder.blocks_by_column.get(column, [])
        return any(self.weights[block.span].any() for block in blocks)

    def save(self) -> SavedLinear:
        return SavedLinear(
            **self.saved_parts(), intercept=self.intercept, weights=self.weights.tolist()
        )

    @classmethod
    def load(cls, saved: SavedLinear, attachment: Any) -> Self:
        return cls(
            **cls.loaded_parts(saved), intercept=saved.intercept, weights=np.array(saved.weights)
        )
