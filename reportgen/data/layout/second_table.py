"""Refusing a second table below the first."""

import re

import numpy as np

from reportgen.core.errors import DataError
from reportgen.core.table import Column
from reportgen.data.arrays import as_text
from reportgen.data.markers import is_figure, lacks_quantity
from reportgen.data.raw import RawTable

ROWS_COMPARED = 12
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
            raise _another_table(raw, row, "under other names")


def check_same_table(raw: RawTable, repeated_headers: list[int]) -> None:
    """Pages repeat their header too, but their rows do not turn from 202312 to 2023."""

    def forms(start: int, end: int) -> set[str]:
        cells = as_text(raw.column(0).slice(start, end - start)).to_pylist()
        return {re.sub(r"\d", "9", cell.strip()) for cell in cells if cell and is_figure(cell)}

    for row in repeated_headers[:MAX_GAPS]:
        if row < ROWS_COMPARED or row + ROWS_COMPARED >= len(raw):
            continue
        span = raw.row_numbers[row] - raw.row_numbers[row - ROWS_COMPARED]
        above, below = forms(row - ROWS_COMPARED, row), forms(row + 1, row + 1 + ROWS_COMPARED)
        if span > ROWS_COMPARED and len(above) == len(below) == 1 and above != below:
            raise _another_table(raw, row, "with the same names but rows of another kind")


def _another_table(raw: RawTable, row: int, sign: str) -> DataError:
    return DataError(
        f"{raw.place(row)}: another table seems to begin here, {sign}. Move it to a file or sheet "
        "of its own."
    )
