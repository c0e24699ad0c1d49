"""Leaving out the rows that people put around a table: blanks, units, totals and footnotes."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pyarrow.compute as pc

from reportgen.data.arrays import (
    Cells,
    Mask,
    among,
    as_text,
    from_numpy,
    is_text,
    to_mask,
)
from reportgen.data.layout.second_table import check_same_table
from reportgen.data.layout.word_rows import MAX_WORD_ROWS, holds_figures, is_word_row
from reportgen.data.markers import BLANK, NOTE, TOTAL, is_blank, is_figure, lacks_quantity
from reportgen.data.raw import RawTable, stack

EDGE_ROWS = 30  # how far into the table, from either end, such rows are looked for
EDGE_COLUMNS = 100
SUBTOTALS = ["Subtotal", "Sub-total", "Sub Total", "subtotal", "SUBTOTAL", "소계"]


def tidy(blocks: Iterable[RawTable]) -> Iterator[RawTable]:
    """Holds one block back, since only the end of the input shows which rows are the last."""
    held, is_first = None, True
    for block in map(_without_fillers, blocks):
        if held is None:
            held = block
        elif min(len(held), len(block)) < EDGE_ROWS:
            held = stack([held, block])
        else:
            yield _without_opening(held) if is_first else held
            held, is_first = block, False
    if held is not None:
        yield _without_closing(_without_opening(held) if is_first else held)


def blank_cells(cells: Cells) -> Mask:
    if is_text(cells.type) or cells.type.num_fields:
        return to_mask(pc.match_substring_regex(as_text(cells), BLANK), null=True)
    return to_mask(pc.is_null(cells))


def _without_fillers(table: RawTable) -> RawTable:
    if not len(table):
        return table
    table = table.without(_rows_where(table, lambda cells, _: blank_cells(cells)), "empty_rows")

    def repeats_name(cells: Cells, index: int) -> Mask:
        name = table.header[index]
        return blank_cells(cells) if is_blank(name) else among(cells, [name, "\ufeff" + name])

    notes = _rows_where(table, repeats_name)
    check_same_table(table, np.flatnonzero(notes).tolist())
    for index in range(min(2, len(table.header))):
        notes |= among(table.column(index), SUBTOTALS)
    return table.without(notes, "note_rows")


def _rows_where(table: RawTable, holds: Callable[[Cells, int], Mask]) -> Mask:
    """The rows in which every cell passes. The first column usually leaves none to look at."""
    passing = holds(table.column(0), 0).copy()
    for index in range(1, len(table.header)):
        if not passing.any():
            break
        passing[passing] = holds(table.column(index).filter(from_numpy(passing)), index)
    return passing


def edge_rows(table: RawTable, start: int) -> list[tuple[str, ...]]:
    named = [index for index, name in enumerate(table.header) if index == 0 or not is_blank(name)]
    columns = (as_text(table.column(i).slice(start, EDGE_ROWS)) for i in named[:EDGE_COLUMNS])
    texts = ([(cell or "").strip() for cell in column.to_pylist()] for column in columns)
    return list(zip(*texts, strict=True))


def _without_opening(table: RawTable) -> RawTable:
    rows = edge_rows(table, 0)
    notes = 0
    while notes < MAX_WORD_ROWS and is_word_row(rows, notes):
        notes += 1
    if notes + 1 < len(rows) and _is_total(rows[notes], rows[notes + 1 :]):
        notes += 1
    return table.without(np.arange(len(table)) < notes, "note_rows")


def _without_closing(table: RawTable) -> RawTable:
    start = max(0, len(table) - EDGE_ROWS)
    rows = edge_rows(table, start)
    gaps = np.diff(table.row_numbers[start:]) > 1
    first_note = len(rows)
    for index in range(len(rows) - 1, 0, -1):
        row, above = rows[index], rows[:index]
        is_lone = _is_lone_text(row)
        if _is_total(row, above) or (is_lone and (gaps[index - 1] or _is_remark(row, above))):
            first_note = index
        elif not is_lone:  # a lone text goes only with a note above it: it may be a row's name
            break
    return table.without(np.arange(len(table)) >= start + first_note, "note_rows")


def _is_total(row: tuple[str, ...], others: list[tuple[str, ...]]) -> bool:
    index = next((i for i, cell in enumerate(row) if cell and not is_figure(cell)), None)
    if index is None or not (label := TOTAL.fullmatch(row[index])):
        return False
    if any(other[index] == row[index] for other in others):
        return False  # a level, such as the brand Total
    is_leading = not any(row[:index])
    if holds_figures(others, index):
        return is_leading or bool(label["sum"])
    # "Average" is as likely a rating, unless the row leaves cells empty that others fill.
    blanks = [i for i, cell in enumerate(row) if not cell]
    has_gaps = any(5 * sum(bool(other[i]) for other in others) > 4 * len(others) for i in blanks)
    return (is_leading and has_gaps) or (bool(label["sum"]) and (is_leading or has_gaps))


def _is_lone_text(row: tuple[str, ...]) -> bool:
    filled = [cell for cell in row if cell]
    is_text_only = not any(map(is_figure, filled)) and not all(map(lacks_quantity, filled))
    return len(row) > 1 and is_text_only and (len(filled) == 1 or bool(NOTE.match(filled[0])))


def _is_remark(row: tuple[str, ...], above: list[tuple[str, ...]]) -> bool:
    index, text = next((i, cell) for i, cell in enumerate(row) if cell)
    return bool(NOTE.match(text)) or len(text.split()) > 3 or holds_figures(above, index)
