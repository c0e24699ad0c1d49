"""Refusing a second table below the first."""

import numpy as np

from reportgen.core.errors import DataError
from reportgen.core.table import Column
from reportgen.data.arrays import as_text
from reportgen.data.markers import is_figure, lacks_quantity
from reportgen.data.raw import RawTable

MAX_GAPS = 20  # more are a way of spacing rows, not the borders of tables


def check_one_table(target: Column, raw: RawTable, number_positions: list[int]) -> None:
    """Its sign is that, after a gap, names stand in every number column."""
    if not target.reading.stray_cells or len(number_positions) < 2:
        return
    gaps = np.flatnonzero(np.diff(raw.row_numbers) > 1) + 1
    if len(gaps) > min(MAX_GAPS, len(raw) // 4):
        return
    missing = target.missing()
    for row in np.union1d(gaps, gaps + 1).tolist():  # it may have a title
        if missing[row + 1 :].all() or not missing[row]:
            continue
        cells = [as_text(raw.column(at).slice(row, 1))[0].as_py() or "" for at in number_positions]
        names = {cell for cell in cells if not lacks_quantity(cell)}
        if len(names) > 1 and not any(map(is_figure, names)):
            raise DataError(
                f"{raw.place(row)}: another table seems to begin here, under other names. "
                "Move it to a file or sheet of its own."
            )
