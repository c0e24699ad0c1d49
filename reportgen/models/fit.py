"""Fitted models. Each answers for itself, and all predict in blocks, several at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from reportgen.core.model_format import SavedFit, SavedMatrixFit, SavedResponse
from reportgen.core.parallel import for_blocks
from reportgen.core.record import Shape
from reportgen.core.table import Columns, Floats, Rows, Selection, count_of
from reportgen.core.terms import Term
from reportgen.features.design import Design
from reportgen.features.encodings import UNSEEN_SLOT, CategoryEncoding
from reportgen.features.response import Response
from reportgen.features.sample import Sample


@dataclass(frozen=True)
class Coefficients:
    """In the data's units."""

    intercept: float | None
    terms: list[tuple[Term, float]]
    nonzero: int


@dataclass(frozen=True, eq=False)
class WeightedSum:
    """A fit as weights on its design's first columns."""

    design: Design
    response: Response
    weights: Floats

    def standardised(self, sample: Sample) -> Floats:
        """wⱼ · sd(xⱼ) / sd(y)"""
        spread = sample.factor(self.design, self.response).spread
        return self.weights * spread[: len(self.weights)] / (spread[-1] or np.nan)


@dataclass(frozen=True, eq=False)
class Part:
    """One summand of a fit, on its own scale."""

    inputs: tuple[str, ...]
    evaluate: Callable[[Columns, Selection], Floats | float]


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit(ABC):
    response: Response
    converged: bool = True
    losses: list[tuple[int, float]] = field(default_factory=list)  # epoch and training MSE
    dispersion: float | None = None  # a negative binomial's

    @property
    @abstractmethod
    def shape(self) -> Shape: ...

    @property
    @abstractmethod
    def inputs(self) -> list[str]:
        """The columns that it reads."""

    @property
    @abstractmethod
    def width(self) -> int:
        """How many numbers it holds per row while predicting."""

    @classmethod
    @abstractmethod
    def evaluate(cls, fits: Sequence[Self], columns: Columns, rows: Selection) -> Floats:
        """Fits × rows on each response's scale, for fits that share their work."""

    @abstractmethod
    def for_new_rows(self, everything: Sample) -> Self:
        """An all-row fit, made ready for gaps and levels that the table never had."""

    @abstractmethod
    def save(self) -> SavedFit: ...

    @classmethod
    @abstractmethod
    def load(cls, saved: Any, attachment: Any) -> Self:
        """From what `save` and `attachment` gave."""

    @property
    def needs(self) -> list[str]:
        """Its inputs and any exposure. Without that, it predicts per unit."""
        return list(dict.fromkeys([*self.inputs, *filter(None, [self.response.exposure])]))

    @property
    def categories(self) -> list[CategoryEncoding]:
        """Whatever it reads as levels, which a formula may make of numbers and dates too."""
        return []

    def unseen_values(self, columns: Columns) -> list[tuple[str, Any]]:
        """For the levels that a formula makes: a column, and which of its rows have a new one."""
        return [
            (each.sources[0], each.slots(columns, slice(None)) == UNSEEN_SLOT)
            for each in self.categories
            if each.by and each.read(columns) is not columns.get(each.column)
        ]

    @property
    def follows_trends(self) -> bool:
        """Whether its predictions go on rising where the data stopped."""
        return True

    def interactions(self) -> list[tuple[str, str]]:
        """The pairs of columns that it found to act together, strongest first."""
        return []

    def parts(self) -> list[Part]:
        """What it is the sum of. The fewer columns each reads, the quicker it is explained."""
        return [Part(tuple(self.inputs), lambda c, rows: self.evaluate([self], c, rows)[0])]

    def along(self, order: Sequence[str], start: Columns, end: Columns, rows: Selection) -> Floats:
        """Steps × rows on its own scale, as these columns change from `start` to `end` in turn.

        All rows of `start` are alike.
        """
        columns, parts = dict(start), self.parts()
        values: dict[int, Floats | float] = {}
        totals = np.zeros((len(order), count_of(rows)))
        for name, total in zip(order, totals, strict=True):
            columns[name] = end[name]
            for at, part in enumerate(parts):
                if at not in values or name in part.inputs:
                    values[at] = part.evaluate(columns, rows)
                total += values[at]
        return totals

    def attachment(self) -> Any:
        """A library's object that JSON cannot hold, to be stored beside it."""
        return None

    def shares_work_with(self, other: "Fit") -> bool:
        return other is self

    def errors_from_factor(self, fits: Sequence[Self], sample: Sample) -> Floats | None:
        """The mean squared errors of a batch like this fit, where they need no pass over rows."""
        return None

    def coefficients(self) -> Coefficients | None:
        return None

    def weighted_sum(self) -> WeightedSum | None:
        return None

    def term_count(self) -> int | None:
        """The degrees of freedom that it spends beside the intercept, where they can be counted."""
        return None

    def uses(self, column: str) -> bool:
        return column in self.inputs

    def predict(self, columns: Columns, rows: Rows | int) -> Floats:
        return predict_together([self], columns, rows)[0]


@dataclass(frozen=True, eq=False, kw_only=True)
class MatrixFit(Fit):
    """A fit that sees the table through one design."""

    design: Design

    @property
    def inputs(self) -> list[str]:
        return list(self.design.encoder.blocks_by_column)

    @property
    def width(self) -> int:
        return self.design.width

    @property
    def categories(self) -> list[CategoryEncoding]:
        return self.design.encoder.categories

    def shares_work_with(self, other: Fit) -> bool:
        return isinstance(other, type(self)) and other.design is self.design

    def for_new_rows(self, everything: Sample) -> Self:
        def median_of(name: str) -> float:
            profile = everything.profile(name)
            return profile.median if profile else 0.0

        return replace(self, design=self.design.for_new_rows(everything.columns, median_of))

    def saved_parts(self) -> dict[str, Any]:
        return {"design": self.design.save(), "response": SavedResponse(**dict(self.response))}

    @staticmethod
    def loaded_parts(saved: SavedMatrixFit) -> dict[str, Any]:
        return {"design": Design.load(saved.design), "response": Response(**dict(saved.response))}


def work_groups(fits: Sequence[Fit]) -> list[list[int]]:
    """The positions of the fits that can be evaluated together."""
    groups: list[list[int]] = []
    for at, fit in enumerate(fits):
        group = next((each for each in groups if fits[each[0]].shares_work_with(fit)), None)
        if group is None:
            groups.append([at])
        else:
            group.append(at)
    return groups


def evaluate_together(fits: Sequence[Fit], columns: Columns, rows: Selection) -> Floats:
    """Fits × rows on each fit's own scale, building each distinct design's matrix once."""
    values = np.empty((len(fits), count_of(rows)))
    for group in work_groups(fits):
        members = [fits[at] for at in group]
        values[group] = members[0].evaluate(members, columns, rows)
    return values


def predict_per_unit(fits: Sequence[Fit], columns: Columns, rows: Selection) -> Floats:
    values = evaluate_together(fits, columns, rows)
    for at, fit in enumerate(fits):
        values[at] = fit.response.restore(values[at])
    return values


def predict_block(fits: Sequence[Fit], columns: Columns, rows: Selection) -> Floats:
    values = predict_per_unit(fits, columns, rows)
    if fits[0].response.exposure:
        values *= fits[0].response.exposures(columns, rows)
    return values


def scaled_predictions(fit: Fit, columns: Columns, rows: Rows) -> Floats:
    """On the fit's own scale."""
    values = np.empty(len(rows))

    def fill(part: slice) -> None:
        values[part] = fit.evaluate([fit], columns, rows[part])[0]

    for_blocks(len(rows), fit.width, fill)
    return values


def block_width(fits: Sequence[Fit]) -> int:
    return max(len(fits), *(fit.width for fit in fits))


def predict_together(fits: Sequence[Fit], columns: Columns, rows: Rows | int) -> Floats:
    """Fits × rows in the target's units. A count in place of `rows` means all of them."""
    count = rows if isinstance(rows, int) else len(rows)
    predicted = np.empty((len(fits), count))

    def fill(part: slice) -> None:
        selection = part if isinstance(rows, int) else rows[part]
        predicted[:, part] = predict_block(fits, columns, selection)

    for_blocks(count, block_width(fits), fill)
    return predicted
