"""A fitted LightGBM ensemble. It is stored in LightGBM's text form, which any release reads."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import ModuleType
from typing import Any, Self

import numpy as np

from reportgen.core.errors import SetupError
from reportgen.core.model_format import SavedBoosting
from reportgen.core.record import Shape
from reportgen.core.table import Columns, Floats, Selection, count_of
from reportgen.features.sample import Sample
from reportgen.models.additive_fit import AdditiveFit
from reportgen.models.fit import Fit, MatrixFit
from reportgen.models.tree_walk import Node, read_trees, sums_along

WORTH_A_WALK = 20_000  # predictions; LightGBM itself makes fewer more quickly


def lightgbm_library() -> ModuleType:
    try:
        import lightgbm
    except OSError as error:
        raise SetupError(
            f"LightGBM needs the OpenMP library ({str(error).split(':')[0]}). Install it with "
            "`sudo apt-get install libgomp1` (macOS: `brew install libomp`)."
        ) from None
    return lightgbm


@dataclass(eq=False)
class Trees:
    booster: Any
    # A booster keeps the range of trees last asked for, so threads must not ask for different ones.
    lock: Any = field(default_factory=threading.Lock)

    @cached_property
    def nodes(self) -> list[Node]:
        with self.lock:
            return read_trees(self.booster)


@dataclass(frozen=True, eq=False, kw_only=True)
class BoostingFit(MatrixFit):
    """start + centre + scale × trees"""

    trees: Trees
    size: int  # how many of them it uses
    start: AdditiveFit | None  # where rows are dated, since trees cannot follow a trend
    centre: float
    scale: float

    @property
    def shape(self) -> Shape:
        return "flexible"

    @property
    def width(self) -> int:
        return self.design.width + (self.start.width if self.start else 0)

    @property
    def follows_trends(self) -> bool:
        return self.start is not None

    def shares_work_with(self, other: Fit) -> bool:
        return isinstance(other, BoostingFit) and other.trees is self.trees

    @classmethod
    def evaluate(cls, fits: Sequence[Self], columns: Columns, rows: Selection) -> Floats:
        first = fits[0]
        matrix = np.ascontiguousarray(first.design.matrix(columns, rows))
        total = np.full(len(matrix), first.centre)
        if first.start:
            total += AdditiveFit.evaluate([first.start], columns, rows)[0]
        totals, done = {}, 0
        for size in sorted({fit.size for fit in fits}):
            total = totals[size] = total + first.scale * _sum_of(first.trees, matrix, done, size)
            done = size
        return np.array([totals[fit.size] for fit in fits])

    def along(self, order: Sequence[str], start: Columns, end: Columns, rows: Selection) -> Floats:
        steps = len(order)
        if steps * count_of(rows) < WORTH_A_WALK:
            return super().along(order, start, end, rows)
        turn_of = {name: at for at, name in enumerate(order)}
        turns = [turn_of.get(each.sources[0], steps) for each in self.design.encoder.encodings]
        last = self.design.matrix({**start, **{name: end[name] for name in order}}, rows)
        first = self.design.matrix(start, slice(0, 1))[0]
        sums = sums_along(self.trees.nodes[: self.size], first, last, turns, steps)
        # In case a later release reads its trees in another way.
        known = _sum_of(self.trees, np.ascontiguousarray(last), 0, self.size)
        if not np.allclose(sums[-1], known, rtol=0, atol=1e-10):
            return super().along(order, start, end, rows)
        begun = self.start.along(order, start, end, rows) if self.start else 0.0
        return self.centre + begun + self.scale * sums

    def for_new_rows(self, everything: Sample) -> Self:
        return replace(self, start=self.start and self.start.for_new_rows(everything))

    def save(self) -> SavedBoosting:
        return SavedBoosting(
            **self.saved_parts(),
            trees=self.trees.booster.model_to_string(num_iteration=self.size),
            start=self.start and self.start.save(),
            centre=self.centre,
            scale=self.scale,
        )

    @classmethod
    def load(cls, saved: SavedBoosting, attachment: Any) -> Self:
        booster = lightgbm_library().Booster(model_str=saved.trees)
        return cls(
            **cls.loaded_parts(saved),
            trees=Trees(booster),
            size=booster.num_trees(),
            start=AdditiveFit.load(saved.start, None) if saved.start else None,
            centre=saved.centre,
            scale=saved.scale,
        )


def _sum_of(trees: Trees, matrix: Floats, first: int, stop: int) -> Any:
    grown = trees.booster.num_trees()  # fewer than asked for, where no split was left
    stop = min(stop, grown)
    if stop <= first or not len(matrix):
        return 0.0
    asked = {"start_iteration": first, "num_iteration": stop - first, "raw_score": True}
    if stop - first == grown:
        return trees.booster.predict(matrix, num_threads=1, **asked)
    with trees.lock:
        return trees.booster.predict(matrix, num_threads=1, **asked)
