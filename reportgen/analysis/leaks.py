"""Columns that copy the target, or give it exactly by arithmetic."""

import numpy as np

from reportgen.analysis.leak_rules import MIN_ROWS, Rule, Values, guesses
from reportgen.analysis.sampling import spread_out
from reportgen.core.measurements import Leak
from reportgen.core.result import DataSummary
from reportgen.core.table import Dataset, Floats

SEARCH_ROWS = 1000
MAX_COLUMNS = 100
EXACT_SHARE = 0.98  # a few mistyped rows do not make a leak harmless
MAX_ROUNDING = 0.01  # of the target's standard deviation


def find_leak(dataset: Dataset, data: DataSummary) -> Leak | None:
    """Rules are guessed on a few rows, then checked on every row."""
    numbers = [each for each in data.columns if each.role == "feature" and each.kind == "number"]
    numbers.sort(key=lambda column: -np.nan_to_num(abs(column.correlation)))
    rows = spread_out(len(dataset.y), SEARCH_ROWS)
    everything = {each.name: dataset.columns[each.name].values for each in numbers[:MAX_COLUMNS]}
    few, y = {name: values[rows] for name, values in everything.items()}, dataset.y[rows]
    steps = {name: _rounding_step(values) for name, values in few.items()}
    target_step = _rounding_step(y)
    for rule in guesses(few, y):
        trials = ((few, y), (everything, dataset.y))
        if all(_holds(rule, values, target, steps, target_step) for values, target in trials):
            return Leak(rule.columns, "copy" if rule.text in few else "arithmetic", rule.text)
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


def _rounding_step(values: Floats) -> float:
    """The last decimal place that the values use."""
    values = values[np.isfinite(values)][:200]
    for places in range(9):
        scaled = values * 10.0**places
        if (np.abs(scaled - np.round(scaled)) <= 1e-12 * np.abs(scaled)).all():
            return 10.0**-places
    return 1e-7 * float(np.abs(values).mean())  # as fine as single precision
