"""A set of rows that prepares itself once, for every model and grid point that uses it."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from reportgen.core.parallel import parallel_map
from reportgen.core.result import SplitSummary
from reportgen.core.table import Columns, Floats, Rows
from reportgen.features.design import Design
from reportgen.features.encoder import Encoder, Recipe
from reportgen.features.factor import Factor, combine, factor_of
from reportgen.features.profile import Profile, profile_of
from reportgen.features.response import Response
from reportgen.metrics import variance_of

T = TypeVar("T")

# Few large parts are worth reducing apart: the next fold can often reuse their factors.
MAX_PARTS_REUSED = 25
MIN_PART_ROWS_PER_TERM = 8


class Sample:
    """Made of rows, or of other samples, whose factors then combine without another pass."""

    def __init__(self, columns: Columns, rows: Rows | Sequence["Sample"]) -> None:
        self.columns = columns  # of the whole table
        self._memory: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, Any] = {}
        self._rows: Rows | None = None
        self.parts: list[Sample] = []
        if isinstance(rows, np.ndarray):
            self._rows, self.count = rows, len(rows)
        else:
            self.parts, self.count = list(rows), sum(map(len, rows))

    def __len__(self) -> int:
        return self.count

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_memory": {}, "_locks": {}}

    def of(self, rows: Rows | Sequence["Sample"]) -> "Sample":
        return Sample(self.columns, rows)

    @property
    def table_rows(self) -> int:
        return len(next(iter(self.columns.values())).values)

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
        chosen = np.zeros(self.table_rows, bool)
        for part in self.parts:
            chosen[part.ascending()] = True
        return np.flatnonzero(chosen)

    def thinned(self, count: int) -> "Sample":
        """At most `count` rows, spread evenly."""
        if self.count <= count:
            return self
        picks = np.linspace(0, self.count - 1, count).astype(np.intp)
        return self.once(("thinned", count), lambda: self.of(self.rows[picks]))

    def actual(self, response: Response) -> Floats:
        """The target in its own units, in table order."""
        return response.actual(self.columns, self.ascending())

    def weights(self, response: Response) -> Floats | None:
        """How much each row counts in a score, in table order."""
        return response.row_weights(self.columns, self.ascending()) if response.weights else None

    def variance(self, response: Response) -> float:
        """Of the target on the response's scale."""

        def measure() -> float:
            rows = self.ascending()
            weights = response.fit_weights(self.columns, rows)
            return variance_of(response.scaled(self.columns, rows), weights)

        return self.once(("variance", response.values_key), measure)

    def profile(self, name: str) -> Profile | None:
        def measure() -> Profile | None:
            column = self.columns[name]
            is_whole_table = self.count == self.table_rows
            return profile_of(column if is_whole_table else column.take(self.ascending()))

        return self.once(("profile", name), measure)

    def encoder(self, recipe: Recipe) -> Encoder:
        return self.design(recipe).encoder

    def design(self, recipe: Recipe) -> Design:
        return self.once(
            recipe, lambda: Design(Encoder.learn(recipe, self.columns, self._rows_for(recipe)))
        )

    def factor(self, design: Design, response: Response) -> Factor:
        return self.once((design, response.values_key), lambda: self._reduce(design, response))

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._locks.setdefault(key, threading.RLock()):
            if key not in self._memory:
                self._memory[key] = compute()
            return self._memory[key]

    def _rows_for(self, recipe: Recipe) -> Rows:
        columns = (self.columns[name] for name in recipe.features)
        learns = any(column.kind != "number" or column.has_gaps for column in columns)
        learns = learns or bool(recipe.formula or recipe.clock)
        return self.ascending() if learns else np.empty(0, np.intp)

    def _reduce(self, design: Design, response: Response) -> Factor:
        width, parts = design.width + 1, len(self.parts)
        if 0 < parts <= MAX_PARTS_REUSED and self.count > MIN_PART_ROWS_PER_TERM * width * parts:
            return combine(parallel_map(lambda part: part.factor(design, response), self.parts))
        rows = self.ascending()

        def block(part: slice) -> Floats:
            matrix = design.matrix(self.columns, rows[part], spare=1)
            matrix[:, -1] = response.scaled(self.columns, rows[part])
            return matrix

        return factor_of(self.count, width, block, response.fit_weights(self.columns, rows))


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
