"""R's notation for a model: arithmetic, with ~, |, : and named options."""

from dataclasses import dataclass, field
from functools import lru_cache

from reportgen.core import syntax
from reportgen.core.syntax import (
    BACKTICKS,
    COMPARISONS,
    PRODUCT,
    SIGN,
    SUM,
    call,
    quoted_if_needed,
)

BINDING = syntax.BINDING | {"~": 1, "|": 2, **dict.fromkeys(COMPARISONS, 3), ":": PRODUCT + 1}
_RANDOM_EFFECTS = (
    "random effects, as in (1 | g), are not fitted. Write y ~ x | g, without brackets, for an "
    "effect of each group, or set `groups: g` for errors that allow for the groups."
)
_SECOND_TILDE = (
    "a formula has one ~, between the target and its terms. Join terms with +. Instruments are "
    "not supported."
)
_TEST_INSTEAD = "Test with ==, as in I(g == 'a'), or make the column with `derive`."
_HINTS = {
    "=": "Write ~ between the two sides.",
    "#": "For Stata's a##b write a * b, for a#b write a:b, and for c.x##c.x write x + x^2.",
    "%": _TEST_INSTEAD,
    "%in%": _TEST_INSTEAD,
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


@lru_cache(maxsize=4096)
def parse(text: str) -> Node:
    """Raises ValueError with a sentence for the user."""
    parser = _FormulaParser(text)
    tildes = [each for each in reversed(parser.tokens) if each == syntax.Node("sign", "~")]
    if len(tildes) > 1:
        raise tildes[1].error(_SECOND_TILDE)
    parser.accept("~")  # the left side may be left out
    return _typed(parser.whole())


class _FormulaParser(syntax.Parser):
    binding = BINDING
    spellings = syntax.SPELLINGS | {"～": "~"}
    if_too_long = "Write `.` for all features."

    def hint(self) -> str:
        return f"{_HINTS[self.sign]} {BACKTICKS}" if self.sign in _HINTS else BACKTICKS

    def operand(self) -> syntax.Node:
        token = self.next
        if self.accept("."):
            return call(".", token)
        if not self.accept("("):
            return super().operand()
        inner = self.expression(BINDING["|"])
        if self.sign in ("|", "||"):
            raise self.next.error(_RANDOM_EFFECTS)
        self.expect(")")
        return inner

    def infix(self, left: syntax.Node) -> syntax.Node:
        """A sum is flat, since it may have thousands of terms."""
        if self.sign not in ("+", "-"):
            return super().infix(left)
        first_sign, parts = self.next, [left]
        while self.sign in ("+", "-"):
            token = self.tokens.pop()
            part = self.expression(SUM)
            parts.append(call("negative", token, part) if token.word == "-" else part)
        return call("+", first_sign, *parts)

    def argument(self) -> syntax.Node:
        value = self.expression(0)
        if value.kind == "column" and self.accept("="):
            return call("=", value, value, self.expression(0))
        return value


def _typed(node: syntax.Node) -> Node:
    """Numbers by value and options by name, so that two ways to write a term make one term."""
    at = node.span[0]
    if node.kind == "column":
        return Name(node.word, at)
    if node.kind != "call":
        return Constant(node.word if node.kind == "text" else float(node.word), at)
    arguments, options = [], []
    for each in node.arguments:
        if (each.kind, each.word) == ("call", "="):
            name, value = each.arguments
            options.append((name.word, _typed(value)))
        else:
            arguments.append(_typed(each))
    is_negation = node.word == "negative" and len(arguments) == 1
    return Call("-" if is_negation else node.word, tuple(arguments), tuple(options), at)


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
        return quoted_if_needed(node.name) if quoting else node.name
    if isinstance(node, Constant):
        if isinstance(node.value, str):
            quote = "'" if '"' in node.value else '"'
            return quote + node.value.replace(quote, 2 * quote) + quote
        return repr(node.value).removesuffix(".0")
    sign = node.function
    if sign not in BINDING:
        return f"{sign}({', '.join(written(each, quoting) for each in node.arguments)})"
    own = SIGN if sign == "-" else BINDING[sign]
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
        return f"- {written(node.arguments[0], quoting, SUM)}"
    return f"+ {written(node, quoting, SUM)}"
