"""Sets of columns that carry much the same information."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.core.table import Floats, Rows

MOSTLY_REPEATED = 0.8  # of a column's variance, by all the others: a VIF of 5
PARTNER = 0.5  # by one of them alone
EXACTLY_REPEATED = 0.99
SAME_ORDER = 0.9999
RIDGE = 1e-6  # any less, and an inverse with aliased terms loses the digits of the others
RANKED_ROWS = 2000

Spans = dict[str, Rows]  # each column's places in a matrix


@dataclass(frozen=True)
class Overlap:
    sets: list[list[str]]
    names: list[str]
    shares: Floats  # names × names: how much of either the other explains

    def between(self, first: str, second: str) -> float:
        return float(self.shares[self._places[first], self._places[second]])

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.names)}


def find_overlap(products: Floats, spans: Spans, rows: int, copies: dict[str, str]) -> Overlap:
    """`products` are the correlations of the terms, and last of the target.

    A category or a date stands in as the sum of its terms that best follows the target.
    """
    names = list(spans)
    if len(names) < 2:
        return Overlap([], names, np.zeros((1, 1)))
    terms = products[:-1, :-1] + RIDGE * np.eye(len(products) - 1)
    scores = np.zeros((len(terms), len(names)))
    for at, span in enumerate(spans.values()):
        own = terms[np.ix_(span, span)]
        weights = np.linalg.solve(own, products[span, -1]) if len(span) > 1 else np.ones(1)
        scores[span, at] = weights / (np.sqrt(weights @ own @ weights) or 1)
    with_terms, inverse = terms @ scores, np.linalg.inv(terms)
    by_one, by_all = np.zeros((len(names), len(names))), np.zeros(len(names))
    for at, span in enumerate(spans.values()):
        block, own = np.ix_(span, span), scores[span, at]
        shares = (np.linalg.solve(terms[block], with_terms[span]) * with_terms[span]).sum(axis=0)
        by_one[:, at] = _beyond_chance(shares, len(span), rows)
        left = own @ np.linalg.solve(inverse[block], own)
        by_all[at] = _beyond_chance(1 - left, len(terms) - len(span), rows) if own.any() else 0
    np.fill_diagonal(by_one, 0)
    linked, partial = by_one >= MOSTLY_REPEATED, scores.T @ inverse @ scores
    for at in np.flatnonzero(by_all >= MOSTLY_REPEATED).tolist():
        partner = by_one[at].argmax()
        linked[at, partner] |= by_one[at, partner] >= PARTNER
        if by_all[at] >= EXACTLY_REPEATED:  # with whichever columns add up to it
            linked[at] |= np.square(partial[at]) > PARTNER * partial[at, at] * np.diag(partial)
    for copy, original in copies.items():
        linked[names.index(copy), names.index(original)] = True
    return Overlap(_connected(linked, names), names, np.maximum(by_one, by_one.T))


def monotone_copies(numbers: dict[str, Floats]) -> dict[str, str]:
    """Each column that only restates an earlier one, as its log or its square does."""
    if len(numbers) < 2:
        return {}
    names, step = list(numbers), 1 + len(next(iter(numbers.values()))) // RANKED_ROWS
    ranks = np.array([np.unique(each[::step], return_inverse=True)[1] for each in numbers.values()])
    is_copy = np.tril(np.abs(np.nan_to_num(np.corrcoef(ranks))) > SAME_ORDER, -1)
    return {names[at]: names[row.argmax()] for at, row in enumerate(is_copy) if row.any()}


def _beyond_chance(share: Floats, terms: int, rows: int) -> Floats:
    return 1 - (1 - share) * (rows - 1) / max(rows - 1 - terms, 1)


def _connected(linked: np.ndarray, names: list[str]) -> list[list[str]]:
    labels = np.arange(len(names))
    for first in np.flatnonzero(linked.any(axis=1)):
        joined = labels[np.append(first, np.flatnonzero(linked[first]))]
        labels[np.isin(labels, joined)] = joined[-1]
    shared = np.flatnonzero(np.bincount(labels) > 1)
    return [[names[at] for at in np.flatnonzero(labels == label)] for label in shared]
