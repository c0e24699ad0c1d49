"""How far filling a column's gaps with one value moves a straight regression's coefficients.

A filled row does not hold that column equal, so whatever goes with the column takes its effect.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from reportgen.core.table import Floats
from reportgen.features.encoder import Encoder, Recipe
from reportgen.features.overlap import RIDGE
from reportgen.features.response import Response
from reportgen.features.sample import Sample

FEWEST_ROWS, MOST_ROWS, MOST_CELLS = 5000, 20_000, 2_000_000
MOST_WORK = 1e10  # each column that is measured costs the cube of the terms
SPARE_ROWS = 5
CLEAR_EFFECT = 1.5  # in standard errors
CHANCE_TIES = 0.2  # about how often some unrelated term may seem tied to the column, at most

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Bias:
    shifts: Floats  # of each term, in its standard errors, if the blanks hide real values
    shown: float  # about 1 where the blank rows' targets bear that out, and 0 where they deny it


@dataclass(frozen=True, eq=False)
class Filled:
    """The regression on some rows with every gap filled and marked."""

    sample: Sample
    encoder: Encoder
    terms: Floats  # centred and of length 1, then a constant
    y: Floats

    @classmethod
    def of(cls, sample: Sample, recipe: Recipe, response: Response) -> "Filled":
        encoder = sample.encoder(recipe)
        wanted = np.clip(MOST_CELLS // (encoder.width + 1), FEWEST_ROWS, MOST_ROWS)
        sample = sample.thinned(int(wanted))
        terms = encoder.encode(sample.columns, sample.ascending(), spare=1)
        terms[:, -1] = 0
        terms -= terms[0].copy()  # so that a constant becomes exactly nil
        terms -= terms.mean(axis=0)
        terms[:, -1] = 1
        terms /= np.maximum(np.linalg.norm(terms, axis=0), 1e-300)
        y = response.scaled(sample.columns, sample.ascending())
        return cls(sample, encoder, terms, y - y.mean())

    def span(self, name: str) -> slice:
        """Without the mark of its gaps."""
        block = self.encoder.own_block(name)
        marks = sum(term.kind == "missing" for term in block.encoding.terms)
        return slice(block.span.start, block.span.stop - marks)

    def suspects(self, names: list[str]) -> list[str]:
        """As many as can be measured: those that go most with the target, and are most blank."""

        def threat(name: str) -> float:
            blank = self.sample.columns[name].missing()[self.sample.ascending()]
            return float(blank.mean() * np.linalg.norm(self.y @ self.terms[:, self.span(name)]))

        return sorted(names, key=threat, reverse=True)[: int(MOST_WORK / len(self._gram) ** 3) + 1]

    def bias(self, name: str, filled: Flags) -> Bias:
        """From the rows that have the column. `filled` marks which of the table's rows count."""
        rows, own = self.sample.ascending(), self.span(name)
        blank = self.sample.columns[name].missing()[rows]
        filled = filled[rows]
        spare = np.count_nonzero(~blank) - self._rank
        if spare < SPARE_ROWS or not filled.any():
            return Bias(np.zeros(len(self._gram)), 0.0)
        inverse = _inverse(self._gram - self.terms[blank].T @ self.terms[blank])
        weights = inverse @ (np.where(blank, 0, self.y) @ self.terms)
        noise = np.square(self.y - self.terms @ weights)[~blank].sum() / spare
        pull = np.linalg.solve(inverse[own, own], weights[own])
        explained = weights[own] @ pull
        if not explained > CLEAR_EFFECT**2 * noise:
            return Bias(np.zeros(len(self._gram)), 0.0)
        # What each other term would take over, were the column left out.
        taken = -inverse[:, own] @ pull
        beyond_chance = 2 * np.log(len(inverse) / CHANCE_TIES)
        is_tied = np.square(taken) * spare > beyond_chance * explained * np.diag(inverse)
        taken[own] = 0
        hidden = self.terms[filled] @ taken
        hidden -= hidden.mean()
        moments = hidden @ self.terms[filled]
        shifts = self._inverse @ moments
        unabsorbed = max(float(hidden @ hidden - moments @ shifts), 1e-300)
        shown = float(hidden @ self._residuals[filled] / unabsorbed)
        return Bias(np.where(is_tied, shifts / self._errors, 0), shown)

    @cached_property
    def t(self) -> Floats:
        return self._weights / self._errors

    @cached_property
    def _gram(self) -> Floats:
        return self.terms.T @ self.terms

    @cached_property
    def _inverse(self) -> Floats:
        return _inverse(self._gram)

    @cached_property
    def _rank(self) -> float:
        return len(self._gram) - RIDGE * float(np.trace(self._inverse))

    @cached_property
    def _weights(self) -> Floats:
        return self._inverse @ (self.y @ self.terms)

    @cached_property
    def _residuals(self) -> Floats:
        return self.y - self.terms @ self._weights

    @cached_property
    def _errors(self) -> Floats:
        noise = self._residuals @ self._residuals / max(len(self.y) - self._rank, 1)
        return np.maximum(np.sqrt(noise * np.diag(self._inverse)), 1e-300)


def _inverse(gram: Floats) -> Floats:
    return np.asarray(np.linalg.inv(gram + RIDGE * np.eye(len(gram))))
