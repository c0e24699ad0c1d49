"""The expressions of `where` and `derive`, parsed into a tree. Nothing in them is ever run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

MAX_CHARACTERS = 20_000
MAX_DEPTH = 150

_TOKEN = re.compile(
    r"`(?P<quoted>[^`]+)`"
    r"""|(?P<text>'(?:[^']|'')*'|"(?:[^"]|"")*"|‘[^’]*’|“[^”]*”)"""
    r"|(?P<number>(?:[0-9]+(?:_[0-9]{3})*\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    r"|(?P<name>[^\W\d](?:\w|\.(?=\w))*)"
    r"|(?P<sign>%in%|\*\*|//|[<>=!]=|<>|&&|\|\||\S)"
)
_SPELLINGS = {"**": "^", "−": "-", "×": "*", "÷": "/", "=": "==", "<>": "!=", "≠": "!="}
_SPELLINGS |= {"≤": "<=", "≥": ">=", "&": "and", "&&": "and", "|": "or", "||": "or"}
_SPELLINGS |= {"!": "not", "~": "not", "[": "(", "]": ")", "%in%": "in"}
_FUNCTION_SPELLINGS = dict.fromkeys(("is.na", "isna", "isnull"), "missing")
_KEYWORDS = ("and", "or", "not", "in", "is", "if", "else", "true", "false")
_NO_VALUE = ("missing", "null", "blank", "none", "na")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_NOT, _COMPARE, _SIGN = 4, 5, 8
_STRENGTH = {"if": 1, "or": 2, "and": 3, "+": 6, "-": 6, "*": 7, "/": 7, "//": 7, "%": 7, "^": 9}
_STRENGTH |= dict.fromkeys((*COMPARISONS, "in", "not", "is"), _COMPARE)


class ExpressionError(ValueError):
    """Never quotes the expression, which may hold a private value."""

    def __init__(self, at: int, problem: str) -> None:
        super().__init__(f"at character {at + 1}, {problem}")


@dataclass(frozen=True)
class Node:
    kind: str  # column, number, text or call; among tokens, also sign and end
    word: str
    arguments: tuple["Node", ...] = ()
    span: tuple[int, int] = field(default=(0, 0), compare=False)
    depth: int = field(default=0, compare=False)

    def error(self, problem: str) -> ExpressionError:
        return ExpressionError(self.span[0], problem)

    def columns(self) -> Iterator["Node"]:
        if self.kind == "column":
            yield self
        for argument in self.arguments:
            yield from argument.columns()


def parse_expression(text: str) -> Node:
    if len(text) > MAX_CHARACTERS:
        raise ExpressionError(MAX_CHARACTERS, "it passes the limit of length. Derive it in parts.")
    parser = _Parser(text)
    tree = parser.expression(0, 0)
    parser.expect("")
    return tree


def rewritten(text: str, changes: dict[tuple[int, int], str]) -> str:
    """The expression with other words at some of its nodes' spans."""
    for (start, end), word in sorted(changes.items(), reverse=True):
        text = text[:start] + word + text[end:]
    return text


def _token(match: re.Match[str]) -> Node:
    kind = match.lastgroup or ""
    word = match[kind]
    if kind == "text":
        word = word[1:-1].replace(2 * word[0], word[0])
    elif kind == "sign" or (kind == "name" and word.lower() in _KEYWORDS):
        kind, word = "sign", _SPELLINGS.get(word, word.lower())
    elif kind != "number":
        kind = "column"
    return Node(kind, word, span=match.span())


def _call(function: str, at: Node, *arguments: Node) -> Node:
    depth = 1 + max((each.depth for each in arguments), default=0)
    _check_depth(depth, at)
    return Node("call", function, arguments, at.span, depth)


def _check_depth(depth: int, at: Node) -> None:
    if depth > MAX_DEPTH:
        raise at.error(f"it passes {MAX_DEPTH} terms in a row or brackets. Derive it in parts.")


class _Parser:
    """Precedence climbing."""

    def __init__(self, text: str) -> None:
        end = Node("end", "", span=(len(text), len(text)))
        self.tokens = [*map(_token, _TOKEN.finditer(text)), end][::-1]

    def peek(self) -> str | None:
        return self.tokens[-1].word if self.tokens[-1].kind in ("sign", "end") else None

    def accept(self, sign: str) -> bool:
        return self.peek() == sign and bool(self.tokens.pop())

    def expect(self, sign: str) -> None:
        if not self.accept(sign):
            raise self._unexpected(f"'{sign}'" if sign else "an operator such as + or and")

    def _unexpected(self, wanted: str) -> ExpressionError:
        token = self.tokens[-1]
        if token.kind == "end":
            return token.error(f"it ends where {wanted} should follow. Complete it.")
        if token.kind == "sign" and token.word in "'\"`‘“":
            return token.error("a quote is never closed. Close it.")
        return token.error(
            f"{wanted} should follow. Put text in 'quotes', and a column name that has spaces "
            "or signs in `backticks`."
        )

    def expression(self, above: int, depth: int) -> Node:
        _check_depth(depth, self.tokens[-1])
        left = self._operand(depth + 1)
        compared = None  # the 5 of 0 < 5 < x
        while (strength := _STRENGTH.get(self.peek() or "", 0)) > above:
            token = self.tokens.pop()
            if token.word in ("in", "not", "is"):
                left, compared = self._test(left, token, depth + 1), None
                continue
            right = self.expression(_SIGN if token.word == "^" else strength, depth + 1)
            if token.word == "if":
                self.expect("else")
                left = _call("if", token, right, left, self.expression(0, depth + 1))
            elif compared and token.word in COMPARISONS:
                left = _call("and", token, left, _call(token.word, token, compared, right))
            else:
                left = _call(token.word, token, left, right)
            compared = right if token.word in COMPARISONS and right.depth < 3 else None
            if token.word in COMPARISONS and not compared and self.peek() in COMPARISONS:
                raise self.tokens[-1].error("join the two comparisons with and.")
        return left

    def _test(self, left: Node, token: Node, depth: int) -> Node:
        if token.word == "is":
            negated = self.accept("not")
            if self.tokens[-1].word.lower() not in _NO_VALUE:
                raise token.error("write `is missing` or `is not missing`, or compare with ==.")
            self.tokens.pop()
            test = _call("missing", token, left)
        else:
            if negated := token.word == "not":
                self.expect("in")
            if (self.tokens[-1].kind, self.tokens[-1].word) == ("column", "c"):  # as R lists them
                self.tokens.pop()
            if not self.accept("("):
                raise token.error("list the values in brackets, as in x in (1, 2).")
            test = _call("in", token, left, *self._list(depth))
        return _call("not", token, test) if negated else test

    def _list(self, depth: int) -> list[Node]:
        items = []
        while not self.accept(")"):
            items.append(self.expression(0, depth))
            if not self.accept(","):
                self.expect(")")
                break
        return items

    def _operand(self, depth: int) -> Node:
        token = self.tokens[-1]
        if token.kind in ("column", "number", "text") or self.peek() == "if":
            self.tokens.pop()
            if token.kind in ("column", "sign") and self.accept("("):
                name = token.word.lower()
                return _call(_FUNCTION_SPELLINGS.get(name, name), token, *self._list(depth))
            if token.kind == "sign":
                raise token.error("write if(test, then, otherwise).")
            return token
        if self.accept("true") or self.accept("false"):
            return _call(token.word, token)
        if self.accept("not"):
            return _call("not", token, self.expression(_NOT, depth))
        if self.accept("-"):
            return _call("negative", token, self.expression(_SIGN, depth))
        if self.accept("+"):
            return self.expression(_SIGN, depth)
        if not self.accept("("):
            raise self._unexpected("a column or a value")
        inner = self.expression(0, depth)
        self.expect(")")
        return inner
