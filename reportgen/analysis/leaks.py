"""Columns that copy the target, on its scale or another, or give it exactly by arithmetic."""

from collections.abc import Collection, Iterable
from itertools import chain

import numpy as np

from reportgen.analysis.leak_copies import Pair
from reportgen.analysis.leak_parts import parts_of
from reportgen.analysis.leak_rates import amount_and_key, indexed_copy, keys_of
from reportgen.analysis.leak_rules import (
    EXACT_SHARE,
    MAX_ROUNDING,
    MIN_ROWS,
    Rule,
    Values,
    guesses,
    guesses_of_totals,
    guesses_with_logs,
    rounding_step,
)
from reportgen.analysis.sampling import spread_out
from reportgen.core.measurements import Leak
from reportgen.core.result import DataSummary
from reportgen.core.table import Dataset, Floats, Rows

SEARCH_ROWS = 1000
MAX_COLUMNS = 100
ROWS_EACH_SIDE, TOUCHING = 15, 0.1  # the gap is in standard deviations


def find_leak(dataset: Dataset, data: DataSummary, inputs: Collection[str]) -> Leak | None:
    """Among the models' `inputs`. Arithmetic is guessed on a few rows, then checked on all."""
    numbers = [each for each in data.columns if each.name in inputs and each.kind == "number"]
    numbers.sort(key=lambda column: -np.nan_to_num(abs(column.correlation)))
    rows = spread_out(len(dataset.y), SEARCH_ROWS)
    everything = {each.name: dataset.columns[each.name].values for each in numbers[:MAX_COLUMNS]}
    few, y = {name: values[rows] for name, values in everything.items()}, dataset.y[rows]
    steps = {name: rounding_step(values) for name, values in few.items()}
    target_step = rounding_step(y)

    def first_to_hold(rules: Iterable[Rule]) -> Leak | None:
        trials = ((few, y), (everything, dataset.y))
        for rule in rules:
            if all(_holds(rule, values, target, steps, target_step) for values, target in trials):
                return Leak(rule.columns, "copy" if rule.text in few else "arithmetic", rule.text)
        return None

    if leak := first_to_hold(chain(guesses_of_totals(few, y), guesses(few, y))):
        return leak
    if copies := _rescaled_copies(dataset, list(few), rows, len(inputs) == 1):
        return Leak(copies, "monotone", ", ".join(copies))
    if leak := first_to_hold(guesses_with_logs(few, y)) or _threshold(everything, dataset):
        return leak
    keys = [name for name in dataset.columns if name in inputs][:MAX_COLUMNS]
    if found := amount_and_key(few, list(keys_of(dataset, keys, rows)), y):
        amount, key = found
        return Leak([amount], "rate", key)
    if copy := indexed_copy(dataset, list(few)):
        return Leak([copy], "index", str(dataset.arrangement.time))
    parts = parts_of(few, y)
    return Leak(parts, "parts", " + ".join(parts)) if parts else None


def _threshold(columns: Values, dataset: Dataset) -> Leak | None:
    """Two outcomes that meet exactly at one value of a column were made by cutting it there."""
    is_event = dataset.y == 1
    if not (is_event | (dataset.y == 0)).all() or len(columns) < 2:
        return None
    for name, values in columns.items():
        sides = [values[own & ~np.isnan(values)] for own in (is_event, ~is_event)]
        if min(map(len, sides)) < ROWS_EACH_SIDE or name == dataset.arrangement.time:
            continue
        low, high = sorted(sides, key=np.min)
        if 0 < high.min() - low.max() < TOUCHING * np.nanstd(values):
            return Leak([name], "threshold", name)
    return None


def _holds(
    rule: Rule, values: Values, y: Floats, steps: dict[str, float], target_step: float
) -> bool:
    computed = rule.compute(values)
    known = np.isfinite(computed)
    if np.count_nonzero(known) < min(MIN_ROWS, len(y)) or not np.ptp(y[known]):
        return False
    slack = target_step / 2 + sum(
        np.abs(rule.compute({**values, name: values[name] + steps[name] / 2}) - computed)
        for name in rule.columns
    )
    # Rounding excuses a small miss, but a whole step of a coarse target is a real difference.
    exact = np.abs(computed - y) <= np.fmin(slack, MAX_ROUNDING * y.std()) + 1e-9 * np.abs(y)
    if exact[known].mean() < EXACT_SHARE:
        return False
    # A target that is nearly always zero would otherwise match any other such column.
    return bool(exact[known & (y != np.median(y))].mean() >= 0.9)


def _rescaled_copies(dataset: Dataset, names: list[str], rows: Rows, is_alone: bool) -> list[str]:
    def pair(name: str, rows: Rows) -> Pair:
        x, y = dataset.columns[name].values[rows], dataset.y[rows]
        return Pair(name, dataset.target, x[~np.isnan(x)], y[~np.isnan(x)])

    dates = [name for name, column in dataset.columns.items() if column.kind == "date"]
    pairs = [pair(name, rows) for name in (*names, *dates)]
    close = [each for each in pairs if each.moves_together]
    clocks = [each.name for each in close if each.name in dates or each.is_time]
    # Whatever grows with time keeps the order of a target that does.
    is_series = bool(clocks)
    return [
        each.name
        for each in close
        if each.name not in clocks
        # With one input, an exact curve is a calibration or a law.
        and (each.are_named_alike or not is_alone)
        and (each.is_rescaled() or (not is_series and each.keeps_the_order()))
    ]
