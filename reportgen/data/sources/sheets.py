"""Finding the table among sheets of cells, whatever kind of file they came in."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from reportgen.config.source import Source
from reportgen.core.errors import DataError
from reportgen.core.names import find_name, fold_name, suggest
from reportgen.core.reading import SourceReading
from reportgen.data.layout.header import SAMPLE_ROWS, find_header
from reportgen.data.layout.word_rows import holds_figures
from reportgen.data.raw import RawTable, numbered
from reportgen.data.values import from_values, text_of

Cell = tuple[int, int]  # row and column, from 0
Rows = list[list[Any]]


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: Callable[[int | None], Rows]  # the first so many, or all, each of the same length
    merged: list[tuple[Cell, Cell]] = field(default_factory=list)
    is_visible: bool = True


@dataclass(frozen=True)
class Found:
    """Where a sheet's table is, and how likely it is to be the one that is meant."""

    sheet: Sheet
    names: list[str]
    header_row: int
    merit: tuple[int, bool, bool]


def sheets_to_search(names: Collection[str], source: Source, file_name: str) -> list[str]:
    if not source.sheet:
        return list(names)
    if (name := find_name(source.sheet, names)) is None:
        offer = suggest(source.sheet, names)
        raise DataError(f"{file_name}: has no sheet '{source.sheet}' (data.sheet). {offer}")
    return [name]


def choose_sheet(
    sheets: Iterable[Sheet], source: Source, wanted: Collection[str], file_name: str
) -> Found:
    tables = [found for sheet in sheets if (found := _search(sheet, source.header_row, wanted))]
    if not tables:
        raise DataError(f"{file_name}: holds no table. Check data.sheet and data.header_row.")
    holders = [each for each in tables if each.merit[0]] or tables[:1]
    top = max(each.merit for each in holders)
    best = [each for each in holders if each.merit == top]
    if len(best) > 1:
        names = ", ".join(f"'{each.sheet.name}'" for each in best)
        raise DataError(f"{file_name}: the sheets {names} all fit. Choose one with data.sheet.")
    return best[0]


def _search(sheet: Sheet, header_row: int | None, wanted: Collection[str]) -> Found | None:
    above = (header_row or 1) - 1
    rows = [list(map(text_of, row)) for row in sheet.rows(above + SAMPLE_ROWS)[above:]]
    if not rows:
        return None
    header = find_header(rows[:1] if header_row else rows, wanted)
    # A cover sheet or a list of variables may name the target too, but not above its numbers.
    below = rows[header.row + 1 :]
    folded = set(map(fold_name, wanted))
    columns = [index for index, name in enumerate(header.names) if fold_name(name) in folded]
    has_figures = len(below) > 2 and any(holds_figures(below, index) for index in columns)
    merit = header.names_found, has_figures, sheet.is_visible
    return Found(sheet, header.names, above + header.row, merit)


def table_of(found: Found, rows: Rows, reading: SourceReading) -> RawTable:
    """`rows` are all of the sheet's."""
    first = found.header_row + 1
    _fill_merged(rows, found.sheet.merged, first)
    body = rows[first:]
    by_column = zip(*body, strict=True) if body else [()] * len(found.names)
    columns = [from_values([None if v == "" else v for v in values]) for values in by_column]
    reading = reading.model_copy(update={"rows_above_header": found.header_row})
    return RawTable(found.names, columns.__getitem__, numbered(len(body), first + 1), reading)


def _fill_merged(rows: Rows, merged: list[tuple[Cell, Cell]], first: int) -> None:
    """A label merged down its group's rows belongs to each. Only the first of them holds it."""
    for (top, left), (bottom, right) in merged:
        if left == right and first <= top < len(rows) and left < len(rows[0]):
            label = rows[top][left]
            # A merged amount may be the group's total, so numbers are filled only as keys.
            if left == 0 or not isinstance(label, int | float):
                for row in rows[top + 1 : bottom + 1]:
                    row[left] = label
