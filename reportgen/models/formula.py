"""A curve's formula: arithmetic alone, in columns and parameters."""

import math
from dataclasses import replace

from reportgen.core.names import suggest
from reportgen.core.syntax import (
    BACKTICKS,
    BINDING,
    Node,
    Parser,
    in_backticks,
    quoted_if_needed,
    rewritten,
)

# Named apart from their rules in calculus.py, so that reading a config needs no numpy.
FUNCTIONS = (
    *("exp", "log", "ln", "log10", "log2", "log1p", "sqrt", "abs"),
    *("sin", "cos", "tan", "arcsin", "arccos", "arctan", "asin", "acos", "atan"),
    *("sinh", "cosh", "tanh"),
)
_PI = ("pi", "π")


class _CurveParser(Parser):
    max_characters = 2000  # a fit works it out thousands of times

    def operand(self) -> Node:
        node = super().operand()
        if node.is_bare_name and node.word in _PI:
            return replace(node, kind="number", word=repr(math.pi))
        return node

    def hint(self) -> str:
        if self.sign in ("=", "~"):
            return "Write only the right-hand side, as in a * exp(b * x)."
        return f"A curve's formula takes + - * / ^, with * for every product. {BACKTICKS}"


def parse_formula(text: str) -> Node:
    """Raises ValueError with a sentence for the user."""
    tree = _CurveParser(text).whole()
    for node in tree.walk():
        if node.kind == "text":
            raise node.error("a column's name goes in `backticks`, not in quotes.")
        if node.kind != "call" or node.word in BINDING:
            continue
        if node.word not in (*FUNCTIONS, "negative"):
            raise node.error(f"unknown function '{node.word}'. {suggest(node.word, FUNCTIONS)}")
        if len(node.arguments) != 1:
            raise node.error(f"the function {node.word} takes one value.")
    return tree


def as_name(column: str) -> str:
    """As a formula must write it."""
    return in_backticks(column) if column in _PI else quoted_if_needed(column)


def respelled(text: str, spellings: dict[str, str]) -> str:
    changes = {
        node.span: in_backticks(spellings[node.word])
        for node in parse_formula(text).columns()
        if spellings.get(node.word, node.word) != node.word
    }
    return rewritten(text, changes)
