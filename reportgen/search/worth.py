"""What a regression would lose without each column, were it fitted again."""

import itertools
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import special

from reportgen.core.table import Floats, Rows
from reportgen.features.overlap import RIDGE, Overlap, Spans, find_overlap
from reportgen.models.readable import Worth

ALIASED = 1e5  # a variance this many times inflated belongs to a term that others add up to
TESTED = 20
SEPARABLE = 0.01
TWINS = 0.9  # of each other's variance
ONE_BY_ONE = 40  # a larger set sheds a quarter of its excess at a time
LITTLE = 0.05  # of what an overlapping set is worth


@dataclass(frozen=True, eq=False)
class Correlations:
    """Of some rows' terms, and last of the target."""

    matrix: Floats
    spans: Spans  # a product lies in the spans of both its columns
    rows: int

    @classmethod
    def of(cls, terms: Floats, y: Floats, roots: Floats, spans: Spans) -> "Correlations":
        both = np.column_stack([terms, y])
        both -= both[0].copy()  # so that a constant becomes exactly nil
        both -= np.average(both, axis=0, weights=np.square(roots))
        both *= roots[:, None]
        both /= np.maximum(np.linalg.norm(both, axis=0), 1e-300)
        return cls(both.T @ both, spans, len(y))

    def only(self, names: Collection[str]) -> "Correlations":
        """Their terms and the target, with all the other terms taken out of both."""
        own = np.unique(np.concatenate([self.spans[name] for name in names]))
        # From the one inverse of all the terms, since a wide table may have hundreds of sets.
        terms, weights = np.linalg.inv(self._inverse[np.ix_(own, own)]), self._weights[own]
        with_y = terms @ weights
        left = np.empty((len(own) + 1, len(own) + 1))
        left[:-1, :-1] = terms - RIDGE * np.eye(len(own))
        left[-1, :-1] = left[:-1, -1] = with_y
        left[-1, -1] = self._unexplained + weights @ with_y
        spans = {name: own.searchsorted(self.spans[name]) for name in names}
        return Correlations(left, spans, self.rows - (len(self._inverse) - len(own)))

    def without(self, names: Collection[str]) -> "Correlations":
        """A product goes with either of its columns."""
        is_kept = np.ones(len(self.matrix), bool)
        is_kept[[place for name in names for place in self.spans[name]]] = False
        kept = np.flatnonzero(is_kept)
        spans = {
            name: kept.searchsorted(span[is_kept[span]])
            for name, span in self.spans.items()
            if name not in names
        }
        return Correlations(self.matrix[np.ix_(kept, kept)], spans, self.rows)

    @cached_property
    def _inverse(self) -> Floats:
        terms = self.matrix[:-1, :-1]
        return np.asarray(np.linalg.inv(terms + RIDGE * np.eye(len(terms))))

    @cached_property
    def _weights(self) -> Floats:
        return self._inverse @ self.matrix[:-1, -1]

    @cached_property
    def _unexplained(self) -> float:
        return max(float(self.matrix[-1, -1] - self._weights @ self.matrix[:-1, -1]), 0)

    @cached_property
    def _noise(self) -> float:
        """The share of the variance that one term of pure noise would seem to explain."""
        rank = len(self._inverse) - RIDGE * float(np.trace(self._inverse))
        return float(self._unexplained / max(self.rows - 1 - rank, 1))

    @property
    def explained(self) -> float:
        return 1 - self._noise * (self.rows - 1)

    def loss(self, names: Collection[str]) -> float:
        """Less what chance gives so many terms."""
        seen, terms = self._seen(names) if names else (0.0, 0)
        return seen - self._noise * terms

    def p_value(self, names: Collection[str]) -> float:
        seen, terms = self._seen(names)
        freedom = max(self.rows - len(self.matrix), 1)
        return float(special.fdtrc(terms, freedom, np.divide(seen, terms * self._noise)))

    def _seen(self, names: Collection[str]) -> tuple[float, int]:
        """bᵀ V⁻¹ b over their terms, and how many of those no others add up to."""
        span: Rows = np.unique(np.concatenate([self.spans[name] for name in names]))
        sizes, directions = np.linalg.eigh(self._inverse[np.ix_(span, span)])
        seen = np.square(self._weights[span] @ directions) / sizes
        return float(seen.sum()), int(np.count_nonzero(sizes < ALIASED))


def worth_of(
    full: Correlations,
    straight: Correlations,
    key: Collection[str],
    copies: dict[str, str],
    may_follow: bool,
) -> Worth:
    """`straight` has only each column's own terms. Nothing follows the groups' key."""
    losses = {name: full.loss([name]) for name in full.spans}
    overlap = find_overlap(straight.matrix, straight.spans, straight.rows, copies)
    sets, p_values = [], {}
    followers: dict[str, list[str]] = {}
    for members in overlap.sets:
        own = full.only(members)
        kept = [name for name in members if name not in copies]
        if may_follow and not set(members) & set(key):
            kept = _separable(own.without(set(members) - set(kept)), overlap)
        for name in (each for each in members if each not in kept):
            nearest = max(kept, key=partial(overlap.between, name))
            followers.setdefault(copies[name] if copies.get(name) in kept else nearest, []).append(
                name
            )
        first = _best_alone(own, [name for name in kept if name in key] or kept)
        sets.append([first, *(name for name in members if name != first)])
        losses[first], p_values[first] = full.loss(members), full.p_value(members)
    wanted = sorted(losses, key=lambda name: (name not in key, -losses[name]))[:TESTED]
    return Worth(
        explained=full.explained,
        losses={name: max(loss, 0.0) for name, loss in losses.items()},
        p_values={name: full.p_value([name]) for name in wanted},
        set_p_values=p_values,
        sets=sets,
        followers=followers,
    )


def _best_alone(own: Correlations, names: list[str]) -> str:
    """The one that best stands for them all."""
    return max(names, key=lambda name: round(own.without(set(own.spans) - {name}).loss([name]), 6))


def _separable(own: Correlations, overlap: Overlap) -> list[str]:
    """Drops, one by one, those that show nothing of their own beside the others, and near twins
    that add little. Of the columns that add up to each other, the last goes."""
    first, together = _best_alone(own, list(own.spans)), own.loss(own.spans)
    while len(own.spans) > 1:
        losses = {name: own.loss([name]) for name in reversed(own.spans) if name != first}

        def is_spare(name: str, own: Correlations = own, losses: dict[str, float] = losses) -> bool:
            has_twin = any(overlap.between(name, other) >= TWINS for other in own.spans)
            is_little = has_twin and losses[name] <= LITTLE * together
            return is_little or not own.p_value([name]) < SEPARABLE

        weakest = sorted(losses, key=lambda name: round(losses[name], 5))
        at_once = max((len(own.spans) - ONE_BY_ONE) // 4, 1)
        spare = set(itertools.islice(filter(is_spare, weakest), at_once))
        if not spare:
            break
        own = own.without(spare)
    return list(own.spans)
