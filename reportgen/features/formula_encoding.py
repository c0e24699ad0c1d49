"""A formula's term as numbers: the products of its parts' columns."""

import itertools
import math
from functools import lru_cache
from typing import Any, Self

import numpy as np

from reportgen.core.model_format import SavedCategory, SavedFormulaTerm, SavedFunction
from reportgen.core.table import Columns, Floats, Selection
from reportgen.core.terms import Term
from reportgen.features.encodings import CategoryEncoding, Encoding, MedianOf
from reportgen.features.expressions import values_of
from reportgen.features.notation import Call, Constant, columns_in, parse, written


class FunctionEncoding(SavedFunction, Encoding):
    """Arithmetic on columns, or a basis of it. A gap takes its column's median first."""

    @property
    def sources(self) -> tuple[str, ...]:
        return columns_in(parse(self.expression))

    @property
    def is_straight(self) -> bool:
        return False

    @property
    def width(self) -> int:
        if self.basis == "bs":
            return len(self.knots) - 2 + self.degree
        if self.basis == "ns":
            return len(self.knots) - 1
        return self.degree if self.basis == "poly" else 1

    @property
    def terms(self) -> list[Term]:
        value, column = parse(self.expression), self.sources[0]
        names = [text := written(value)]
        if self.basis == "missing":
            return [Term(name=f"{text}[missing]", kind="missing", column=column, part="missing")]
        if self.basis == "poly":
            powers = range(2, self.degree + 1)
            names += [written(Call("^", (value, Constant(float(each))))) for each in powers]
        elif self.basis in ("bs", "ns"):
            names = [f"{self.basis}({text})[{at + 1}]" for at in range(self.width)]
        elif self.basis != "value":
            names = [f"{self.basis}({text})"]
        return [
            Term(name=name, kind="number" if name == column else "function", column=column)
            for name in names
        ]

    def for_new_rows(self, columns: Columns, median_of: MedianOf) -> Self:
        numbers = (name for name in self.sources if columns[name].kind != "category")
        return self.model_copy(update={"fills": tuple((name, median_of(name)) for name in numbers)})

    def write(self, columns: Columns, rows: Selection, out: Floats) -> None:
        if self.basis == "missing":
            out[:, 0] = np.isnan(columns[self.sources[0]].values[rows])
            return
        values = values_of(parse(self.expression), columns, rows, dict(self.fills))
        if self.basis in ("bs", "ns"):
            spline = _spline(self.knots, self.degree, natural=self.basis == "ns")
            within = np.clip(values, self.knots[0], self.knots[-1])
            out[:] = spline(within)
            beyond = np.flatnonzero(values != within)  # it goes on in a straight line
            out[beyond] += spline(within[beyond], nu=1) * (values - within)[beyond, None]
        elif self.basis == "poly":
            out[:] = values[:, None] ** np.arange(1, self.degree + 1)
        else:
            out[:, 0] = (values - self.centre) / self.scale


@lru_cache(maxsize=256)
def _spline(knots: tuple[float, ...], degree: int, natural: bool) -> Any:
    """R's bs or ns: B-splines without the first, and for ns without a bend at either end."""
    from scipy.interpolate import BSpline

    padded = np.pad(knots, degree, mode="edge")
    weights = np.eye(len(knots) + degree - 1)[:, 1:]
    if natural:
        bends = BSpline(padded, weights, degree)([knots[0], knots[-1]], nu=2)
        weights = weights @ np.linalg.qr(bends.T, mode="complete")[0][:, 2:]
    return BSpline(padded, weights, degree)


class InteractionEncoding(SavedFormulaTerm, Encoding):
    @classmethod
    def of(cls, parts: list[Encoding]) -> Self:
        return cls(parts=[each.model_dump() for each in parts])

    @property
    def factors(self) -> list[Encoding]:
        return list(map(_live, self.parts))

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for each in self.factors for name in each.sources))

    @property
    def is_straight(self) -> bool:
        return False

    @property
    def categories(self) -> list[CategoryEncoding]:
        return [category for each in self.factors for category in each.categories]

    @property
    def width(self) -> int:
        return math.prod(each.width for each in self.factors)

    @property
    def terms(self) -> list[Term]:
        return [
            Term(name="*".join(map(_bracketed, factors)), kind="product", factors=list(factors))
            for factors in itertools.product(*(each.terms for each in self.factors))
        ]

    def for_new_rows(self, columns: Columns, median_of: MedianOf) -> Self:
        return self.of([each.for_new_rows(columns, median_of) for each in self.factors])

    def write(self, columns: Columns, rows: Selection, out: Floats) -> None:
        product, *others = (each.matrix(columns, rows) for each in self.factors)
        for other in others:
            width = product.shape[1] * other.shape[1]
            product = (product[:, :, None] * other[:, None, :]).reshape(len(out), width)
        out[:] = product


def _bracketed(term: Term) -> str:
    """(a + b)*c must not read as a + b*c."""
    depths = itertools.accumulate((letter == "(") - (letter == ")") for letter in term.name)
    is_open = any(c == " " and not depth for c, depth in zip(term.name, depths, strict=True))
    return f"({term.name})" if term.kind == "function" and is_open else term.name


@lru_cache(maxsize=4096)
def _live(saved: SavedCategory | SavedFunction) -> Encoding:
    live = CategoryEncoding if saved.kind == "category" else FunctionEncoding
    return live(**dict(saved))
