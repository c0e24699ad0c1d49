"""Cells of new rows that are only limits, such as >2.0."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import numpy as np

from reportgen.core.table import Column, Columns, Floats
from reportgen.data.batches import Batch
from reportgen.models.inverse import ABOVE, BELOW
from reportgen.models.predictor import Flags

NUDGE = 1e-6


def with_limits(
    batch: Batch, target: str, derive: Callable[[Columns], Columns]
) -> tuple[Columns, dict[str, Flags]]:
    """The rows with their derived columns, and those whose target lies above or below its value."""
    given, sides = dict(batch.columns), {}
    for name, column, side in _limited(batch):
        given[name], sides[name] = column, side
    columns = derive(given)
    above, below = np.zeros((2, len(batch)), bool)
    for name, side in sides.items():  # a derived target may turn the side, as 1 / x does
        values = given[name].values
        beyond = replace(given[name], values=values + side * NUDGE * (np.abs(values) + NUDGE))
        moved = derive(given | {name: beyond})[target].values - columns[target].values
        above, below = above | (moved > 0), below | (moved < 0)
    return columns, {ABOVE: above, BELOW: below}


def limit_cautions(batch: Batch, inputs: Collection[str]) -> dict[str, Flags]:
    """An input that is a limit is read as in training, but the row's true value is not known."""
    limited = ((name, side) for name, _, side in _limited(batch) if name in inputs)
    return {f"a limit, not a measured value: {name}": side != 0 for name, side in limited}


def _limited(batch: Batch) -> Iterator[tuple[str, Column, Floats]]:
    for name, column in batch.columns.items():
        if column.sides is not None:
            yield name, column.at_limits(), np.where(column.missing(), 0.0, column.sides)
