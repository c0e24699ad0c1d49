"""A set of rows that prepares itself once, for every model and grid point that uses it."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from reportgen.core.parallel import parallel_map
from reportgen.core.record import TransformName
from reportgen.core.result import SplitSummary
from reportgen.core.table import Columns, Floats, Rows
from reportgen.features.design import Design
from reportgen.features.encoder import Encoder, Recipe
from reportgen.features.factor import Factor, combine, summarise
from reportgen.features.target import transformed
from reportgen.metrics import variance_of

T = TypeVar("T")


class Sample:
    """Made of rows, or of other samples, whose summaries then combine without another pass."""

    def __init__(self, columns: Columns, target: Floats, rows: Rows | Sequence["Sample"]) -> None:
        self.columns = columns
        self.target = target  # of the whole table
        self.parts = [] if isinstance(rows, np.ndarray) else list(rows)
        self._rows = rows if isinstance(rows, np.ndarray) else None
        self.count: int = len(rows) if isinstance(rows, np.ndarray) else sum(map(len, rows))
        self._memory: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return self.count

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_memory": {}, "_locks": {}}

    def of(self, rows: Rows | Sequence["Sample"]) -> "Sample":
        return Sample(self.columns, self.target, rows)

    @property
    def rows(self) -> Rows:
        """In the split's order, which a seeded estimator needs to repeat a notebook's numbers."""
        if self._rows is not None:
            return self._rows
        return np.concatenate([part.rows for part in self.parts])

    def ascending(self) -> Rows:
        """The same rows in table order, which is several times quicker to read."""
        if not self.parts:
            return self.once("ascending", lambda: np.sort(self.rows))
        chosen = np.zeros(len(self.target), bool)
        for part in self.parts:
            chosen[part.ascending()] = True
        return np.flatnonzero(chosen)

    def thinned(self, count: int) -> "Sample":
        """At most `count` rows, spread evenly."""
        if self.count <= count:
            return self
        picks = np.linspace(0, self.count - 1, count).astype(np.intp)
        return self.once(("thinned", count), lambda: self.of(self.rows[picks]))

    def variance(self) -> float:
        return self.once("variance", lambda: variance_of(self.target[self.ascending()]))

    def encoder(self, recipe: Recipe) -> Encoder:
        return self.once(
            recipe, lambda: Encoder.learn(recipe, self.columns, self._rows_for(recipe))
        )

    def design(self, recipe: Recipe) -> Design:
        return self.once((recipe, "design"), lambda: Design(encoder=self.encoder(recipe)))

    def summary(self, design: Design, transform: TransformName | None) -> Factor:
        return self.once((design, transform), lambda: self._summarise(design, transform))

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._locks.setdefault(key, threading.RLock()):
            if key not in self._memory:
                self._memory[key] = compute()
            return self._memory[key]

    def _rows_for(self, recipe: Recipe) -> Rows:
        columns = (self.columns[name] for name in recipe.features)
        learns = any(column.kind != "number" or column.has_gaps for column in columns)
        return self.ascending() if learns else np.empty(0, np.intp)

    def _summarise(self, design: Design, transform: TransformName | None) -> Factor:
        width = design.width + 1
        # Few large parts are worth summarising apart: the next fold can often reuse them.
        if 0 < len(self.parts) <= 25 and self.count > 8 * width * len(self.parts):
            return combine(parallel_map(lambda part: part.summary(design, transform), self.parts))
        rows = self.ascending()

        def block(part: slice) -> Floats:
            matrix = design.matrix(self.columns, rows[part], spare=1)
            matrix[:, -1] = transformed(self.target[rows[part]], transform)
            return matrix

        return summarise(self.count, width, block)


@dataclass(frozen=True)
class Fold:
    train: Sample
    held: Sample


@dataclass(frozen=True)
class Partition:
    summary: SplitSummary
    everything: Sample
    train: Sample
    test: Sample | None
    folds: list[Fold]
    times: Floats | None = None  # per table row, under a time split
    groups: Rows | None = None  # per table row, where rows are kept together
