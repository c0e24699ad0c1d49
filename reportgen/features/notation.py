"""R's notation for a model, parsed into a tree. Nothing in it is ever run."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

MAX_CHARACTERS = 10_000
MAX_DEPTH = 60
QUOTED_CHARACTERS = 24
COMPARISONS = ("==", "!=", "<=", ">=", "<", ">")
BINDING = {"~": 1, "|": 2, **dict.fromkeys(COMPARISONS, 3), "+": 4, "-": 4}
BINDING |= {"*": 5, "/": 5, ":": 6, "^": 8}
SIGN_BINDING = 7
BARE_NAME = r"[^\W\d][\w.]*"
_SPELLINGS = {"**": "^", "−": "-", "×": "*", "·": "*", "÷": "/", "～": "~"}
_TOKEN = re.compile(
    r"`(?P<quoted>(?:[^`]|``)+)`"
    r"""|(?P<text>"[^"]*"|'[^']*')"""
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    rf"|(?P<name>{BARE_NAME})"
    r"|(?P<sign>\*\*|[=!<>]=|\S)"
)
_BACKTICKS = "Put a column name that has spaces or signs in `backticks`."
_RANDOM_EFFECTS = (
    "random effects, as in (1 | g), are not fitted. Write y ~ x | g, without brackets, for an "
    "effect of each group, or set `groups: g` for errors that allow for the groups."
)
_SECOND_TILDE = (
    "a formula has one ~, between the target and its terms. Join terms with +. Instruments are "
    "not supported."
)
_HINTS = {
    "=": "Write ~ between the two sides.",
    "#": "For Stata's a##b write a * b, for a#b write a:b, and for c.x##c.x write x + x^2.",
    "%": "Test with ==, as in I(g == 'a'), or make the column with `derive`.",
}


@dataclass(frozen=True)
class Name:
    name: str
    at: int = field(default=0, compare=False)  # its place in the formula


@dataclass(frozen=True)
class Constant:
    value: float | str
    at: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Call:
    """A function, an operator or `.`. A sum holds all its parts, and `-` only ever negates one."""

    function: str
    arguments: tuple["Node", ...] = ()
    options: tuple[tuple[str, "Node"], ...] = ()
    at: int = field(default=0, compare=False)


Node = Name | Constant | Call


class FormulaError(ValueError):
    def __init__(self, at: int, problem: str) -> None:
        super().__init__(f"at character {at + 1}, {problem}")


@lru_cache(maxsize=4096)
def parse(text: str) -> Node:
    """Raises ValueError with a sentence for the user."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(
            f"the formula is longer than {MAX_CHARACTERS:,} characters. Write `.` for all features."
        )
    parser = _Parser(text)
    tildes = [each.start() for each in parser.tokens if each["sign"] in ("~", "～")]
    if len(tildes) > 1:
        raise FormulaError(tildes[-2], _SECOND_TILDE)
    tree = parser.expression(0, 0)
    parser.expect("")
    return tree


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.tokens = text, list(_TOKEN.finditer(text))[::-1]

    @property
    def at(self) -> int:
        return self.tokens[-1].start() if self.tokens else len(self.text)

    @property
    def sign(self) -> str | None:
        """The next token if it is a sign, and "" at the end."""
        sign = self.tokens[-1]["sign"] if self.tokens else ""
        return _SPELLINGS.get(sign, sign)

    def takes(self, sign: str) -> bool:
        if self.sign != sign:
            return False
        del self.tokens[-1:]
        return True

    def expect(self, sign: str) -> None:
        if not self.takes(sign):
            raise self.unexpected(f"'{sign}'" if sign else "an operator such as +")

    def unexpected(self, wanted: str) -> FormulaError:
        if not self.tokens:
            return FormulaError(self.at, f"the formula ends where {wanted} should follow.")
        found = self.tokens[-1][0][:QUOTED_CHARACTERS]
        hint = f"{_HINTS[found]} {_BACKTICKS}" if found in _HINTS else _BACKTICKS
        return FormulaError(self.at, f"'{found}' stands where {wanted} should. {hint}")

    def expression(self, binding: int, depth: int) -> Node:
        left = self.operand(depth)
        while (sign := self.sign) and BINDING.get(sign, 0) > binding:
            at, depth = self.at, depth + 1
            if sign in "+-":
                parts = [left]
                while self.sign in ("+", "-"):
                    parts.append(self.signed(BINDING["+"], depth))
                left = Call("+", tuple(parts), at=at)
            else:
                self.tokens.pop()
                right = self.expression(BINDING[sign] - (sign == "^"), depth)
                left = Call(sign, (left, right), at=at)
        return left

    def signed(self, binding: int, depth: int) -> Node:
        at, sign = self.at, self.sign
        self.tokens.pop()
        value = self.expression(binding, depth + 1)
        return Call("-", (value,), at=at) if sign == "-" else value

    def operand(self, depth: int) -> Node:
        at = self.at
        if depth > MAX_DEPTH:
            raise FormulaError(at, f"it is nested more than {MAX_DEPTH} deep. Simplify it.")
        if self.sign in ("+", "-"):
            return self.signed(SIGN_BINDING, depth)
        if at == len(self.text) - len(self.text.lstrip()) and self.takes("~"):
            return self.expression(BINDING["~"], depth + 1)
        if self.takes("."):
            return Call(".", at=at)
        if self.takes("("):
            inner = self.expression(BINDING["|"], depth + 1)
            if self.sign == "|":
                raise FormulaError(self.at, _RANDOM_EFFECTS)
            self.expect(")")
            return inner
        if self.sign is not None:
            raise self.unexpected("a column")
        token = self.tokens.pop()
        if token["number"] or token["text"]:
            return Constant(token["text"][1:-1] if token["text"] else float(token["number"]), at)
        if token["name"] and self.takes("("):
            return self.call(token["name"], at, depth + 1)
        return Name(token["name"] or token["quoted"].replace("``", "`"), at)

    def call(self, function: str, at: int, depth: int) -> Call:
        arguments, options = [], []
        while True:
            value = self.expression(0, depth)
            if isinstance(value, Name) and self.takes("="):
                options.append((value.name, self.expression(0, depth)))
            else:
                arguments.append(value)
            if not self.takes(","):
                self.expect(")")
                return Call(function, tuple(arguments), tuple(options), at)


def names_in(node: Node) -> list[Name]:
    """The columns, in order of appearance."""
    if isinstance(node, Call):
        return [name for each in node.arguments for name in names_in(each)]
    return [node] if isinstance(node, Name) else []


def columns_in(*nodes: Node) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.name for node in nodes for each in names_in(node)))


def written(node: Node, quoting: bool = False, binding: int = 0) -> str:
    """As a term's name; with `quoting`, so that it parses again."""
    if isinstance(node, Name):
        is_bare = not quoting or re.fullmatch(BARE_NAME, node.name)
        return node.name if is_bare else f"`{node.name.replace('`', '``')}`"
    if isinstance(node, Constant):
        if isinstance(node.value, str):
            return f"'{node.value}'" if '"' in node.value else f'"{node.value}"'
        return repr(node.value).removesuffix(".0")
    sign = node.function
    if sign not in BINDING:
        return f"{sign}({', '.join(written(each, quoting) for each in node.arguments)})"
    own = SIGN_BINDING if sign == "-" else BINDING[sign]
    first = written(node.arguments[0], quoting, own)
    if sign == "-":
        text = f"-{first}"
    elif sign == "+":
        text = " ".join([first, *(_summand(each, quoting) for each in node.arguments[1:])])
    else:
        spaced = f" {sign} " if sign in COMPARISONS else sign
        text = first + spaced + written(node.arguments[1], quoting, own)
    return f"({text})" if own <= binding else text


def _summand(node: Node, quoting: bool) -> str:
    if isinstance(node, Call) and node.function == "-":
        return f"- {written(node.arguments[0], quoting, BINDING['+'])}"
    return f"+ {written(node, quoting, BINDING['+'])}"
