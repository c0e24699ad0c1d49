"""Terms for a model that is only read and never stored: curves, products and group means."""

from typing import Self

import numpy as np

from reportgen.core.table import Columns, Floats, Selection
from reportgen.core.terms import GROUP_MEAN, MISSING_LEVEL, Term
from reportgen.features.compact import LevelMeansEncoding
from reportgen.features.encodings import Encoding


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
