"""A model's formula multiplied out into its terms, by R's rules."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from reportgen.core.record import TransformName
from reportgen.core.syntax import ExpressionError
from reportgen.features.notation import Call, Constant, Name, Node, columns_in, parse
from reportgen.features.variables import Variable, arithmetic, number_in, variable_of

MAX_TERMS = 5000
MAX_PRODUCTS_TRIED = 4 * MAX_TERMS
MAX_TERMS_SEEN = 40 * MAX_TERMS  # with repeats, as in . + . + .
MAX_ORDER = 10
MAX_FIXED_EFFECTS = 10
LEFT_SIDES: dict[str, TransformName] = {
    "log": "log",
    "log10": "log10",
    "log2": "log2",
    "log1p": "log1p",
    "sqrt": "sqrt",
}

Product = tuple[Variable, ...]


@dataclass(frozen=True)
class Formula:
    target: Name | None
    transform: TransformName | None
    terms: tuple[Product, ...]  # main effects first
    fixed: tuple[Product, ...]
    has_intercept: bool
    has_dot: bool

    @property
    def variables(self) -> list[Variable]:
        return list(dict.fromkeys(each for term in (*self.terms, *self.fixed) for each in term))

    @property
    def columns(self) -> tuple[str, ...]:
        """Of the right side."""
        return columns_of(self.variables)


def columns_of(variables: Iterable[Variable]) -> tuple[str, ...]:
    return columns_in(*(each.value for each in variables))


def formula_of(
    text: str, features: Sequence[str] = (), spell: Callable[[str], str] = str
) -> Formula:
    """`.` stands for `features`, and `spell` gives a column's name as the table has it."""
    right, left = _respelled(parse(text), spell), None
    if isinstance(right, Call) and right.function == "~":
        left, right = right.arguments
    fixed: list[Product] = []
    if isinstance(right, Call) and right.function == "|":
        right, after = right.arguments
        fixed = _distinct(_fixed_effects(after))
        if len(fixed) > MAX_FIXED_EFFECTS:
            raise ExpressionError(after.at, f"there are over {MAX_FIXED_EFFECTS} fixed effects.")
    absorbed = columns_of(term[0] for term in fixed if len(term) == 1)
    expander = _Expander([name for name in features if name not in absorbed])
    terms = sorted(expander.terms(right), key=len)
    target, transform = _left_side(left) if left else (None, None)
    has_intercept = expander.has_intercept or bool(fixed)
    return Formula(target, transform, tuple(terms), tuple(fixed), has_intercept, expander.has_dot)


def _respelled(node: Node, spell: Callable[[str], str]) -> Node:
    if isinstance(node, Call):
        return replace(node, arguments=tuple(_respelled(each, spell) for each in node.arguments))
    return replace(node, name=spell(node.name)) if isinstance(node, Name) else node


def _left_side(node: Node) -> tuple[Name, TransformName | None]:
    match arithmetic(node):
        case Name() as target:
            return target, None
        case Call(function, (Name() as target,)) if function in LEFT_SIDES:
            return target, LEFT_SIDES[function]
        case Call("log", (Call("+", (Name() as y, Constant(1)) | (Constant(1), Name() as y)),)):
            return y, "log1p"
    raise ExpressionError(
        node.at,
        f"the left side must be the target, alone or in one of {', '.join(LEFT_SIDES)}. "
        "For anything else, make a column with `derive` and name it as the target.",
    )


def _fixed_effects(node: Node) -> list[Product]:
    if isinstance(node, Call) and node.function in ("+", "^", ":"):
        parts = [term for each in node.arguments for term in _fixed_effects(each)]
        if node.function == "+":
            return parts
        if len(parts) == 2:
            return [tuple(dict.fromkeys(parts[0] + parts[1]))]
    elif not isinstance(node, Call) or node.function.isidentifier():
        variable = variable_of(node)
        if variable.role in ("value", "levels") and columns_in(node):
            return [(replace(variable, role="levels"),)]
    raise ExpressionError(
        node.at, "after | come columns joined by +, or by ^ for their combinations."
    )


def _distinct(terms: Iterable[Product]) -> list[Product]:
    found: dict[frozenset[Variable], Product] = {}
    for term in terms:
        found.setdefault(frozenset(term), term)
    return list(found.values())


class _Expander:
    def __init__(self, features: Sequence[str]) -> None:
        self.features, self.has_intercept, self.has_dot = features, True, False
        self.seen = 0

    def terms(self, node: Node) -> list[Product]:
        if isinstance(node, Constant) and node.value in (0, 1):
            self.has_intercept = node.value == 1
            return []
        terms = self._expanded(node)
        self.seen += len(terms)
        _check_count(self.seen, MAX_TERMS_SEEN, node)
        return terms

    def _expanded(self, node: Node) -> list[Product]:
        match node:
            case Call("."):
                self.has_dot = True
                return _limited([(Variable(Name(name)),) for name in self.features], node)
            case Call("+", parts):
                return self._sum(parts, node)
            case Call("-"):
                return self._sum([node], node)
            case Call(":" | "*" | "/" as sign, (first, second)):
                return self._crossed(sign, self._operand(first), self._operand(second), node)
            case Call("^", (Call("+" | "*" | "/" | ":" | ".") as base, order)):
                return self._up_to_order(self._operand(base), order, node)
            case Call("|" | "~" as sign):
                raise ExpressionError(node.at, f"a formula has one {sign}, outside any brackets.")
        variable = variable_of(node)
        if not columns_in(variable.value):
            raise ExpressionError(node.at, "a term needs a column. Write arithmetic as I(2 * x).")
        return [(variable,)]

    def _operand(self, node: Node) -> list[Product]:
        if number_in(node) is not None:
            raise ExpressionError(node.at, "a term needs a column. Write arithmetic as I(2 * x).")
        return self.terms(node)

    def _sum(self, parts: Sequence[Node], node: Node) -> list[Product]:
        terms: dict[frozenset[Variable], Product] = {}
        for part in parts:
            if number_in(part) == -1:
                self.has_intercept = False
            elif isinstance(part, Call) and part.function == "-":
                for term in self.terms(part.arguments[0]):
                    terms.pop(frozenset(term), None)
            else:
                for term in self.terms(part):
                    terms.setdefault(frozenset(term), term)
                _check_count(len(terms), MAX_TERMS, node)
        return list(terms.values())

    def _crossed(
        self, sign: str, first: list[Product], second: list[Product], node: Node
    ) -> list[Product]:
        outer = [sum(first, ())] if sign == "/" else first
        _check_count(len(outer) * len(second), MAX_PRODUCTS_TRIED, node)
        products = [tuple(dict.fromkeys(a + b)) for a in outer for b in second]
        alone = {":": [], "/": first, "*": first + second}[sign]
        return _limited(_distinct(alone + products), node)

    def _up_to_order(self, base: list[Product], order: Node, node: Node) -> list[Product]:
        count = number_in(order) or 0
        if count not in range(1, MAX_ORDER + 1):
            problem = f"interactions go up to an order from 1 to {MAX_ORDER}."
            raise ExpressionError(order.at, f"{problem} For a power of a sum, write I((a + b)^2).")
        terms = base
        for _ in range(int(count) - 1):
            terms = self._crossed("*", terms, base, node)
        return terms


def _limited(terms: list[Product], node: Node) -> list[Product]:
    _check_count(len(terms), MAX_TERMS, node)
    return terms


def _check_count(count: int, most: int, node: Node) -> None:
    if count > most:
        problem = f"it expands to too many terms; the limit is {MAX_TERMS:,}."
        raise ExpressionError(node.at, f"{problem} Use fewer columns or interactions.")
