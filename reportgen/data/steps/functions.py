"""The operators and functions of an expression. A blank goes through them as NaN."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from reportgen.core.calendar_parts import calendar_part
from reportgen.core.days import SECONDS_IN_A_DAY
from reportgen.core.syntax import Node
from reportgen.data.steps.operands import Operand, alike, timelines

MANY = 10_000


@dataclass(frozen=True)
class Function:
    apply: Callable[..., Operand]  # to the call's node, then its operands
    fewest: int = 1
    most: int = 1


def _arithmetic(compute: Callable[..., Any], fewest: int = 1, most: int = 1) -> Function:
    def apply(node: Node, *operands: Operand) -> Operand:
        values = compute(*(each.numbers() for each in operands))
        is_known = reduce(np.logical_and, (~each.missing() for each in operands))  # NaN^0 is 1
        return Operand("number", np.where(np.isfinite(values) & is_known, values, np.nan), node)

    return Function(apply, fewest, most)


def _round(values: Any, places: Any = 0.0) -> Any:
    """Halves go away from zero, as in a spreadsheet."""
    scale = 10.0 ** np.floor(places)
    return np.sign(values) * np.floor(np.round(np.abs(values) * scale, 9) + 0.5) / scale


def _add(node: Node, first: Operand, second: Operand) -> Operand:
    if second.type == "date":
        first, second = second, first
    if first.type == "date":
        return Operand("date", first.values + second.numbers(), node)
    return _arithmetic(np.add).apply(node, first, second)


def _subtract(node: Node, first: Operand, second: Operand) -> Operand:
    if first.type == "date" and second.type == "number":
        return Operand("date", first.values - second.values, node)
    if {first.type, second.type} & {"date", "clock"}:
        seconds = np.round(np.subtract(*timelines(*alike([first, second]))) * SECONDS_IN_A_DAY, 3)
        return Operand("number", seconds / SECONDS_IN_A_DAY, node)
    return _arithmetic(np.subtract).apply(node, first, second)


def _calendar(part: str) -> Function:
    return Function(lambda node, date: Operand("number", calendar_part(part, date.days()), node))


def _hour(node: Node, moment: Operand) -> Operand:
    days = moment.values if moment.type == "clock" else moment.days()
    return Operand("number", np.round(days * SECONDS_IN_A_DAY, 3) % SECONDS_IN_A_DAY // 3600, node)


def _extreme(pick: Callable[[Any, Any], Any]) -> Function:
    def apply(node: Node, *given: Operand) -> Operand:
        operands = alike(list(given))
        if operands[0].type == "text":
            raise operands[0].mismatch("a number")
        return Operand(operands[0].type, reduce(pick, (each.values for each in operands)), node)

    return Function(apply, 2, MANY)


def _if(node: Node, test: Operand, *branches: Operand) -> Operand:
    truth, (then, otherwise) = test.truth(), alike(list(branches))
    blank = np.int32(-1) if then.type == "text" else np.nan
    values = np.where(truth == 1, then.values, np.where(truth == 0, otherwise.values, blank))
    return Operand(then.type, values, node, then.levels, private=then.private or otherwise.private)


def _coalesce(node: Node, *operands: Operand) -> Operand:
    def fill(first: Operand, second: Operand) -> Operand:
        return _if(node, Operand("test", 1.0 * first.missing(), node), second, first)

    return reduce(fill, operands)


def _connective(settling: float) -> Function:
    """One false side settles `and`, and one true side `or`, though the other be unknown."""

    def apply(node: Node, first: Operand, second: Operand) -> Operand:
        a, b = first.truth(), second.truth()
        is_settled = (a == settling) | (b == settling)
        return Operand("test", np.where(is_settled, settling, a * b), node)

    return Function(apply, 2, 2)


def _missing(node: Node, operand: Operand) -> Operand:
    return Operand("test", 1.0 * operand.missing(), node)


FUNCTIONS: dict[str, Function] = {
    "log": _arithmetic(lambda x, base=np.e: np.log(x) / np.log(base), 1, 2),
    "ln": _arithmetic(np.log),
    "log10": _arithmetic(np.log10),
    "log2": _arithmetic(np.log2),
    "log1p": _arithmetic(np.log1p),
    "exp": _arithmetic(np.exp),
    "sqrt": _arithmetic(np.sqrt),
    "abs": _arithmetic(np.abs),
    "sign": _arithmetic(np.sign),
    "sin": _arithmetic(np.sin),
    "cos": _arithmetic(np.cos),
    "floor": _arithmetic(np.floor),
    "ceil": _arithmetic(np.ceil),
    "round": _arithmetic(_round, 1, 2),
    "min": _extreme(np.minimum),
    "max": _extreme(np.maximum),
    "if": Function(_if, 3, 3),
    "ifelse": Function(_if, 3, 3),
    "coalesce": Function(_coalesce, 2, MANY),
    "missing": Function(_missing),
    **{part: _calendar(part) for part in ("year", "quarter", "month", "day", "weekday")},
    "hour": Function(_hour),
    "date": Function(lambda node, moment: Operand("date", np.floor(moment.days()), node)),
}
OPERATORS: dict[str, Function] = {
    "+": Function(_add, 2, 2),
    "-": Function(_subtract, 2, 2),
    "*": _arithmetic(np.multiply, 2, 2),
    "/": _arithmetic(np.divide, 2, 2),
    "//": _arithmetic(np.floor_divide, 2, 2),
    "%": _arithmetic(np.mod, 2, 2),
    "^": _arithmetic(np.power, 2, 2),
    "negative": _arithmetic(np.negative),
    "and": _connective(0.0),
    "or": _connective(1.0),
    "not": Function(lambda node, test: Operand("test", 1 - test.truth(), node)),
    "true": Function(lambda node: Operand("test", np.float64(1), node), 0, 0),
    "false": Function(lambda node: Operand("test", np.float64(0), node), 0, 0),
}
