"""A curve's formula, parsed into a tree that holds only arithmetic. Nothing in it is ever run."""

import ast
import math
import re
import warnings
from dataclasses import dataclass

from reportgen.core.names import suggest

MAX_CHARACTERS = 2000
MAX_DEPTH = 100
FUNCTIONS = (
    *("exp", "log", "ln", "log10", "log2", "log1p", "sqrt", "abs"),
    *("sin", "cos", "tan", "arcsin", "arccos", "arctan", "asin", "acos", "atan"),
    *("sinh", "cosh", "tanh"),
)
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_SIGNS = {"^": "**", "−": "-", "×": "*", "·": "*", "÷": "/"}
TOKEN = re.compile(
    r"`(?P<quoted>[^`]+)`"
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    r"|(?P<name>[^\W\d]\w*)"
    r"|(?P<sign>\S)"
)


@dataclass(frozen=True)
class Call:
    function: str
    arguments: tuple["Node", ...]


Node = Call | float | str  # a str names a column or a parameter


def parse_formula(text: str) -> Node:
    """Raises ValueError with a sentence for the user."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"the formula is longer than {MAX_CHARACTERS:,} characters.")
    # Python's parser sees placeholders alone, so any name works, `lambda` and `µ` among them.
    leaves: dict[str, str | float] = {}
    pieces = []
    for token in TOKEN.finditer(text):
        if token["sign"] is None:
            pieces.append(f"_{len(leaves)}")
            name = token["quoted"] or token["name"]
            leaves[pieces[-1]] = name or float(token["number"])
        elif token["sign"] in "+-*/()" or token["sign"] in _SIGNS:
            pieces.append(_SIGNS.get(token["sign"], token["sign"]))
        elif token["sign"] in "=~":
            raise ValueError("write only the right-hand side, as in a * exp(b * x).")
        else:
            raise ValueError(
                f"'{token['sign']}' has no meaning in a formula. Use + - * / ^ and brackets, "
                "and put a column name that has signs or spaces in `backticks`."
            )
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(" ".join(pieces).replace("* *", "**"), mode="eval")
    except (SyntaxError, RecursionError, MemoryError):
        raise ValueError(
            "the formula is not complete arithmetic. Check its brackets, write * for every "
            "product, and put a column name that has spaces in `backticks`."
        ) from None
    return _convert(tree.body, leaves, depth=0)


def _convert(node: ast.expr, leaves: dict[str, str | float], depth: int) -> Node:
    if depth > MAX_DEPTH:
        raise ValueError(
            f"the formula has more than {MAX_DEPTH} terms in a row or levels of brackets. Shorten "
            "it, or bracket a long sum in parts, as in (a + b) + (c + d)."
        )

    def call(function: str, *arguments: ast.expr) -> Call:
        return Call(function, tuple(_convert(each, leaves, depth + 1) for each in arguments))

    match node:
        case ast.Name(id=placeholder):
            return math.pi if leaves[placeholder] in ("pi", "π") else leaves[placeholder]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return call("negative", operand)
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return _convert(operand, leaves, depth + 1)
        case ast.BinOp(left=left, op=operator, right=right) if type(operator) in _OPERATORS:
            return call(_OPERATORS[type(operator)], left, right)
        case ast.Call(func=ast.Name(id=placeholder), args=[argument], keywords=[]):
            function = str(leaves[placeholder])
            if function not in FUNCTIONS:
                raise ValueError(f"unknown function '{function}'. {suggest(function, FUNCTIONS)}")
            return call(function, argument)
    raise ValueError("a formula holds only numbers, names, + - * / ^ and functions of one value.")


def names_in(node: Node) -> list[str]:
    """Columns and parameters, in order of appearance."""
    if isinstance(node, Call):
        return list(dict.fromkeys(name for each in node.arguments for name in names_in(each)))
    return [node] if isinstance(node, str) else []
