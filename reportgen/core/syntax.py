"""The arithmetic that `where`, `derive` and all formulas share, as a tree. None of it is run."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

MAX_CHARACTERS = 20_000
MAX_DEPTH = 150  # of the tree, which is walked by recursion
QUOTED_CHARACTERS = 24
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
# How tightly each operator holds its operands.
SUM, PRODUCT, SIGN, POWER = 6, 7, 9, 10
BINDING = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "^": POWER}
SPELLINGS = {"**": "^", "−": "-", "×": "*", "·": "*", "÷": "/", "≠": "!=", "≤": "<=", "≥": ">="}
BACKTICKS = "Put a column name that has spaces or signs in `backticks`."

_SIMPLIFY = "Simplify it, or work out a part of it in `derive`."
_BARE_NAME = r"[^\W\d][\w.]*"
_TOKEN = re.compile(
    r"`(?P<quoted>(?:[^`]|``)+)`"
    r"""|(?P<text>'(?:[^']|'')*'|"(?:[^"]|"")*"|‘[^’]*’|“[^”]*”)"""
    r"|(?P<number>(?:[0-9]+(?:_[0-9]{3})*\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    rf"|(?P<column>{_BARE_NAME})"
    r"|(?P<sign>%in%|\*\*|//|[<>=!]=|<>|&&|\|\||\S)"
)


class ExpressionError(ValueError):
    def __init__(self, at: int, problem: str) -> None:
        super().__init__(f"at character {at + 1}, {problem}")


@dataclass(frozen=True)
class Node:
    kind: str  # column, number, text or call; among tokens, also sign and end
    word: str
    arguments: tuple["Node", ...] = ()
    span: tuple[int, int] = field(default=(0, 0), compare=False)
    depth: int = field(default=0, compare=False)

    @property
    def is_bare_name(self) -> bool:
        """In backticks, a name is never a function, a keyword or a constant."""
        start, end = self.span
        return self.kind == "column" and end - start == len(self.word)

    def error(self, problem: str) -> ExpressionError:
        return ExpressionError(self.span[0], problem)

    def walk(self) -> Iterator["Node"]:
        yield self
        for argument in self.arguments:
            yield from argument.walk()

    def columns(self) -> Iterator["Node"]:
        return (each for each in self.walk() if each.kind == "column")

    def names(self) -> list[str]:
        """In order of appearance."""
        return list(dict.fromkeys(each.word for each in self.columns()))


def in_backticks(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def quoted_if_needed(name: str) -> str:
    return name if re.fullmatch(_BARE_NAME, name) else in_backticks(name)


def rewritten(text: str, changes: dict[tuple[int, int], str]) -> str:
    """The text with other words at some of its nodes' spans."""
    for (start, end), word in sorted(changes.items(), reverse=True):
        text = text[:start] + word + text[end:]
    return text


def call(function: str, at: Node, *arguments: Node) -> Node:
    depth = 1 + max((each.depth for each in arguments), default=0)
    if depth > MAX_DEPTH:
        raise _too_deep(at)
    return Node("call", function, arguments, at.span, depth)


def _too_deep(at: Node) -> ExpressionError:
    return at.error(f"it passes {MAX_DEPTH} terms in a row or brackets. {_SIMPLIFY}")


class Parser:
    """Precedence climbing. A subclass adds operators in `binding`, `infix` and `operand`."""

    binding: Mapping[str, int] = BINDING
    spellings: Mapping[str, str] = SPELLINGS
    max_characters = MAX_CHARACTERS
    if_too_long = _SIMPLIFY
    may_quote = True  # in its errors

    def __init__(self, text: str) -> None:
        if len(text) > self.max_characters:
            raise ValueError(
                f"it passes the limit of {self.max_characters:,} characters. {self.if_too_long}"
            )
        end = Node("end", "", span=(len(text), len(text)))
        self.tokens = [*map(self.token, _TOKEN.finditer(text)), end][::-1]

    def token(self, match: re.Match[str]) -> Node:
        kind = match.lastgroup or ""
        word = match[kind]
        if kind == "quoted":
            kind, word = "column", word.replace("``", "`")
        elif kind == "text":
            word = word[1:-1].replace(2 * word[0], word[0])
        elif kind == "sign":
            word = self.spellings.get(word, word)
        return Node(kind, word, span=match.span())

    def whole(self) -> Node:
        try:
            tree = self.expression(0)
        except RecursionError:  # a part's depth is known only once its brackets close
            raise _too_deep(self.next) from None
        if self.next.kind != "end":
            raise self.unexpected("an operator such as +")
        return tree

    @property
    def next(self) -> Node:
        return self.tokens[-1]

    @property
    def sign(self) -> str:
        """The next token, if it is a sign."""
        return self.next.word if self.next.kind == "sign" else ""

    def accept(self, sign: str) -> bool:
        if self.sign != sign:
            return False
        self.tokens.pop()
        return True

    def expect(self, sign: str) -> None:
        if not self.accept(sign):
            raise self.unexpected(f"'{sign}'")

    def unexpected(self, wanted: str) -> ExpressionError:
        if self.next.kind == "end":
            return self.next.error(f"it ends where {wanted} should follow. Complete it.")
        if self.sign in tuple("'\"`‘“"):
            return self.next.error("a quote is never closed. Close it.")
        if not self.may_quote:
            return self.next.error(f"{wanted} should follow. {self.hint()}")
        found = self.next.word[:QUOTED_CHARACTERS]
        return self.next.error(f"'{found}' stands where {wanted} should. {self.hint()}")

    def hint(self) -> str:
        """What to do about the next token, which does not belong."""
        return BACKTICKS

    def expression(self, above: int) -> Node:
        left = self.operand()
        while self.binding.get(self.sign, 0) > above:
            left = self.infix(left)
        return left

    def infix(self, left: Node) -> Node:
        token = self.tokens.pop()
        above = SIGN if token.word == "^" else self.binding[token.word]  # a^b^c is a^(b^c)
        return call(token.word, token, left, self.expression(above))

    def operand(self) -> Node:
        token = self.next
        if self.accept("-"):
            return call("negative", token, self.expression(SIGN))
        if self.accept("+"):
            return self.expression(SIGN)
        if self.accept("("):
            inner = self.expression(0)
            self.expect(")")
            return inner
        if token.kind in ("sign", "end"):
            raise self.unexpected("a column or a value")
        self.tokens.pop()
        if token.is_bare_name and self.accept("("):
            return call(self.function(token.word), token, *self.listed())
        return token

    def function(self, typed: str) -> str:
        return typed

    def listed(self) -> list[Node]:
        """Up to the closing bracket."""
        items = []
        while not self.accept(")"):
            items.append(self.argument())
            if not self.accept(","):
                self.expect(")")
                break
        return items

    def argument(self) -> Node:
        return self.expression(0)
