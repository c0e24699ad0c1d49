"""Guesses at how the target might be computed from other columns, made on a few rows."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.core.table import Floats
from reportgen.features.factor import independent_columns

MIN_ROWS = 8
MAX_ROUNDING = 0.01  # of the target's standard deviation
EXACT_SHARE = 0.98  # a few mistyped rows do not make a leak harmless
LARGEST_LOG = 50
MAX_COMBINED_COLUMNS = 12
MOST_AVERAGED = 4
PROBE_ROWS = 9
GUESSES_KEPT = 10

Values = Mapping[str, Floats]
Product = tuple[tuple[str, int], ...]  # columns, each with the power 1 or -1

# How a value so far (a) can be joined with one more column (b).
OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "{a} + {b}": lambda a, b: a + b,
    "{a} − {b}": lambda a, b: a - b,
    "{b} − {A}": lambda a, b: b - a,
    "{A} × {b}": lambda a, b: a * b,
    "{A} ÷ {b}": lambda a, b: a / b,
    "{b} ÷ {A}": lambda a, b: b / a,
    "{A} × (1 − {b})": lambda a, b: a * (1 - b),
    "{A} × (1 + {b})": lambda a, b: a * (1 + b),
}


@dataclass(frozen=True)
class Rule:
    text: str
    columns: list[str]
    compute: Callable[[Values], Floats]


def guesses(columns: Values, y: Floats) -> Iterator[Rule]:
    """Simplest first. `columns` are in order of their correlation with the target."""
    for name, sign in itertools.product(columns, (1, -1)):
        yield _sum_rule([(sign, ((name, 1),))])
    singles = _singles(columns)
    yield from _sum_and_product(singles, y)
    few = list(columns)[:MAX_COMBINED_COLUMNS]
    if len(columns) > len(few):  # a divisor need not go with the target at all
        yield from _short_expressions(columns, y, joins=1)
    yield from _averages({name: columns[name] for name in few}, y)
    yield from _short_expressions({name: columns[name] for name in few}, y)
    pairs: dict[Product, Floats] = {
        ((first, 1), (second, 1)): columns[first] * columns[second]
        for first, second in itertools.combinations(few, 2)
    }
    if terms := _whole_weights(singles | pairs, y):
        yield _sum_rule(terms)


def guesses_of_totals(columns: Values, y: Floats) -> Iterator[Rule]:
    """Sums in which a blank is nil, or whose total is in other units, such as thousands."""
    filled = _singles({name: np.nan_to_num(values) for name, values in columns.items()})
    weights = _weights(filled, y)
    leading = max(weights, key=lambda name: abs(weights[name]) * filled[name].std(), default=None)
    if leading is None or not weights[leading]:
        return
    unit = 10.0 ** round(math.log10(abs(weights[leading])))
    if len(terms := _whole_weights(filled, y / unit)) > 1:
        yield _total_of(_sum_rule(terms), unit)


def _total_of(rule: Rule, unit: float) -> Rule:
    def compute(values: Values) -> Floats:
        return unit * rule.compute({name: np.nan_to_num(values[name]) for name in rule.columns})

    scaling = f"× {unit:,.0f}" if unit > 1 else f"÷ {1 / unit:,.0f}"
    return Rule(rule.text if unit == 1 else f"({rule.text}) {scaling}", rule.columns, compute)


def _averages(columns: Values, y: Floats) -> Iterator[Rule]:
    for count in range(2, min(len(columns), MOST_AVERAGED) + 1):
        if len(terms := _whole_weights(_singles(columns), count * y)) == count:
            yield _divided(_sum_rule(terms), count)


def _divided(rule: Rule, count: int) -> Rule:
    return Rule(
        f"({rule.text}) ÷ {count}", rule.columns, lambda values: rule.compute(values) / count
    )


def _singles(columns: Values) -> dict[Product, Floats]:
    return {((name, 1),): values for name, values in columns.items()}


def _sum_and_product(singles: dict[Product, Floats], y: Floats) -> Iterator[Rule]:
    if terms := _whole_weights(singles, y):
        yield _sum_rule(terms)
    logs = {product: np.log(np.abs(values)) for product, values in singles.items()}
    if powers := sorted(_whole_weights(logs, np.log(np.abs(y))), reverse=True):
        yield _sum_rule([(1, tuple((product[0][0], power) for power, product in powers))])


def guesses_with_logs(columns: Values, y: Floats) -> Iterator[Rule]:
    """Where the target is the log of a sum or ratio, or a column is the log of one with it."""
    few = {name: columns[name] for name in list(columns)[:MAX_COMBINED_COLUMNS]}
    if len(few) < 2:
        return
    if _may_be_a_log(y):
        for rule in _sum_and_product(_singles(few), np.exp(y)):
            if len(rule.columns) > 1:
                yield _log_of(rule)
    for name in [name for name in few if _may_be_a_log(few[name])]:
        others = {other: values for other, values in few.items() if other != name}
        for rule in _short_expressions({f"exp({name})": np.exp(few[name]), **others}, y, joins=1):
            if f"exp({name})" in rule.columns:
                yield _with_exp_of(name, rule)


def _may_be_a_log(values: Floats) -> bool:
    return bool(np.fmax.reduce(np.abs(values)) < LARGEST_LOG and (values % 1 > 0).any())


def _log_of(rule: Rule) -> Rule:
    return Rule(f"log({rule.text})", rule.columns, lambda values: np.log(rule.compute(values)))


def _with_exp_of(name: str, rule: Rule) -> Rule:
    def compute(values: Values) -> Floats:
        return rule.compute({**values, f"exp({name})": np.exp(values[name])})

    columns = [name if each == f"exp({name})" else each for each in rule.columns]
    return Rule(rule.text, columns, compute)


def rounding_step(values: Floats) -> float:
    """The last decimal place that the values use."""
    values = values[np.isfinite(values)][:200]
    # Stata and many databases keep single precision, in which 7.81 comes back as 7.80999994.
    is_single = np.allclose(values.astype(np.float32), values, rtol=1e-8, atol=0)
    tolerance = 1e-7 if is_single else 1e-12
    for places in range(9):
        scaled = values * 10.0**places
        if (np.abs(scaled - np.round(scaled)) <= tolerance * np.abs(scaled)).all():
            return 10.0**-places
    return 1e-7 * float(np.abs(values).mean())  # as fine as single precision


def _sum_rule(terms: list[tuple[int, Product]]) -> Rule:
    def written(product: Product) -> str:
        text = "".join(f" {'×' if power > 0 else '÷'} {name}" for name, power in product)
        return text.removeprefix(" ×") if product[0][1] > 0 else f" 1{text}"

    def compute(values: Values) -> Any:
        return sum(
            sign * math.prod(values[name] ** float(power) for name, power in product)
            for sign, product in terms
        )

    ordered = sorted(terms, key=lambda term: -term[0])
    text = " ".join(f"{'+' if sign > 0 else '−'}{written(product)}" for sign, product in ordered)
    names = dict.fromkeys(name for _, product in ordered for name, _ in product)
    return Rule(text.removeprefix("+ "), list(names), compute)


def _whole_weights(candidates: dict[Product, Floats], y: Floats) -> list[tuple[int, Product]]:
    """The candidates whose least-squares weight is 1 or -1."""
    signs = {name: np.round(weight) for name, weight in _weights(candidates, y).items()}
    return [(int(sign), name) for name, sign in signs.items() if abs(sign) == 1]


def _weights(candidates: dict[Product, Floats], y: Floats) -> dict[Product, float]:
    usable = np.isfinite(y)
    names: list[Product] = []
    for name, values in candidates.items():
        left = usable & np.isfinite(values)
        if np.count_nonzero(left) >= max(MIN_ROWS, len(y) // 5, len(names) + 4):
            usable = left
            names.append(name)
    if not names:
        return {}
    matrix, y = np.column_stack([candidates[name][usable] for name in names]), y[usable]
    kept = independent_columns(matrix)
    norms = np.linalg.norm(matrix[:, kept], axis=0)
    unit = matrix[:, kept] / norms
    weights = np.linalg.lstsq(unit, y)[0]
    misses = np.abs(unit @ weights - y)
    if len(y) > 2 * len(kept):  # once more, without the rows that may be mistyped
        close = misses <= np.quantile(misses, 0.95)
        weights = np.linalg.lstsq(unit[close], y[close])[0]
    return {names[at]: weight for at, weight in zip(kept, weights / norms, strict=True)}


def _short_expressions(columns: Values, y: Floats, joins: int = 2) -> Iterator[Rule]:
    """Every way to join two or three columns: least squares is misled where columns overlap."""
    if len(columns) < 2:
        return
    names, matrix = list(columns), np.array(list(columns.values()))
    # Full rows with an ordinary target tell the most.
    rows = np.argsort(np.isnan(matrix).sum(axis=0) + (y == np.median(y)), kind="stable")[
        :PROBE_ROWS
    ]
    probed = values = matrix[:, rows]
    for _ in range(joins):
        values = np.array([join(values[..., None, :], probed) for join in OPERATIONS.values()])
        misses = np.nan_to_num(np.sort(np.abs(values - y[rows]))[..., -2], nan=np.inf)
        close = np.flatnonzero(misses.ravel() < 0.01 * y.std())
        for flat in close[np.argsort(misses.ravel()[close], kind="stable")][:GUESSES_KEPT]:
            place = np.unravel_index(flat, misses.shape)
            steps = len(place) // 2  # operations come first, the last one foremost
            used = [names[at] for at in place[steps:]]
            if len(set(used)) == len(used):
                yield _chain_rule(used, [list(OPERATIONS)[at] for at in place[:steps][::-1]])


def _chain_rule(names: list[str], operations: list[str]) -> Rule:
    def compute(values: Values) -> Floats:
        result = values[names[0]]
        for operation, name in zip(operations, names[1:], strict=True):
            result = OPERATIONS[operation](result, values[name])
        return result

    text = bracketed = names[0]
    for operation, name in zip(operations, names[1:], strict=True):
        text = operation.format(a=text, A=bracketed, b=name)
        bracketed = f"({text})"
    return Rule(text, names, compute)
