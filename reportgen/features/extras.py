"""Terms for a model that is only read and never stored: curves, products and group means."""

from typing import Self

import numpy as np

from reportgen.core.table import Columns, Floats, Selection
from reportgen.core.terms import GROUP_MEAN, MISSING_LEVEL, Term
from reportgen.features.compact import LevelMeansEncoding
from reportgen.features.encodings import ColumnEncoding, Encoding


class Joint(Encoding):
    """One basis as it is, or every term of one encoding times every term of another."""

    parts: tuple[Encoding, ...]

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(name for part in self.parts for name in part.sources)

    @property
    def width(self) -> int:
        return int(np.prod([part.width for part in self.parts]))

    @property
    def terms(self) -> list[Term]:
        stem = "*".join(self.sources)
        return [Term(name=f"{stem} ({at + 1})", kind="parameter") for at in range(self.width)]

    def write(self, columns: Columns, rows: Selection, out: Floats) -> None:
        product, *others = (part.matrix(columns, rows).T for part in self.parts)
        for terms in others:
            product = (product[:, None] * terms).reshape(-1, len(out))
        out[:] = product.T


class Ramp(ColumnEncoding):
    """0 up to `start` and 1 from `end`, with an S between them."""

    start: float
    end: float
    fill: float

    @property
    def width(self) -> int:
        return 1

    def write(self, columns: Columns, rows: Selection, out: Floats) -> None:
        values = np.nan_to_num(columns[self.column].values[rows], nan=self.fill)
        passed = np.clip((values - self.start) / (self.end - self.start), 0, 1)
        out[:, 0] = np.square(passed) * (3 - 2 * passed)


class Corners(ColumnEncoding):
    """Beside a line, a level for each of these values. Those between them lie on the way."""

    values: tuple[float, ...]
    fill: float

    @property
    def width(self) -> int:
        return len(self.values) - 1

    def write(self, columns: Columns, rows: Selection, out: Floats) -> None:
        values = np.nan_to_num(columns[self.column].values[rows], nan=self.fill)
        for at, heights in enumerate(np.eye(len(self.values))[1:]):
            out[:, at] = np.interp(values, self.values, heights)


class GroupMean(LevelMeansEncoding):
    """A term's mean in each group. Beside it, the term's own weight is that within groups."""

    of: str

    @classmethod
    def of_term(cls, term: Term, values: Floats, columns: Columns, key: str) -> Self:
        codes, names = columns[key].values + 1, (MISSING_LEVEL, *columns[key].levels)
        counts = np.bincount(codes, minlength=len(names))
        means = np.bincount(codes, values, len(names))[counts > 0] / counts[counts > 0]
        return cls(
            column=key,
            of=term.name,
            levels=tuple(names[code] for code in np.flatnonzero(counts)),
            means=tuple(means.tolist()),
            overall=float(values.mean()),
        )

    @property
    def terms(self) -> list[Term]:
        name = f"{self.of}[{GROUP_MEAN}]"
        return [Term(name=name, kind="group_mean", column=self.of, part=GROUP_MEAN)]
