"""A fitted LightGBM ensemble. It is stored in LightGBM's text form, which any release reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from reportgen.core.model_format import SavedBoosting
from reportgen.core.record import Shape
from reportgen.core.table import Columns, Floats, Selection, count_of
from reportgen.features.sample import Sample
from reportgen.models.additive_fit import AdditiveFit
from reportgen.models.fit import Fit, MatrixFit
from reportgen.models.tree_walk import sums_along
from reportgen.models.trees import Trees, lightgbm_library

WORTH_A_WALK = 20_000  # predictions; LightGBM itself makes fewer more quickly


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
        first, sizes = fits[0], [fit.size for fit in fits]
        learnt = first.trees.learnt
        sums = learnt.find(sizes, columns, rows) if learnt else None
        if sums is None:
            sums = first.trees.sums(sizes, first.design.matrix(columns, rows))
        begun = AdditiveFit.evaluate([first.start], columns, rows)[0] if first.start else 0.0
        return first.centre + begun + first.scale * sums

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
        known = self.trees.sums([self.size], last)[0]
        if not np.allclose(sums[-1], known, rtol=0, atol=1e-10):
            return super().along(order, start, end, rows)
        begun = self.start.along(order, start, end, rows) if self.start else 0.0
        return self.centre + begun + self.scale * sums

    def for_new_rows(self, everything: Sample) -> Self:
        start = self.start and self.start.for_new_rows(everything)
        return replace(self, start=start, trees=replace(self.trees, learnt=None))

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
