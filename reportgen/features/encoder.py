"""Columns to a matrix: the one preprocessor."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Annotated

import numpy as np
from pydantic import Field

from reportgen.core.record import Record
from reportgen.core.table import Columns, Floats, Rows
from reportgen.core.terms import Term
from reportgen.features.encodings import (
    CategoryEncoding,
    Cycle,
    DateEncoding,
    Encoding,
    NumberEncoding,
    Selection,
)


@dataclass(frozen=True)
class Recipe:
    """What to encode. The values (medians, levels) are learnt later, from each fold's rows."""

    features: tuple[str, ...]
    references: tuple[tuple[str, str], ...] = ()
    cycles: tuple[tuple[str, tuple[Cycle, ...]], ...] = ()
    trends: tuple[str, ...] = ()
    indicators: bool = False

    def only(self, features: list[str]) -> "Recipe":
        return replace(self, features=tuple(features))


class Encoder(Record):
    encodings: tuple[Annotated[Encoding, Field(discriminator="kind")], ...]

    @classmethod
    def learn(cls, recipe: Recipe, columns: Columns, rows: Rows) -> "Encoder":
        references, cycles = dict(recipe.references), dict(recipe.cycles)

        def learn_one(name: str) -> Encoding:
            column = columns[name]
            if column.kind == "number":
                return NumberEncoding.learn(column, rows, recipe.indicators)
            if column.kind == "date":
                return DateEncoding.learn(column, rows, cycles.get(name, ()), name in recipe.trends)
            return CategoryEncoding.learn(column, rows, references.get(name))

        return cls(encodings=tuple(map(learn_one, recipe.features)))

    def for_new_rows(self, columns: Columns, medians: Mapping[str, float]) -> "Encoder":
        """An all-row encoder, made ready for gaps and levels that the table never had."""

        def complete(encoding: Encoding) -> Encoding:
            column = columns[encoding.column]
            if isinstance(encoding, CategoryEncoding):
                rows = np.arange(len(column.values))
                return encoding.learn(column, rows, encoding.reference, expect_unseen=True)
            return encoding.model_copy(update={"fill": np.nan_to_num(medians[column.name]).item()})

        return Encoder(encodings=tuple(map(complete, self.encodings)))

    @cached_property
    def spans(self) -> dict[str, slice]:
        """Where each column's terms lie in the matrix."""
        ends = accumulate(encoding.width for encoding in self.encodings)
        return {
            encoding.column: slice(end - encoding.width, end)
            for encoding, end in zip(self.encodings, ends, strict=True)
        }

    @cached_property
    def width(self) -> int:
        return sum(encoding.width for encoding in self.encodings)

    @cached_property
    def terms(self) -> list[Term]:
        return [term for encoding in self.encodings for term in encoding.terms]

    def encode(self, columns: Columns, rows: Selection, spare: int = 0) -> Floats:
        """Rows × terms, column-major, with `spare` unset columns at the end for the caller."""
        count = rows.stop - rows.start if isinstance(rows, slice) else len(rows)
        matrix = np.empty((count, self.width + spare), order="F")
        for encoding, span in zip(self.encodings, self.spans.values(), strict=True):
            encoding.write(columns[encoding.column], rows, matrix[:, span])
        return matrix
