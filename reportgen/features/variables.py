"""What a formula's terms are products of: a value, its levels, or a basis of it."""

import math
from dataclasses import dataclass, field
from typing import Literal

from reportgen.core.names import suggest
from reportgen.core.syntax import COMPARISONS, ExpressionError
from reportgen.features.notation import Call, Constant, Name, Node, written

FUNCTIONS = ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs", "asinh", "sin", "cos", "tan")
FUNCTIONS_OF_TWO = ("pmin", "pmax")
CALENDAR = ("year", "quarter", "month", "weekday")
ARITHMETIC = ("+", "-", "*", "/", "^", *COMPARISONS)
MAX_BASIS = 50
Role = Literal["value", "levels", "poly", "bs", "ns", "scale", "center"]
_SPELLINGS = {"ln": "log", "factor": "C", "as.factor": "C", "arcsinh": "asinh"}
# Each one's role, and its options in the order in which they may come unnamed.
_WHOLE_TERMS: dict[str, tuple[Role, tuple[str, ...]]] = {
    "C": ("levels", ("ref",)),
    "poly": ("poly", ("degree", "raw")),
    "bs": ("bs", ("df", "knots", "degree")),
    "ns": ("ns", ("df", "knots")),
    "scale": ("scale", ()),
    "center": ("center", ()),
}


@dataclass(frozen=True)
class Variable:
    value: Node
    role: Role = "value"  # a category's value is its levels
    reference: str | None = None
    degree: int = 3
    df: int = 4
    knots: tuple[float, ...] = ()
    at: int = field(default=0, compare=False)


def variable_of(node: Node) -> Variable:
    function = _function_of(node)
    if not isinstance(node, Call) or function not in _WHOLE_TERMS:
        return Variable(arithmetic(node), at=node.at)
    role, known = _WHOLE_TERMS[function]
    if not 1 <= len(node.arguments) <= 1 + len(known):
        raise ExpressionError(node.at, f"{function} takes one column, as in {function}(x).")
    options = dict(zip(known, node.arguments[1:], strict=False)) | dict(node.options)
    for name in options.keys() - set(known):
        raise ExpressionError(node.at, f"{function} has no option '{name}'. {suggest(name, known)}")
    degree = _count(options.get("degree"), 2 if role == "poly" else 3, least=1, most=10)
    least_df = degree if role == "bs" else 1
    reference = options.get("ref")
    return Variable(
        value=arithmetic(node.arguments[0]),
        role=role,
        reference=None if reference is None else _level(reference),
        degree=degree,
        df=_count(options.get("df"), max(4, least_df), least_df, MAX_BASIS),
        knots=_knots(options["knots"]) if "knots" in options else (),
        at=node.at,
    )


def arithmetic(node: Node) -> Node:
    """Checked, in one spelling, and without any I()."""
    if isinstance(node, Constant) and isinstance(node.value, str):
        raise ExpressionError(node.at, "a column's name goes in `backticks`, not in quotes.")
    if isinstance(node, Constant) and not math.isfinite(float(node.value)):
        raise ExpressionError(node.at, "this number is too large.")
    if not isinstance(node, Call):
        return node
    function = _function_of(node)
    if function in ("==", "!=") and (test := _level_test(node)):
        return test
    if function not in ARITHMETIC:
        _check_function(node, function)
    arguments = tuple(map(arithmetic, node.arguments))
    return arguments[0] if function == "I" else Call(function, arguments, at=node.at)


def _function_of(node: Node) -> str:
    function = node.function.removeprefix("np.") if isinstance(node, Call) else ""
    return _SPELLINGS.get(function, function)


def _level_test(node: Call) -> Call | None:
    for column, level in (node.arguments, node.arguments[::-1]):
        is_text = isinstance(level, Constant) and isinstance(level.value, str)
        if is_text and isinstance(column, Name):
            return Call(node.function, (column, level), at=node.at)
    return None


def _check_function(node: Call, function: str) -> None:
    known = ("I", *FUNCTIONS, *FUNCTIONS_OF_TWO, *CALENDAR)
    if function == "offset":
        problem = "an offset is no term. Name the column in `exposure`, without its log."
    elif function in ("relevel", "fct_relevel", "Treatment", "i"):
        problem = "name the reference level as in C(g, ref='a'), or in columns.NAME.reference."
    elif function in _WHOLE_TERMS or function in (".", ":", "|", "~"):
        problem = f"'{function}' cannot stand inside a function or a power."
    elif function not in known:
        problem = f"unknown function '{function}'. {suggest(function, [*known, *_WHOLE_TERMS])}"
    elif len(node.arguments) != 1 + (function in FUNCTIONS_OF_TWO) or node.options:
        problem = f"{function} takes {'two values' if function in FUNCTIONS_OF_TWO else 'one'}."
    elif function in CALENDAR and not isinstance(node.arguments[0], Name):
        problem = f"{function} takes a date column alone."
    else:
        return
    raise ExpressionError(node.at, problem)


def number_in(node: Node) -> float | None:
    if isinstance(node, Call) and node.function == "-":
        size = number_in(node.arguments[0])
        return size and -size
    is_number = isinstance(node, Constant) and isinstance(node.value, float)
    return float(node.value) if isinstance(node, Constant) and is_number else None


def _count(node: Node | None, default: int, least: int, most: int) -> int:
    if node is None:
        return default
    number = number_in(node)
    if number is None or not least <= number <= most or number % 1:
        raise ExpressionError(node.at, f"a whole number from {least} to {most} should stand here.")
    return int(number)


def _level(node: Node) -> str:
    return node.value if isinstance(node, Constant) and type(node.value) is str else written(node)


def _knots(node: Node) -> tuple[float, ...]:
    listed = node.arguments if isinstance(node, Call) and node.function == "c" else (node,)
    knots = [number for each in listed if (number := number_in(each)) is not None]
    if len(knots) < len(listed) or len(knots) > MAX_BASIS:
        raise ExpressionError(
            node.at, f"knots are up to {MAX_BASIS} numbers, as in knots=c(20, 40)."
        )
    return tuple(sorted(set(knots)))
