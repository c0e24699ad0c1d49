"""What LightGBM's trees give for a whole series of mixes of two rows, in one walk of each tree.

Step by step, the columns change from a start row's value to a row's own. The steps that reach a
node are always a run without gaps, which splits only where the two rows go different ways.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.table import Floats


@dataclass(frozen=True, slots=True)
class Split:
    term: int
    threshold: float
    left_codes: list[int] | None  # in place of the threshold, for a category
    gaps_go_left: bool
    left: "Node"
    right: "Node"

    def goes_left(self, values: Floats) -> NDArray[np.bool_]:
        if self.left_codes is not None:
            return np.isin(values, self.left_codes)
        return ~(values > self.threshold) if self.gaps_go_left else values <= self.threshold


Node = Split | float  # a leaf is its value


def read_trees(booster: Any) -> list[Node]:
    return [_node(each["tree_structure"]) for each in booster.dump_model()["tree_info"]]


def _node(dumped: dict[str, Any]) -> Node:
    if "leaf_value" in dumped:
        return float(dumped["leaf_value"])
    is_category = dumped["decision_type"] == "=="
    threshold = 0.0 if is_category else dumped["threshold"]
    return Split(
        dumped["split_feature"],
        threshold,
        list(map(int, str(dumped["threshold"]).split("||"))) if is_category else None,
        # Where it has met no gap, LightGBM takes one for a zero.
        dumped["default_left"] if dumped["missing_type"] == "NaN" else threshold >= 0,
        _node(dumped["left_child"]),
        _node(dumped["right_child"]),
    )


def sums_along(
    trees: Sequence[Node], start: Floats, own: Floats, turns: Sequence[int], steps: int
) -> Floats:
    """Steps × rows. `start` is one row of terms, and each term is the row's own from its turn."""
    count, by_term = len(own), np.ascontiguousarray(own.T)
    changes = np.zeros((steps + 1, count))
    everyone, to_the_end = np.arange(count), np.full(count, steps)
    # A node, the first step that reaches it, the rows that do, and the step at which each leaves.
    waiting = [(tree, 0, everyone, to_the_end) for tree in trees]
    while waiting:
        node, first, rows, stops = waiting.pop()
        if isinstance(node, float):
            changes[first, rows] += node
            changes[stops, rows] -= node
            continue
        turn, values = turns[node.term], by_term[node.term].take(rows)
        starts_left = node.goes_left(start[node.term : node.term + 1])[0]
        usual, other = (node.left, node.right) if starts_left else (node.right, node.left)
        turning = np.flatnonzero((node.goes_left(values) != starts_left) & (stops > turn))
        if len(turning):
            waiting.append((other, max(first, turn), rows[turning], stops[turning]))
            if turn > first:
                stops = stops.copy()
                stops[turning] = turn
            else:
                rows, stops = np.delete(rows, turning), np.delete(stops, turning)
        if len(rows):
            waiting.append((usual, first, rows, stops))
    return np.cumsum(changes[:steps], axis=0)
