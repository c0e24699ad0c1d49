"""A formula's value and its exact derivatives, over arrays."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from reportgen.core.syntax import Node

Slope = Callable[..., Any]  # of the result, then the arguments
_ARCSIN = (np.arcsin, lambda y, x: 1 / np.sqrt(1 - x * x))
_ARCCOS = (np.arccos, lambda y, x: -1 / np.sqrt(1 - x * x))
_ARCTAN = (np.arctan, lambda y, x: 1 / (1 + x * x))
_LOG = (np.log, lambda y, x: 1 / x)

# Each entry is the function, then its derivative by each argument.
RULES: dict[str, tuple[Slope, ...]] = {
    "+": (np.add, lambda y, a, b: 1.0, lambda y, a, b: 1.0),
    "-": (np.subtract, lambda y, a, b: 1.0, lambda y, a, b: -1.0),
    "*": (np.multiply, lambda y, a, b: b, lambda y, a, b: a),
    "/": (np.divide, lambda y, a, b: 1 / b, lambda y, a, b: -y / b),
    "^": (np.power, lambda y, a, b: b * a ** (b - 1), lambda y, a, b: y * np.log(a + (a == 0))),
    "negative": (np.negative, lambda y, x: -1.0),
    "exp": (np.exp, lambda y, x: y),
    "log": _LOG,
    "ln": _LOG,
    "log10": (np.log10, lambda y, x: 1 / (x * np.log(10))),
    "log2": (np.log2, lambda y, x: 1 / (x * np.log(2))),
    "log1p": (np.log1p, lambda y, x: 1 / (1 + x)),
    "sqrt": (np.sqrt, lambda y, x: 0.5 / y),
    "abs": (np.abs, lambda y, x: np.sign(x)),
    "sin": (np.sin, lambda y, x: np.cos(x)),
    "cos": (np.cos, lambda y, x: -np.sin(x)),
    "tan": (np.tan, lambda y, x: 1 + y * y),
    "arcsin": _ARCSIN,
    "asin": _ARCSIN,
    "arccos": _ARCCOS,
    "acos": _ARCCOS,
    "arctan": _ARCTAN,
    "atan": _ARCTAN,
    "sinh": (np.sinh, lambda y, x: np.cosh(x)),
    "cosh": (np.cosh, lambda y, x: np.sinh(x)),
    "tanh": (np.tanh, lambda y, x: 1 - y * y),
}


def differentiate(
    node: Node, values: Mapping[str, Any], by: frozenset[str] = frozenset()
) -> tuple[Any, dict[str, Any]]:
    """The value, and its derivative by each name in `by` that the formula holds."""
    if node.kind == "number":
        return np.float64(float(node.word)), {}
    if node.kind == "column":
        return values[node.word], {node.word: 1.0} if node.word in by else {}
    function, *slopes = RULES[node.word]
    parts = [differentiate(argument, values, by) for argument in node.arguments]
    arguments = [value for value, _ in parts]
    result = function(*arguments)
    derivatives: dict[str, Any] = {}
    for slope, (_, inner) in zip(slopes, parts, strict=True):
        outer = slope(result, *arguments) if inner else None
        for name, derivative in inner.items():
            chained = outer * derivative
            derivatives[name] = derivatives[name] + chained if name in derivatives else chained
    return result, derivatives
