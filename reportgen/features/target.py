"""Target transforms, and the way back to the target's own units."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.core.record import TransformName


@dataclass(frozen=True)
class Transform:
    forward: Callable[[Any], Any]
    inverse: Callable[[Any], Any]
    # The inverse of a mean is not the mean of the inverse. `correct` mends that with the
    # training mean of `bias` over the residuals (Duan's smearing estimate).
    bias: Callable[[Any], Any]
    correct: Callable[[Any, Any], Any]
    needs: str


def _square(root: Any) -> Any:
    return np.square(np.maximum(root, 0))


TRANSFORMS: dict[TransformName, Transform] = {
    "log": Transform(np.log, np.exp, np.exp, lambda z, bias: np.exp(z) * bias, "above 0"),
    "log1p": Transform(
        np.log1p, np.expm1, np.exp, lambda z, bias: np.exp(z) * bias - 1, "above -1"
    ),
    "sqrt": Transform(np.sqrt, _square, np.square, lambda z, bias: _square(z) + bias, "0 or more"),
}


def transformed(values: Any, name: TransformName | None) -> Any:
    return values if name is None else TRANSFORMS[name].forward(values)


def restored(values: Any, name: TransformName | None) -> Any:
    return values if name is None else TRANSFORMS[name].inverse(values)
