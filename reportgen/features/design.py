"""A model's matrix: the encoded columns, with powers and products of the numbers if asked."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from reportgen.core.model_format import SavedDesign
from reportgen.core.table import Columns, Floats, Selection
from reportgen.core.terms import INTERCEPT, Term
from reportgen.features.bases import PARTS, ProductEncoding
from reportgen.features.clock_encoding import ClockEncoding
from reportgen.features.compact import LevelMeansEncoding, RawEncoding
from reportgen.features.encoder import Encoder
from reportgen.features.encodings import (
    Encoding,
    MedianOf,
    NumberEncoding,
)
from reportgen.features.formula_encoding import FunctionEncoding, InteractionEncoding

Monomial = tuple[int, ...]  # positions of encoded terms, one per factor

ENCODINGS: dict[str, type[Encoding]] = {
    "number": NumberEncoding,
    "clock": ClockEncoding,
    "product": ProductEncoding,
    "raw": RawEncoding,
    "level_means": LevelMeansEncoding,
    "function": FunctionEncoding,
    "interaction": InteractionEncoding,
    **PARTS,
}


def product_count(numbers: int, degree: int, interaction_only: bool) -> int:
    if interaction_only:
        return sum(math.comb(numbers, order) for order in range(2, degree + 1))
    return math.comb(numbers + degree, degree) - 1 - numbers


@dataclass(frozen=True)
class Design:
    """Products are taken of centred and scaled numbers, since raw powers lose their digits.

    They are ordered by degree, so a lower degree's matrix is the first columns of a higher one's.
    """

    encoder: Encoder
    degree: int = 1
    interaction_only: bool = False
    centre: tuple[float, ...] = ()  # per encoded term; empty at degree 1
    scale: tuple[float, ...] = ()

    def save(self) -> SavedDesign:
        return SavedDesign(
            encodings=[encoding.model_dump() for encoding in self.encoder.encodings],
            degree=self.degree,
            interaction_only=self.interaction_only,
            centre=self.centre,
            scale=self.scale,
        )

    @classmethod
    def load(cls, saved: SavedDesign) -> "Design":
        encodings = tuple(ENCODINGS[each.kind](**dict(each)) for each in saved.encodings)
        return cls(
            Encoder(encodings), saved.degree, saved.interaction_only, saved.centre, saved.scale
        )

    def for_new_rows(self, columns: Columns, median_of: MedianOf) -> "Design":
        encodings = (each.for_new_rows(columns, median_of) for each in self.encoder.encodings)
        return replace(self, encoder=Encoder(tuple(encodings)))

    @cached_property
    def monomials(self) -> list[Monomial]:
        numbers = [at for at, term in enumerate(self.encoder.terms) if term.kind == "number"]
        choose = (
            itertools.combinations
            if self.interaction_only
            else itertools.combinations_with_replacement
        )
        products = [each for order in range(2, self.degree + 1) for each in choose(numbers, order)]
        return [(at,) for at in range(self.encoder.width)] + products

    @property
    def width(self) -> int:
        return len(self.monomials) if self.centre else self.encoder.width

    @cached_property
    def terms(self) -> list[Term]:
        terms = list(self.encoder.terms)
        for monomial in self.monomials[len(terms) :]:
            powers = [(terms[at].name, power) for at, power in Counter(monomial).items()]
            name = "*".join(name if power == 1 else f"{name}^{power}" for name, power in powers)
            terms.append(Term(name=name, kind="product", powers=powers))
        taken = {INTERCEPT}
        for at, term in enumerate(terms):  # a column may be named `x^2`, or `Intercept`
            while terms[at].name in taken:
                terms[at] = term.model_copy(update={"name": f"{terms[at].name}'"})
            taken.add(terms[at].name)
        return terms

    def matrix(self, columns: Columns, rows: Selection, spare: int = 0) -> Floats:
        """Rows × width, with `spare` unset columns at the end for the caller."""
        if not self.centre:
            return self.encoder.encode(columns, rows, spare)
        encoded = self.encoder.encode(columns, rows)
        matrix = np.empty((len(encoded), self.width + spare), order="F")
        first = self.encoder.width
        matrix[:, :first] = (encoded - np.array(self.centre)) / np.array(self.scale)
        position = {monomial: at for at, monomial in enumerate(self.monomials)}
        for at, monomial in enumerate(self.monomials[first:], first):
            lower_degree, last_factor = position[monomial[:-1]], monomial[-1]
            np.multiply(matrix[:, lower_degree], matrix[:, last_factor], out=matrix[:, at])
        return matrix

    def to_data_units(self, coefficients: Floats) -> Floats:
        """Rewrites coefficients of [1, matrix] (along the first axis) for the raw terms."""
        return _change_of_basis(self) @ coefficients if self.centre else coefficients


@lru_cache(maxsize=4)  # an array kept on the design would break its equality
def _change_of_basis(design: Design) -> Floats:
    """Column j is matrix column j multiplied out, by the binomial theorem."""
    position = {monomial: at for at, monomial in enumerate([(), *design.monomials])}
    change = np.zeros((len(position), len(position)))
    for monomial, column in position.items():
        powers = Counter(monomial)
        for kept in itertools.product(*(range(power + 1) for power in powers.values())):
            factors = list(zip(powers, powers.values(), kept, strict=True))
            raw = tuple(at for at, _, times in factors for _ in range(times))
            change[position[raw], column] = math.prod(
                math.comb(power, times)
                * np.float64(-design.centre[at] / design.scale[at]) ** (power - times)
                / np.float64(design.scale[at]) ** times
                for at, power, times in factors
            )
    return change
