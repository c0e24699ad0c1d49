"""LightGBM's own objects: its library, and a booster that grows and adds up its trees."""

import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from reportgen.core.errors import SetupError
from reportgen.core.lean_imports import without
from reportgen.core.parallel import thread_budget
from reportgen.core.table import Columns, Floats, Rows, Selection
from reportgen.models.tree_walk import Node, read_trees

WORTH_THREADS = 200_000  # rows × trees


def lightgbm_library() -> ModuleType:
    if "lightgbm" in sys.modules:  # hide nothing from the threads that may be at work by now
        return import_module("lightgbm")
    try:
        # Only its estimators and data frames need these, which take ten times as long to load.
        with without("sklearn", "pandas"):
            return import_module("lightgbm")
    except OSError as error:
        raise SetupError(
            f"LightGBM needs the OpenMP library ({str(error).split(':')[0]}). Install it with "
            "`sudo apt-get install libgomp1` (macOS: `brew install libomp`)."
        ) from None


@dataclass(eq=False)
class Learnt:
    """The trees' sums for their training rows, which cost nothing while they grow."""

    columns: Columns
    rows: Rows  # ascending
    sums: dict[int, Floats] = field(default_factory=dict)  # by the number of trees

    def find(self, sizes: Sequence[int], columns: Columns, rows: Selection) -> Floats | None:
        """Sizes × rows, if all of that is known."""
        sums = self.sums
        if columns is not self.columns or isinstance(rows, slice) or set(sizes) - sums.keys():
            return None
        places = np.searchsorted(self.rows[:-1], rows)
        if (self.rows[places] != rows).any():
            return None
        return np.array([sums[size][places] for size in sizes])


@dataclass(eq=False)
class Trees:
    booster: Any
    learnt: Learnt | None = None  # not under a link, where LightGBM hands out no plain sums
    counts: list[int] = field(default_factory=lambda: [0])  # of trees, after each step
    # A booster keeps the range of trees last asked for, so threads must not ask for different ones.
    lock: Any = field(default_factory=threading.Lock)

    @cached_property
    def nodes(self) -> list[Node]:
        with self.lock:
            return read_trees(self.booster)

    def grow(self, steps: Sequence[int]) -> list[int]:
        """How many trees it has after each number of steps: one that finds no split adds none."""
        counts, sums = self.counts, {}
        for goal in sorted(each for each in set(steps) if each >= len(counts)):
            while len(counts) <= goal:
                found_none = self.booster.update()
                counts.append(self.booster.num_trees() if found_none else counts[-1] + 1)
            if self.learnt:
                sums[counts[-1]] = self._training_sums()
        if self.learnt and sums:
            self.learnt.sums = sums
        return [counts[each] for each in steps]

    def sums(self, sizes: Sequence[int], matrix: Floats) -> Floats:
        """Sizes × rows. No tree is walked twice."""
        matrix, totals, done = np.ascontiguousarray(matrix), {0: np.zeros(len(matrix))}, 0
        for size in sorted(set(sizes)):
            totals[size] = totals[done] + self._sum_of(matrix, done, size)
            done = size
        return np.array([totals[size] for size in sizes])

    def _training_sums(self) -> Floats:
        """LightGBM shows them only to a metric."""
        shown = []

        def keep(sums: Floats, _: Any) -> list[Any]:
            shown.append(sums.copy())
            return []

        self.booster.eval_train(keep)
        return shown[0]

    def _sum_of(self, matrix: Floats, first: int, stop: int) -> Any:
        if stop <= first or not len(matrix):
            return 0.0
        asked = {"start_iteration": first, "num_iteration": stop - first, "raw_score": True}
        asked["num_threads"] = (
            thread_budget() if len(matrix) * (stop - first) > WORTH_THREADS else 1
        )
        if stop - first == self.booster.num_trees():
            return self.booster.predict(matrix, **asked)
        with self.lock:
            return self.booster.predict(matrix, **asked)
