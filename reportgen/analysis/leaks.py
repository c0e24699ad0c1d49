"""Columns that copy the target, or give it exactly by adding, subtracting or multiplying."""

import itertools
from collections.abc import Iterator
from functools import reduce

import numpy as np

from reportgen.analysis.sampling import spread_out
from reportgen.core.measurements import Leak
from reportgen.core.result import DataSummary
from reportgen.core.table import Dataset, Floats
from reportgen.features.summary import independent_columns

SEARCH_ROWS = 1000
MIN_ROWS = 8
MAX_COLUMNS = 100
MAX_PAIRED_COLUMNS = 12
EXACT_SHARE = 0.98  # a few mistyped rows do not make a leak harmless
MAX_ROUNDING = 0.01  # of the target's standard deviation

# A signed sum of products; a factor is a column with the power 1 or -1.
Product = tuple[tuple[str, int], ...]
Rule = list[tuple[int, Product]]


def find_leak(dataset: Dataset, data: DataSummary) -> Leak | None:
    """Rules are guessed by least squares on a few rows, then checked on every row."""
    numbers = [each for each in data.columns if each.role == "feature" and each.kind == "number"]
    numbers.sort(key=lambda column: -np.nan_to_num(abs(column.correlation)))
    rows = spread_out(len(dataset.y), SEARCH_ROWS)
    few = {each.name: dataset.columns[each.name].values[rows] for each in numbers[:MAX_COLUMNS]}
    y = dataset.y[rows]
    steps = {name: _rounding_step(values) for name, values in {**few, dataset.target: y}.items()}

    def holds(rule: Rule, values: dict[str, Floats], target: Floats) -> bool:
        return _holds(rule, values, target, steps, steps[dataset.target])

    everything = {name: dataset.columns[name].values for name in few}
    copies: list[Rule] = [[(sign, ((name, 1),))] for name in few for sign in (1, -1)]
    for rule in itertools.chain(copies, _guesses(few, y)):
        if rule and holds(rule, few, y) and holds(rule, everything, dataset.y):
            names = list(dict.fromkeys(name for _, product in rule for name, _ in product))
            return Leak(names, "copy" if rule in copies else "arithmetic", _written(rule))
    return None


def _guesses(columns: dict[str, Floats], y: Floats) -> Iterator[Rule]:
    singles: dict[Product, Floats] = {((name, 1),): values for name, values in columns.items()}
    yield _whole_weights(singles, y)
    logs = {product: np.log(np.abs(values)) for product, values in singles.items()}
    powers = _whole_weights(logs, np.log(np.abs(y)))
    if len(powers) > 1:
        yield [
            (1, tuple((product[0][0], power) for power, product in sorted(powers, reverse=True)))
        ]
    pairs: dict[Product, Floats] = {
        ((first, 1), (second, 1)): columns[first] * columns[second]
        for first, second in itertools.combinations(list(columns)[:MAX_PAIRED_COLUMNS], 2)
    }
    yield _whole_weights(singles | pairs, y)


def _whole_weights(candidates: dict[Product, Floats], y: Floats) -> Rule:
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
    rounded = np.round(weights / norms)
    return [
        (int(sign), names[at]) for sign, at in zip(rounded, kept, strict=True) if abs(sign) == 1
    ]


def _holds(
    rule: Rule, values: dict[str, Floats], y: Floats, steps: dict[str, float], target_step: float
) -> bool:
    total, slack = np.zeros(len(y)), np.full(len(y), target_step / 2)
    for sign, product in rule:
        term = reduce(np.multiply, (values[name] ** float(power) for name, power in product))
        total += sign * term
        for name, _ in product:
            slack += steps[name] / 2 * np.nan_to_num(np.abs(term / values[name]), nan=1.0)
    known = np.isfinite(total)
    # Rounding excuses a small miss, but a whole step of a coarse target is a real difference.
    allowed = np.minimum(slack, MAX_ROUNDING * y.std()) + 1e-9 * np.abs(y)
    exact = np.count_nonzero((np.abs(total - y) <= allowed)[known])
    enough = np.count_nonzero(known) >= min(MIN_ROWS, len(y)) and np.ptp(y[known]) > 0
    if not enough or exact < EXACT_SHARE * np.count_nonzero(known):
        return False
    # A target that is nearly always zero would otherwise match any other such column.
    return bool(np.mean((np.abs(total - y) <= allowed)[known & (y != np.median(y))]) >= 0.9)


def _rounding_step(values: Floats) -> float:
    """The last decimal place that the values use."""
    values = values[np.isfinite(values)][:200]
    for places in range(9):
        scaled = values * 10.0**places
        if (np.abs(scaled - np.round(scaled)) <= 1e-12 * np.abs(scaled)).all():
            return 10.0**-places
    return 1e-7 * float(np.abs(values).mean())  # as fine as single precision


def _written(rule: Rule) -> str:
    def product_text(product: Product) -> str:
        return "".join(f" {'×' if power > 0 else '÷'} {name}" for name, power in product)

    ordered = sorted(rule, key=lambda part: -part[0])
    parts = (
        f"{'+' if sign > 0 else '−'}{product_text(product).removeprefix(' ×')}"
        for sign, product in ordered
    )
    return " ".join(parts).removeprefix("+ ")
