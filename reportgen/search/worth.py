"""What a regression would lose without each column, were it fitted again."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from reportgen.core.table import Floats, Rows
from reportgen.features.overlap import RIDGE, Spans, overlapping_sets
from reportgen.models.readable import Worth

ALIASED = 1e5  # a variance this many times inflated belongs to a term that others add up to
TESTED = 20
LITTLE = 0.1  # of what an overlapping set is worth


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

    @cached_property
    def _inverse(self) -> Floats:
        terms = self.matrix[:-1, :-1]
        return np.asarray(np.linalg.inv(terms + RIDGE * np.eye(len(terms))))

    @cached_property
    def _weights(self) -> Floats:
        return self._inverse @ self.matrix[:-1, -1]

    @cached_property
    def _noise(self) -> float:
        """The share of the variance that one term of pure noise would seem to explain."""
        rank = len(self._inverse) - RIDGE * float(np.trace(self._inverse))
        left = max(1 - float(self._weights @ self.matrix[:-1, -1]), 0)
        return float(left / max(self.rows - 1 - rank, 1))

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
    sets, followers = [], {}
    for members in overlapping_sets(straight.matrix, straight.spans, straight.rows, copies):
        together = full.loss(members)
        order = _in_order_of_need(full, members, key, copies)
        sets.append(order)
        losses[order[0]] = together
        if may_follow and not set(members) & set(key):
            tails = (order[start:] for start in range(1, len(order)))
            followers[order[0]] = next((t for t in tails if full.loss(t) <= LITTLE * together), [])
    for copy, original in copies.items():
        if not any(copy in each for each in followers.values()):
            followers.setdefault(original, []).append(copy)
    wanted = sorted(losses, key=lambda name: (name not in key, -losses[name]))[:TESTED]
    return Worth(
        explained=full.explained,
        losses={name: max(loss, 0.0) for name, loss in losses.items()},
        p_values={name: full.p_value([name]) for name in wanted},
        sets=sets,
        followers={name: others for name, others in followers.items() if others},
    )


def _in_order_of_need(
    full: Correlations, members: list[str], key: Collection[str], copies: Collection[str]
) -> list[str]:
    """First the one that best stands for them all, then the others by what they add to it."""

    def lost_with_only(name: str) -> tuple[bool, bool, float]:
        return name not in key, name in copies, round(full.loss(set(members) - {name}), 6)

    first = min(members, key=lost_with_only)
    others = [name for name in members if name != first]
    return [first, *sorted(others, key=lambda name: (name in copies, -full.loss([name])))]
