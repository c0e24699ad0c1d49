"""What a regression would lose without each column, were it fitted again."""

import itertools
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import special

from reportgen.core.table import Floats, Rows
from reportgen.features.overlap import (
    EXACTLY_REPEATED,
    MOSTLY_REPEATED,
    RIDGE,
    Overlap,
    Spans,
    find_overlap,
)
from reportgen.models.readable import Worth

ALIASED = 1e5  # a variance this many times inflated belongs to a term that others add up to
TESTED = 20
SEPARABLE = 0.01
TWINS = 0.9  # of each other's variance
ONE_BY_ONE = 40  # a larger set sheds a quarter of its excess at a time
LITTLE = 0.05  # of what an overlapping set is worth
SHARED = 1e-3  # of a level's variance, left by another column that marks the same rows
SLIGHT_PART = 0.05  # of a total's spread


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

    def shares_left(self, name: str) -> Floats:
        """In each direction of its terms, the share that no others explain. The least is first."""
        block = np.ix_(self.spans[name], self.spans[name])
        root = np.linalg.cholesky(self.matrix[block] + RIDGE * np.eye(len(self.spans[name])))
        return 1 / np.linalg.eigvalsh(root.T @ self._inverse[block] @ root)[::-1]

    def total_among(self, names: Collection[str]) -> str | None:
        """The number that the others add up to. Shares of a whole have none: one takes from all."""
        places = {name: self.spans[name][0] for name in names if len(self.spans[name]) == 1}
        if not places:
            return None
        total = max(places, key=lambda name: self._inverse[places[name], places[name]])
        at = places.pop(total)
        parts = -self._inverse[at, list(places.values())] / self._inverse[at, at]
        is_repeated = 1 - self.shares_left(total)[0] >= EXACTLY_REPEATED
        return total if is_repeated and (parts > -SLIGHT_PART).all() else None

    def parts_of(self, total: str) -> list[str]:
        at = self.spans[total][0]
        weights = self._inverse[at] / self._inverse[at, at]
        sizes = {name: np.abs(weights[span]).max(initial=0) for name, span in self.spans.items()}
        return [name for name, size in sizes.items() if size > SLIGHT_PART and name != total]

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
        kept, total = [name for name in members if name not in copies], None
        if may_follow and not set(members) & set(key):
            originals = own.without(set(members) - set(kept))
            total = _spare_total(originals, straight, overlap)
            gone = [total] if total else []
            free = _free(straight.only(members), kept, total)
            kept = _separable(originals.without(gone), overlap, free)
            if total:  # beside it, no part would seem worth testing
                apart = own.without([total])
                losses |= {name: apart.loss([name]) for name in kept}
        for name in (each for each in members if each not in kept):
            nearest = max(kept, key=partial(overlap.between, name))
            leader = copies[name] if copies.get(name) in kept else nearest
            parts = straight.parts_of(name) if name == total else []
            for each in [part for part in kept if part in parts] or [leader]:
                followers.setdefault(each, []).append(name)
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


def _spare_total(own: Correlations, straight: Correlations, overlap: Overlap) -> str | None:
    """No part can change with its total held equal, so the total goes if the parts tell more."""
    total = straight.total_among(own.spans)
    parts = [name for name in own.spans if name != total]
    if total is None or len(parts) < 2:
        return None
    if any(overlap.between(total, name) >= TWINS for name in parts):
        return None
    adds_little = own.loss([total]) <= LITTLE * own.loss(own.spans)
    return total if adds_little and own.p_value(parts) < SEPARABLE else None


def _free(straight: Correlations, names: list[str], total: str | None) -> set[str]:
    """Those that only the total ties to the others, or one shared level, such as "no internet"."""
    rest = straight.without([total]) if total else straight
    free = set()
    for name in (each for each in names if each != total):
        left = rest.shares_left(name)
        has_shared_level = len(left) > 1 and left[0] < SHARED
        if (total or has_shared_level) and left[int(has_shared_level)] > 1 - MOSTLY_REPEATED:
            free.add(name)
    return free


def _separable(own: Correlations, overlap: Overlap, free: set[str]) -> list[str]:
    """Drops, one by one, those that show nothing of their own beside the others, and near twins
    that add little. Of the columns that add up to each other, the last goes."""
    first, together = _best_alone(own, list(own.spans)), own.loss(own.spans)
    staying = {first, *free} if first in free else {first}
    while len(own.spans) > 1:
        losses = {name: own.loss([name]) for name in reversed(own.spans) if name not in staying}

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
