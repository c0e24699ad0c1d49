"""Measurements that are only limits, such as >2.0, for a model that is read backwards."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from reportgen.core.names import find_name
from reportgen.core.table import Columns
from reportgen.data.batches import Batch
from reportgen.data.cells.limits import at_limits, has_limits
from reportgen.models.inverse import ABOVE, BELOW
from reportgen.models.predictor import Flags

NUDGE = 1e-6


def with_limits(
    batch: Batch, target: str, derive: Callable[[Columns], Columns]
) -> tuple[Columns, dict[str, Flags]]:
    """The rows with their derived columns, and those whose target lies above or below its value."""
    given, sides = dict(batch.columns), {}
    for name, column in batch.columns.items():
        if has_limits(column):
            cells = batch.raw.column(batch.names.index(find_name(name, batch.names) or name))
            given[name], sides[name] = at_limits(column, cells)
    columns = derive(given)
    above, below = np.zeros((2, len(batch)), bool)
    for name, side in sides.items():  # a derived target may turn the side, as 1 / x does
        values = given[name].values
        beyond = replace(given[name], values=values + side * NUDGE * (np.abs(values) + NUDGE))
        moved = derive(given | {name: beyond})[target].values - columns[target].values
        above, below = above | (moved > 0), below | (moved < 0)
    return columns, {ABOVE: above, BELOW: below}
