"""A fitted weighted sum of terms, whichever solver found the weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from reportgen.core.model_format import SavedLinear
from reportgen.core.record import Shape
from reportgen.core.table import Columns, Floats, Selection
from reportgen.features.design import Design
from reportgen.features.encodings import REFERENCE_SLOT, CategoryEncoding, Encoding
from reportgen.features.sample import Sample
from reportgen.models.fit import Coefficients, MatrixFit, Part, WeightedSum


@dataclass(frozen=True, eq=False)
class Weights:
    """Several weighted sums over one design."""

    intercepts: Floats  # sums
    terms: Floats  # sums × terms
    levels: tuple[Floats, ...]  # for each absorbed category, sums × slots

    @classmethod
    def of(cls, fits: Sequence["LinearFit"]) -> "Weights":
        terms = np.zeros((len(fits), fits[0].design.width))
        for row, fit in zip(terms, fits, strict=True):
            row[: len(fit.weights)] = fit.weights
        levels = zip(*(fit.level_effects for fit in fits), strict=True)
        intercepts = np.array([fit.intercept or 0.0 for fit in fits])
        return cls(intercepts, terms, tuple(np.array(each) for each in levels))

    def apply(self, design: Design, columns: Columns, rows: Selection) -> Floats:
        """Sums × rows."""
        values = self.terms @ design.matrix(columns, rows).T + self.intercepts[:, None]
        for encoding, effects in zip(design.encoder.absorbed, self.levels, strict=False):
            values += effects[:, encoding.slots(columns, rows)]
        return values


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearFit(MatrixFit):
    intercept: float | None
    weights: Floats  # of the design's first columns; a lower degree leaves the last ones out
    level_effects: tuple[Floats, ...] = ()  # for each absorbed category, by slot

    @property
    def shape(self) -> Shape:
        has_products = len(self.weights) > self.design.encoder.width
        is_straight = all(each.is_straight for each in self.design.encoder.encodings)
        return "linear" if is_straight and not has_products else "curved"

    @classmethod
    def evaluate(cls, fits: Sequence[Self], columns: Columns, rows: Selection) -> Floats:
        return Weights.of(fits).apply(fits[0].design, columns, rows)

    def parts(self) -> list[Part]:
        if self.design.centre:  # products join every column
            return super().parts()

        def weighted(encoding: Encoding, weights: Floats) -> Part:
            return Part(encoding.reads, lambda c, rows: encoding.matrix(c, rows) @ weights)

        def by_level(encoding: CategoryEncoding, effects: Floats) -> Part:
            return Part(encoding.sources, lambda c, rows: effects[encoding.slots(c, rows)])

        encoder, (weights,) = self.design.encoder, Weights.of([self]).terms
        return [
            Part((), lambda c, rows: self.intercept or 0.0),
            *(weighted(each.encoding, weights[each.span]) for each in encoder.blocks),
            *map(by_level, encoder.absorbed, self.level_effects),
        ]

    def errors_from_factor(self, fits: Sequence[Self], sample: Sample) -> Floats | None:
        if self.response != self.response.plain or self.level_effects or self.response.exposure:
            return None
        sums, factor = Weights.of(fits), sample.factor(self.design, self.response)
        return factor.mean_squared_errors(sums.intercepts, sums.terms)

    def coefficients(self) -> Coefficients | None:
        sums = Weights.of([self])
        with_intercept = np.append(sums.intercepts, sums.terms)
        intercept, *weights = self.design.to_data_units(with_intercept).tolist()
        terms = list(zip(self.design.terms[: len(self.weights)], weights, strict=False))
        for encoding, effects in zip(self.design.encoder.absorbed, self.level_effects, strict=True):
            intercept += float(effects[REFERENCE_SLOT])
            if not encoding.fixed:
                against_reference = (effects - effects[REFERENCE_SLOT]).tolist()
                terms += zip(encoding.level_terms, against_reference, strict=False)
        return Coefficients(
            intercept=None if self.intercept is None else intercept,
            terms=terms,
            nonzero=self.term_count() or 0,
        )

    def weighted_sum(self) -> WeightedSum | None:
        return WeightedSum(self.design, self.response, self.weights)

    def term_count(self) -> int | None:
        absorbed = sum(len(encoding.levels) for encoding in self.design.encoder.absorbed)
        return int(np.count_nonzero(self.weights)) + absorbed

    def uses(self, column: str) -> bool:
        encoder = self.design.encoder
        if encoder.absorbs(column):
            return True
        blocks = encoder.blocks_by_column.get(column, [])
        return any(self.weights[block.span].any() for block in blocks)

    def save(self) -> SavedLinear:
        return SavedLinear(
            **self.saved_parts(),
            intercept=self.intercept,
            weights=self.weights.tolist(),
            level_effects=[each.tolist() for each in self.level_effects],
        )

    @classmethod
    def load(cls, saved: SavedLinear, attachment: Any) -> Self:
        return cls(
            **cls.loaded_parts(saved),
            intercept=saved.intercept,
            weights=np.array(saved.weights),
            level_effects=tuple(np.array(each) for each in saved.level_effects),
        )
