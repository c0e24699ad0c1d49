"""Picking rows to draw or to name."""

from typing import Any

import numpy as np

from reportgen.core.table import Floats, Rows, Table, file_of_row

POINTS_DRAWN = 1500


def spread_out(count: int, most: int = POINTS_DRAWN) -> Rows:
    """Positions chosen at random (a stride could fall in step with a cycle), in order."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False, shuffle=False))


def largest(values: Floats, count: int) -> Rows:
    """The positions of the largest values, largest first."""
    top = np.argpartition(-values, count)[:count] if len(values) > count else np.arange(len(values))
    return top[np.argsort(-values[top], kind="stable")]


def source_row(table: Table, row: int) -> dict[str, Any]:
    return {"row": int(table.row_numbers[row]), "file": file_of_row(table.file_starts, row)}


def first_places(table: Table, rows: Rows, count: int = 3) -> list[dict[str, Any]]:
    return [source_row(table, row) for row in np.sort(rows)[:count].tolist()]


def central_range(values: Floats) -> tuple[float, float]:
    """From the smallest to the largest value, short of any far outliers."""
    values = values[np.isfinite(values)]
    if not len(values):
        return 0.0, 0.0
    low, high = np.quantile(values[spread_out(len(values), 20_000)], [0.01, 0.99])
    reach = (high - low) / 2 or np.inf
    within = values[(values >= low - reach) & (values <= high + reach)]
    return float(within.min()), float(within.max())
