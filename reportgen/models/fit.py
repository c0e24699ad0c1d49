"""Fitted models. They share one way of predicting, in blocks and several at a time."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from reportgen.core.parallel import for_blocks
from reportgen.core.record import Record, TransformName
from reportgen.core.result import FailureCode, FitFailure
from reportgen.core.table import Columns, Floats, Rows
from reportgen.core.terms import Term
from reportgen.features.design import Design
from reportgen.features.target import TRANSFORMS

Array = Annotated[
    Floats,
    PlainValidator(lambda values: np.asarray(values, float)),
    PlainSerializer(lambda values: values.tolist()),
]


class FitError(Exception):
    def __init__(self, code: FailureCode, message: str, losses: Any = ()) -> None:
        super().__init__(message)
        self.failure = FitFailure(code=code, message=message)
        self.losses = list(losses)

    def __reduce__(self) -> tuple[Any, ...]:
        return FitError, (self.failure.code, self.failure.message, self.losses)


class Fit(Record):
    design: Design
    transform: TransformName | None = None
    bias: float = 0.0  # see Transform.correct
    converged: bool = True
    losses: list[tuple[int, float]] = []  # epoch and training MSE, for gradient descent

    @classmethod
    def evaluate(cls, fits: Sequence[Self], matrix: Floats) -> Floats:
        """Fits × rows, on the transformed scale, for fits that share a design."""
        raise NotImplementedError

    def coefficients(self) -> tuple[float | None, list[tuple[Term, float]]] | None:
        """The intercept and the terms, in the data's units; None for a model without any."""
        return None

    def term_count(self) -> int | None:
        return None

    def uses(self, column: str) -> bool:
        return column in self.design.encoder.spans

    def restore(self, values: Floats) -> Floats:
        if self.transform is None:
            return values
        return TRANSFORMS[self.transform].correct(values, self.bias)

    def predict_encoded(self, encoded: Floats) -> Floats:
        return self.restore(self.evaluate([self], self.design.expand(encoded))[0])

    def predict(self, columns: Columns, rows: Rows | int) -> Floats:
        return predict_together([self], columns, rows)[0]


class LinearFit(Fit):
    kind: Literal["linear"] = "linear"
    intercept: float | None
    weights: Array  # of the design's first columns; a lower degree leaves the last ones out

    @classmethod
    def stack(cls, fits: Sequence[Self]) -> tuple[Floats, Floats]:
        weights = np.zeros((len(fits), fits[0].design.width))
        for row, fit in zip(weights, fits, strict=True):
            row[: len(fit.weights)] = fit.weights
        return np.array([fit.intercept or 0.0 for fit in fits]), weights

    @classmethod
    def evaluate(cls, fits: Sequence[Self], matrix: Floats) -> Floats:
        intercepts, weights = cls.stack(fits)
        return weights @ matrix.T + intercepts[:, None]

    def coefficients(self) -> tuple[float | None, list[tuple[Term, float]]]:
        intercept, *weights = self.design.to_data_units(np.append(*self.stack([self]))).tolist()
        terms = zip(self.design.terms[: len(self.weights)], weights, strict=False)
        return None if self.intercept is None else intercept, list(terms)

    def term_count(self) -> int:
        return int(np.count_nonzero(self.weights))

    def uses(self, column: str) -> bool:
        return super().uses(column) and bool(self.weights[self.design.encoder.spans[column]].any())


def evaluate_together(fits: Sequence[Fit], columns: Columns, rows: Rows | slice) -> Floats:
    """Fits × rows on each fit's own scale, building each distinct design's matrix once."""
    groups: list[list[int]] = []
    for at, fit in enumerate(fits):
        for group in groups:
            first = fits[group[0]]
            if type(first) is type(fit) and (first.design is fit.design):
                group.append(at)
                break
        else:
            groups.append([at])
    values = np.empty((len(fits), rows.stop - rows.start if isinstance(rows, slice) else len(rows)))
    for group in groups:
        members = [fits[at] for at in group]
        values[group] = members[0].evaluate(members, members[0].design.matrix(columns, rows))
    return values


def predict_block(fits: Sequence[Fit], columns: Columns, rows: Rows | slice) -> Floats:
    values = evaluate_together(fits, columns, rows)
    for at, fit in enumerate(fits):
        if fit.transform:
            values[at] = fit.restore(values[at])
    return values


def block_width(fits: Sequence[Fit]) -> int:
    return max(len(fits), *(fit.design.width for fit in fits))


def predict_together(fits: Sequence[Fit], columns: Columns, rows: Rows | int) -> Floats:
    """Fits × rows in the target's units. A count in place of `rows` means all of them."""
    count = rows if isinstance(rows, int) else len(rows)
    predicted = np.empty((len(fits), count))

    def fill(part: slice) -> None:
        selection = part if isinstance(rows, int) else rows[part]
        predicted[:, part] = predict_block(fits, columns, selection)

    for_blocks(count, block_width(fits), fill)
    return predicted
