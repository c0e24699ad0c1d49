"""Which cells of a number column are limits, such as >2.0, and no measurements."""

from dataclasses import replace

import numpy as np

from reportgen.core.table import Column, Floats
from reportgen.data.arrays import Cells, as_text, decoded
from reportgen.data.cells.distinct import Distinct, Shapes
from reportgen.data.cells.numerals import numeral_of


def has_limits(column: Column) -> bool:
    return bool(column.reading.cells_above_limit or column.reading.cells_below_limit)


def at_limits(column: Column, cells: Cells) -> tuple[Column, Floats]:
    """The column with each limit as written, and for each row 1 if above it, -1 if below, or 0."""
    shapes = Shapes(Distinct.of(as_text(decoded(cells))))
    by_shape = np.zeros(len(shapes.counts))
    for shape, numeral in shapes.judge(numeral_of).items():
        by_shape[shape] = {"above": 1, "below": -1, None: 0}[numeral.limit]
    sides = np.where(column.missing(), 0, shapes.distinct.spread(by_shape[shapes.ids], 0))
    was_halved = (sides < 0) & (column.values > 0) & column.reading.halves_limits
    return replace(column, values=np.where(was_halved, 2, 1) * column.values), sides
