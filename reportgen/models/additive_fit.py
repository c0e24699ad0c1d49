"""A fitted sum of smooth effects, one a column, and of a few pairs' joint effects."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.core.model_format import SavedLinear
from reportgen.core.record import Shape
from reportgen.core.table import Columns, Floats, Rows
from reportgen.features.sample import Sample
from reportgen.models.linear_fit import LinearFit


@dataclass(frozen=True, eq=False, kw_only=True)
class AdditiveFit(LinearFit):
    """Its weights mean nothing one by one, so it shows none."""

    pairs: tuple[tuple[str, str], ...] = ()

    @property
    def shape(self) -> Shape:
        return "additive"

    def errors_from_factor(self, fits: Sequence[Self], sample: Sample) -> None:
        return None

    def coefficients(self) -> None:
        return None

    def weighted_sum(self) -> None:
        return None

    def term_count(self) -> None:
        return None

    def interactions(self) -> list[tuple[str, str]]:
        return list(self.pairs)

    def save(self) -> SavedLinear:
        return super().save().model_copy(update={"kind": "additive"})

    def contributions(self, columns: Columns, rows: Rows) -> dict[str, Floats]:
        """What each column's own terms add to each row, on the response's scale."""
        encoder, matrix = self.design.encoder, self.design.matrix(columns, rows)
        added = {name: np.zeros(len(rows)) for name in self.inputs}
        for block in encoder.blocks:
            if len(block.encoding.sources) == 1:
                added[block.encoding.sources[0]] += matrix[:, block.span] @ self.weights[block.span]
        for encoding, effects in zip(encoder.absorbed, self.level_effects, strict=True):
            added[encoding.column] += effects[encoding.slots(columns, rows)]
        return added
