"""The range around a prediction, calibrated on errors that the model made out of fold."""

import math
from typing import Any, Self

import numpy as np

from reportgen.core.model_format import SavedInterval
from reportgen.core.table import Floats
from reportgen.features.response import TRANSFORMS, Response


class Interval(SavedInterval):
    @classmethod
    def calibrate(
        cls,
        response: Response,
        actual: Floats,
        predicted: Floats,
        level: float,
        never_negative: bool,
    ) -> Self:
        return cls(
            level=level,
            transform=response.transform,
            radius=conformal_radius(response.residuals(actual, predicted), level),
            never_negative=never_negative,
        )

    def around(self, predicted: Any) -> tuple[Any, Any]:
        """Symmetric on the scale that the model was fitted on."""
        scale = TRANSFORMS[self.transform]
        centre = scale.forward(predicted)
        return scale.inverse(centre - self.radius), scale.inverse(centre + self.radius)

    def bounds(self, predicted: Floats) -> tuple[Floats, Floats]:
        lower, upper = self.around(predicted)
        floored = self.never_negative & (predicted > 0)
        return np.where(floored, np.maximum(lower, 0), lower), upper


def conformal_radius(residuals: Floats, level: float) -> float:
    """The size that a new residual stays within with this probability."""
    rank = math.ceil((len(residuals) + 1) * level - 1e-9)
    if rank > len(residuals):  # too few to rank, so their shape is taken to be normal
        from scipy import special

        size = np.sqrt(np.square(residuals).mean())
        return float(special.stdtrit(len(residuals), (1 + level) / 2) * size)
    return float(np.partition(np.abs(residuals), rank - 1)[rank - 1])
