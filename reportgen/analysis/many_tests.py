"""Which columns stand out, allowing for how many had the chance to."""

import numpy as np

from reportgen.core.table import Column

# Over all the columns. With the test of the predictions, noise passes in under 5% of tables.
SIGNIFICANCE = 0.04
MOST_ARMS, EVEN, WEIGHT_OF_ARMS = 6, 0.8, 4
HEAD_ROWS = 2000


def standing(p_values: dict[str, float], tried: list[Column]) -> dict[str, float]:
    """Holm's method with weights. Gives those that stand, each with the limit that it met."""
    weights = {column.name: WEIGHT_OF_ARMS if _looks_assigned(column) else 1 for column in tried}
    clear, left = {}, sum(weights.values())
    for name in sorted(p_values, key=lambda name: p_values[name] / weights[name]):
        limit = SIGNIFICANCE * weights[name] / left
        if not p_values[name] < limit:
            break
        clear[name] = limit
        left -= weights[name]
    return clear


def _looks_assigned(column: Column) -> bool:
    """A few arms of about equal size: the likeliest reason that the table was made."""
    step = 1 + len(column.values) // HEAD_ROWS
    counts = np.unique(column.values[::step], return_counts=True)[1]
    return 2 <= len(counts) <= MOST_ARMS and counts.min() >= EVEN * counts.max()
