"""Columns to a matrix: the one preprocessor."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.core.model_format import Cycle
from reportgen.core.table import Columns, Floats, Rows, Selection, count_of
from reportgen.core.terms import Term
from reportgen.features.clock_encoding import ClockEncoding
from reportgen.features.encodings import CategoryEncoding, DateEncoding, Encoding, NumberEncoding
from reportgen.features.model_formula import Formula


@dataclass(frozen=True)
class Recipe:
    """What to encode. The values (medians, levels) are learnt later, from each fold's rows."""

    features: tuple[str, ...]
    references: tuple[tuple[str, str], ...] = ()
    cycles: tuple[tuple[str, tuple[Cycle, ...]], ...] = ()
    absorbed: tuple[str, ...] = ()  # categories, beside those whose own levels are too many
    trends: tuple[str, ...] = ()
    steps: tuple[tuple[str, float], ...] = ()  # a date, and the first day of a new level
    clock: ClockEncoding | None = None  # such a step, where the time is written in numbers
    indicators: bool = False
    harmonics: int = 2  # of each yearly or daily wave
    extrapolates: bool = False  # new rows come later, and are expected beyond the old ones' range
    bends: tuple[tuple[str, ...], ...] | None = None  # an additive fit's curves and pairs
    extras: tuple[Encoding, ...] = ()  # already learnt, such as curves; they follow the features
    formula: Formula | None = None  # its terms that the features can make stand in their place

    def only(self, features: tuple[str, ...]) -> "Recipe":
        return replace(self, features=features)

    def stepped_clock(self, name: str) -> ClockEncoding | None:
        """Where this column has the step, and the features can say which rows follow it."""
        if self.clock is None or name != self.clock.column:
            return None
        return self.clock if set(self.clock.reads) <= set(self.features) else None


@dataclass(frozen=True)
class TermBlock:
    """Neighbouring terms that are made together, from one or more of the table's columns."""

    encoding: Encoding
    span: slice  # of the matrix's columns


@dataclass(frozen=True)
class Encoder:
    encodings: tuple[Encoding, ...]

    @classmethod
    def learn(cls, recipe: Recipe, columns: Columns, rows: Rows) -> "Encoder":
        references, cycles = dict(recipe.references), dict(recipe.cycles)
        if recipe.formula:
            from reportgen.features.formula_design import FormulaLearner

            learner = FormulaLearner(columns, rows, references, recipe.indicators, recipe.absorbed)
            return cls((*learner.encodings(recipe.formula, recipe.features), *recipe.extras))

        def learn_one(name: str) -> Encoding:
            column = columns[name]
            if column.kind == "number":
                line = NumberEncoding.learn(column, rows, recipe.indicators)
                if clock := recipe.stepped_clock(name):
                    return clock.learn(columns, rows, line if name in recipe.trends else None)
                return line
            if column.kind == "date":
                trend = name in recipe.trends
                date = DateEncoding.learn(
                    column, rows, cycles.get(name, ()), trend, recipe.harmonics
                )
                return date.with_step(dict(recipe.steps).get(name), column.values[rows])
            absorbed = True if name in recipe.absorbed else None
            return CategoryEncoding.learn(column, rows, references.get(name), absorbed=absorbed)

        return cls((*map(learn_one, recipe.features), *recipe.extras))

    @cached_property
    def blocks(self) -> list[TermBlock]:
        blocks, start = [], 0
        for encoding in self.encodings:
            blocks.append(TermBlock(encoding, slice(start, start + encoding.width)))
            start += encoding.width
        return blocks

    @cached_property
    def blocks_by_column(self) -> dict[str, list[TermBlock]]:
        """Every block that a column feeds; its own comes first."""
        found: dict[str, list[TermBlock]] = {}
        for block in self.blocks:
            for name in block.encoding.sources:
                found.setdefault(name, []).append(block)
        return found

    @cached_property
    def absorbed(self) -> list[CategoryEncoding]:
        categories = (each for each in self.encodings if isinstance(each, CategoryEncoding))
        return [each for each in categories if each.absorbed]

    @cached_property
    def categories(self) -> list[CategoryEncoding]:
        """Those within interactions too."""
        return [category for each in self.encodings for category in each.categories]

    def absorbs(self, column: str) -> bool:
        return any(column in each.sources for each in self.absorbed)

    def own_block(self, column: str) -> TermBlock:
        return self.blocks_by_column[column][0]

    @cached_property
    def width(self) -> int:
        return sum(encoding.width for encoding in self.encodings)

    @cached_property
    def terms(self) -> list[Term]:
        return [term for encoding in self.encodings for term in encoding.terms]

    def encode(self, columns: Columns, rows: Selection, spare: int = 0) -> Floats:
        """Rows × terms, column-major, with `spare` unset columns at the end for the caller."""
        matrix = np.empty((count_of(rows), self.width + spare), order="F")
        for block in self.blocks:
            block.encoding.write(columns, rows, matrix[:, block.span])
        return matrix
