"""An expression's value for every row."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from reportgen.core.names import suggest
from reportgen.core.syntax import COMPARISONS, Node
from reportgen.core.table import Columns
from reportgen.data.cells.labels import KnownLevels, loose_key
from reportgen.data.steps.functions import FUNCTIONS, OPERATORS
from reportgen.data.steps.operands import Operand, alike, timelines

_ORDERS = dict(
    zip(
        COMPARISONS,
        (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal),
        strict=True,
    )
)


@dataclass(frozen=True)
class Unmatched:
    """A literal that is no level of the text that it is compared with."""

    literal: Node
    text: Operand
    excludes: bool  # as in region != 'Test'


@dataclass
class Walker:
    columns: Columns
    hash_of: Callable[[str], str] | None = None  # where private literals are stored as hashes
    blank_is_unknown: bool = True  # in `where`, `region != 'Test'` keeps a row without a region
    private_literals: list[Node] = field(default_factory=list)
    unmatched: list[Unmatched] = field(default_factory=list)

    def value(self, node: Node, negated: bool = False) -> Operand:
        if node.kind == "number":
            return Operand("number", np.float64(float(node.word)), node)
        if node.kind == "text":
            word = node.word.strip()
            return Operand("text", np.int32(0 if word else -1), node, (word,) if word else ())
        if node.kind == "column":
            column = self.columns.get(node.word)
            return Operand.of(column, node) if column else _absent(node)
        operands = [self.value(each, negated != (node.word == "not")) for each in node.arguments]
        if node.word not in ("and", "or") and any(each.type == "absent" for each in operands):
            return _absent(node)
        with np.errstate(all="ignore"):
            if node.word == "in":
                return self._among(node, operands[0], operands[1:], negated)
            if node.word in COMPARISONS:
                return self._compare(node, operands[0], operands[1], negated)
            return _apply(node, operands)

    def _compare(self, node: Node, left: Operand, right: Operand, negated: bool) -> Operand:
        if node.word not in ("==", "!="):
            return _ordered(node, node.word, left, right)
        if left.is_literal:
            left, right = right, left
        differs = node.word == "!="
        equal = self._among(node, left, [right], negated != differs)
        return replace(equal, values=1 - equal.values) if differs else equal

    def _among(self, node: Node, left: Operand, items: list[Operand], negated: bool) -> Operand:
        found: Any = np.float64(0)
        if left.type == "text":
            literals = [each for each in items if each.is_literal or _is_flag(each)]
            found = self._chosen_levels(left, literals, negated)[left.values]
            items = [each for each in items if not (each.is_literal or _is_flag(each))]
        for item in items:
            if left.type == item.type == "text":
                equal = _same_text(left, item)
                if self.blank_is_unknown:
                    equal = np.where(left.missing() | item.missing(), np.nan, equal)
            else:
                equal = _ordered(node, "==", left, item).values
            found = np.where((found == 1) | (equal == 1), 1.0, found + equal)
        return Operand("test", found, node)

    def _chosen_levels(self, text: Operand, literals: list[Operand], negated: bool) -> Any:
        """1 or 0 for each level, and last for a blank, which equals ''."""
        levels = text.levels
        if text.private and self.hash_of:
            levels = tuple(map(self.hash_of, levels))
        known, chosen = KnownLevels(levels), np.zeros(len(levels) + 1)
        chosen[-1] = np.nan if self.blank_is_unknown else 0
        codes = set()
        for literal in literals:
            if not (word := literal.node.word.strip()):
                chosen[-1] = 1
                continue
            if text.private:
                self.private_literals.append(literal.node)
            if (code := known.code_of(word)) is None:
                self.unmatched.append(Unmatched(literal.node, text, negated))
            else:
                codes.add(levels[code])
        chosen[:-1] = [level in codes for level in levels]  # two spellings may share a hash
        return chosen


def _absent(node: Node) -> Operand:
    return Operand("absent", np.float64(np.nan), node)


def _is_flag(operand: Operand) -> bool:
    return operand.node.kind == "call" and operand.node.word in ("true", "false")


def _same_text(left: Operand, right: Operand) -> Any:
    left, right = alike([left, right])
    _, keys = np.unique([*map(loose_key, left.levels), ""], return_inverse=True)
    return 1.0 * (keys[left.values] == keys[right.values])


def _ordered(node: Node, sign: str, left: Operand, right: Operand) -> Operand:
    left, right = alike([left, right])
    if left.type == "text":
        raise (right if left.is_literal else left).mismatch("a number or a date")
    a, b = timelines(left, right)
    # A day without a time stands for the whole of it.
    if left.type == "date" and any(e.is_literal and ":" not in e.node.word for e in (left, right)):
        a, b = np.floor(a), np.floor(b)
    return Operand("test", np.where(np.isnan(a) | np.isnan(b), np.nan, _ORDERS[sign](a, b)), node)


def _apply(node: Node, operands: list[Operand]) -> Operand:
    function = FUNCTIONS.get(node.word) or OPERATORS.get(node.word)
    if function is None:
        raise node.error(f"there is no function '{node.word}'. {suggest(node.word, FUNCTIONS)}")
    if not function.fewest <= len(operands) <= function.most:
        wanted = f"{function.fewest} value{'s' if function.fewest > 1 else ''}"
        if function.most > function.fewest:
            wanted += " or more" if function.most > function.fewest + 1 else f" or {function.most}"
        raise node.error(f"{node.word} takes {wanted} of each row, and has {len(operands)}.")
    return function.apply(node, *operands)
