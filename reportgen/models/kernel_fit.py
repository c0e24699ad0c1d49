"""An additive fit, plus a smooth surface through what it left."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from reportgen.core.model_format import SavedKernel, SavedWeights
from reportgen.core.record import Shape
from reportgen.core.table import Columns, Floats, Selection
from reportgen.features.design import Design
from reportgen.models.fit import Fit, MatrixFit
from reportgen.models.linear_fit import Weights


@dataclass(frozen=True, eq=False)
class Space:
    """Where the rows lie. Each coordinate is a weighted sum of the additive design's terms."""

    sums: Weights  # the first is the additive fit itself
    centre: Floats  # coordinates
    stretch: Floats  # coordinates
    landmarks: Floats  # landmarks × coordinates

    def locate(self, design: Design, columns: Columns, rows: Selection) -> tuple[Floats, Floats]:
        """The additive fit's values, and the points as rows × coordinates."""
        sums = self.sums.apply(design, columns, rows)
        return sums[0], (sums.T - self.centre) * self.stretch

    def likeness(self, points: Floats) -> Floats:
        """Rows × landmarks: exp(−|x − l|²)."""
        exponents = points @ (2 * self.landmarks.T)
        exponents -= np.square(points).sum(axis=1)[:, None]
        exponents -= np.square(self.landmarks).sum(axis=1)
        # Far below this, exp gives numbers so small that arithmetic on them crawls.
        return np.exp(np.maximum(exponents, -50, out=exponents), out=exponents)


@dataclass(frozen=True, eq=False, kw_only=True)
class KernelFit(MatrixFit):
    space: Space
    intercept: float
    weights: Floats  # landmarks

    @property
    def shape(self) -> Shape:
        return "flexible"

    @property
    def width(self) -> int:
        return self.design.width + len(self.weights)

    def shares_work_with(self, other: Fit) -> bool:
        return isinstance(other, KernelFit) and other.space is self.space

    @classmethod
    def evaluate(cls, fits: Sequence[Self], columns: Columns, rows: Selection) -> Floats:
        space = fits[0].space
        additive, points = space.locate(fits[0].design, columns, rows)
        surfaces = np.array([fit.weights for fit in fits]) @ space.likeness(points).T
        return additive + surfaces + np.array([[fit.intercept] for fit in fits])

    def save(self) -> SavedKernel:
        sums = self.space.sums
        return SavedKernel(
            **self.saved_parts(),
            sums=SavedWeights(
                intercepts=sums.intercepts.tolist(),
                terms=sums.terms.tolist(),
                levels=[each.tolist() for each in sums.levels],
            ),
            centre=self.space.centre.tolist(),
            stretch=self.space.stretch.tolist(),
            landmarks=self.space.landmarks.tolist(),
            intercept=self.intercept,
            weights=self.weights.tolist(),
        )

    @classmethod
    def load(cls, saved: SavedKernel, attachment: Any) -> Self:
        levels = tuple(np.array(each) for each in saved.sums.levels)
        sums = Weights(np.array(saved.sums.intercepts), np.array(saved.sums.terms), levels)
        space = Space(sums, *map(np.array, (saved.centre, saved.stretch, saved.landmarks)))
        return cls(
            **cls.loaded_parts(saved),
            space=space,
            intercept=saved.intercept,
            weights=np.array(saved.weights),
        )
