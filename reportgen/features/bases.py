"""Encodings that let a weighted sum bend: splines, whole numbers as levels, and products."""

from functools import lru_cache
from typing import Self

import numpy as np

from reportgen.core.model_format import SavedPart, SavedProduct, SavedSpline, SavedSteps
from reportgen.core.table import Columns, Floats, Rows, Selection
from reportgen.features.encodings import CategoryEncoding, ColumnEncoding, DateEncoding, Encoding

MANY_KNOTS = 16
MAX_STEPS, MIN_ROWS_PER_STEP = 32, 5


class SplineEncoding(SavedSpline, ColumnEncoding):
    """Running sums of quadratic B-splines. Each rises from 0 to 1, and is flat beyond the data.

    A ridge penalty on their weights is one on the steps between neighbouring B-splines.
    """

    @classmethod
    def learn(cls, column: str, values: Floats, inner_knots: int) -> Self:
        """`values` have no gaps, and are not all the same."""
        shares = np.linspace(0, 1, inner_knots + 2)
        if inner_knots >= MANY_KNOTS:  # enough to follow the tails, where values lie far apart
            shares = (1 - np.cos(np.pi * shares)) / 2
        knots = np.unique(np.quantile(values, shares))
        if len(knots) < 3:  # nearly all the rows share one value
            knots = np.unique(np.quantile(np.unique(values), [0, 0.5, 1]))
        return cls(column=column, fill=float(np.median(values)), knots=tuple(knots.tolist()))

    @property
    def width(self) -> int:
        return len(self.knots)

    def write(self, columns: Columns, rows: Selection, out: Floats) -> None:
        values = np.nan_to_num(columns[self.column].values[rows], nan=self.fill)
        _write_rising(np.array(self.knots), np.clip(values, self.knots[0], self.knots[-1]), out)


def _write_rising(knots: Floats, values: Floats, out: Floats) -> None:
    """Each term is the area so far under a triangle that peaks at its knot.

    Between two knots only their own terms move; earlier ones are at 1, and later ones at 0.
    """
    padded = np.concatenate([knots[:1], knots, knots[-1:]])
    bases, gaps = padded[2:] - padded[:-2], np.diff(knots)
    at, rows = np.searchsorted(knots[1:-1], values, side="right"), np.arange(len(values))
    passed = (values - knots[at]) / gaps[at]
    np.less(np.arange(len(knots)), at[:, None], out=out, casting="unsafe")
    out[rows, at] = 1 - np.square(1 - passed) * (gaps / bases[:-1])[at]
    out[rows, at + 1] = np.square(passed) * (gaps / bases[1:])[at]


class StepsEncoding(SavedSteps, ColumnEncoding):
    """A term for each of a number's few values."""

    @staticmethod
    def suits(distinct: int, rows: int) -> bool:
        """Two values need only a line, and each of more needs rows of its own."""
        return 2 < distinct <= min(MAX_STEPS, rows // MIN_ROWS_PER_STEP)

    @property
    def width(self) -> int:
        return len(self.values)

    def write(self, columns: Columns, rows: Selection, out: Floats) -> None:
        out[:] = columns[self.column].values[rows, None] == np.array(self.values)


class ProductEncoding(SavedProduct, Encoding):
    """Every term of one encoding times every term of another, each about its mean."""

    @classmethod
    def learn(cls, first: Encoding, second: Encoding, columns: Columns, rows: Rows) -> Self:
        return cls(
            parts=(first.model_dump(), second.model_dump()),
            means=[each.matrix(columns, rows).mean(axis=0).tolist() for each in (first, second)],
        )

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(part.column for part in self.parts)

    @property
    def width(self) -> int:
        return len(self.means[0]) * len(self.means[1])

    def write(self, columns: Columns, rows: Selection, out: Floats) -> None:
        first, second = (
            _live_part(part).matrix(columns, rows) - means
            for part, means in zip(self.parts, self.means, strict=True)
        )
        across = second.shape[1]
        for at, term in enumerate(first.T):
            np.multiply(term[:, None], second, out=out[:, at * across : (at + 1) * across])


PARTS: dict[str, type[Encoding]] = {
    "category": CategoryEncoding,
    "date": DateEncoding,
    "spline": SplineEncoding,
    "steps": StepsEncoding,
}


@lru_cache(maxsize=1024)
def _live_part(saved: SavedPart) -> Encoding:
    return PARTS[saved.kind](**dict(saved))
