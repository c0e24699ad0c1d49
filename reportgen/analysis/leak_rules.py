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
MAX_COMBINED_COLUMNS = 12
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
    singles: dict[Product, Floats] = {((name, 1),): values for name, values in columns.items()}
    if terms := _whole_weights(singles, y):
        yield _sum_rule(terms)
    logs = {product: np.log(np.abs(values)) for product, values in singles.items()}
    if powers := sorted(_whole_weights(logs, np.log(np.abs(y))), reverse=True):
        yield _sum_rule([(1, tuple((product[0][0], power) for power, product in powers))])
    few = list(columns)[:MAX_COMBINED_COLUMNS]
    yield from _short_expressions({name: columns[name] for name in few}, y)
    pairs: dict[Product, Floats] = {
        ((first, 1), (second, 1)): columns[first] * columns[second]
        for first, second in itertools.combinations(few, 2)
    }
    if terms := _whole_weights(singles | pairs, y):
        yield _sum_rule(terms)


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
    usable = np.isfinite(y)
    names: list[Product] = []
    for name, values in candidates.items():
        left = usable & np.isfinite(values)
        if np.count_nonzero(left) >= max(MIN_ROWS, len(y) // 5, len(names) + 4):
            usable = left
            names.append(name)
    if not names:
        return []
    matrix, y = np.column_stack([candidates[name][usable] for name in names]), y[usable]
    kept = independent_columns(matrix)
    norms = np.linalg.norm(matrix[:, kept], axis=0)
    unit = matrix[:, kept] / norms
    weights = np.linalg.lstsq(unit, y)[0]
    misses = np.abs(unit @ weights - y)
    if len(y) > 2 * len(kept):  # once more, without the rows that may be mistyped
        close = misses <= np.quantile(misses, 0.95)
        weights = np.linalg.lstsq(unit[close], y[close])[0]
    signs = np.round(weights / norms)
    return [(int(sign), names[at]) for sign, at in zip(signs, kept, strict=True) if abs(sign) == 1]


def _short_expressions(columns: Values, y: Floats) -> Iterator[Rule]:
    """Every way to join two or three columns: least squares is misled where columns overlap."""
    if len(columns) < 2:
        return
    names, matrix = list(columns), np.array(list(columns.values()))
    # Full rows with an ordinary target tell the most.
    rows = np.argsort(np.isnan(matrix).sum(axis=0) + (y == np.median(y)), kind="stable")[
        :PROBE_ROWS
    ]
    probed = values = matrix[:, rows]
    for _ in range(2):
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
