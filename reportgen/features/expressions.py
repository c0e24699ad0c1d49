"""The values of a formula's arithmetic, as numbers or as levels."""

from collections.abc import Mapping
from functools import reduce
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from reportgen.core.calendar_parts import calendar_part
from reportgen.core.days import SECONDS_IN_A_DAY, YEAR
from reportgen.core.reading import ColumnReading
from reportgen.core.syntax import COMPARISONS
from reportgen.core.table import Column, Columns, Floats, Selection
from reportgen.core.terms import MISSING_LEVEL
from reportgen.features.notation import Call, Constant, Name, Node, columns_in
from reportgen.features.variables import CALENDAR

_FUNCTIONS: dict[str, Any] = {
    "-": np.negative,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    ">": np.greater,
    "<=": np.less_equal,
    ">=": np.greater_equal,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "asinh": np.arcsinh,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "pmin": np.minimum,
    "pmax": np.maximum,
}
# Finding a column's levels takes a sort, and every block of every fold asks for them.
_levels_found: WeakKeyDictionary[Column, dict[Any, Column]] = WeakKeyDictionary()


def values_of(node: Node, columns: Columns, rows: Selection, fills: Mapping[str, float]) -> Floats:
    """NaN where it has none. A date counts years, so that its slope is one per year."""

    def filled(name: str) -> Floats:
        values = columns[name].values[rows]
        return np.where(np.isnan(values), fills[name], values) if name in fills else values

    def value(node: Node) -> Any:
        match node:
            case Constant(number):
                return np.float64(number)
            case Name(name):
                return 1970 + filled(name) / YEAR if columns[name].kind == "date" else filled(name)
            case Call(sign, (Name(name), Constant(str(level)))):
                is_level = np.array([*(each == level for each in columns[name].levels), False])
                return 1.0 * (is_level[columns[name].values[rows]] == (sign == "=="))
            case Call(part, (Name(name),)) if part in CALENDAR:
                return calendar_part(part, filled(name))
        arguments = [value(each) for each in node.arguments]
        if node.function == "+":
            return reduce(np.add, arguments)
        found = _FUNCTIONS[node.function](*arguments)
        if node.function in COMPARISONS:
            return np.where(np.isnan(arguments[0] - arguments[1]), np.nan, found)
        return found

    with np.errstate(all="ignore"):
        values = value(node)
    return np.where(np.isfinite(values), values, np.nan)


def levels_of(name: str, nodes: tuple[Node, ...], columns: Columns) -> Column:
    """A category with a level for each value, or for each combination of several."""
    first, *others = (columns[each] for each in columns_in(*nodes))
    if nodes == (Name(name),) and first.kind == "category":
        return first
    found, key = _levels_found.setdefault(first, {}), (nodes, *others)
    if key not in found:
        codes, levels = reduce(_combined, (_codes(node, columns) for node in nodes))
        reading = ColumnReading(name=name, kind="category")
        found[key] = Column(reading, codes.astype(np.int32), tuple(levels))
    return found[key]


def possible_levels(name: str, columns: Columns) -> tuple[str, ...]:
    """A number's or a date's too, since a formula can take its values for levels."""
    return levels_of(name, (Name(name),), columns).levels


def _codes(node: Node, columns: Columns) -> tuple[Any, list[str]]:
    column = columns[node.name] if isinstance(node, Name) else None
    if column and column.levels:
        return column.values, list(column.levels)
    values = column.values if column else values_of(node, columns, slice(None), {})
    distinct = np.unique(values[~np.isnan(values)])
    codes = np.where(np.isnan(values), -1, distinct.searchsorted(values))
    if column and column.kind == "date":
        moments = np.round(distinct * SECONDS_IN_A_DAY).astype("datetime64[s]")
        return codes, [str(each).removesuffix("T00:00:00") for each in moments]
    return codes, list(map(level_name, distinct))


def level_name(number: Any) -> str:
    """With every digit, so that two long keys never share one."""
    return repr(float(number) + 0.0).removesuffix(".0")


def _combined(first: tuple[Any, list[str]], second: tuple[Any, list[str]]) -> tuple[Any, list[str]]:
    outer, inner = ((MISSING_LEVEL, *levels) for _, levels in (first, second))
    cells = (first[0].astype(np.int64) + 1) * len(inner) + second[0] + 1
    distinct, codes = np.unique(cells, return_inverse=True)
    pairs = (divmod(cell, len(inner)) for cell in distinct.tolist())
    return codes, [f"{outer[a]} × {inner[b]}" for a, b in pairs]
