"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from python_calamine import (
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from reportgen.config.source import Source
from reportgen.core.errors import DataError
from reportgen.core.names import find_name, suggest
from reportgen.core.reading import SourceReading
from reportgen.data.layout.header import SAMPLE_ROWS, find_header
from reportgen.data.raw import RawTable, numbered
from reportgen.data.sources.files import LocalFile, damaged
from reportgen.data.values import from_values, text_of

MAX_CELLS = 200_000_000


@dataclass(frozen=True)
class _Candidate:
    sheet: Any
    header_index: int
    names_found: int
    is_visible: bool
    merged: list[Any]


def read_spreadsheet(file: LocalFile, source: Source, wanted: Collection[str]) -> RawTable:
    with damaged(file.name, "workbook"):
        _check_extent(file)
        best = _choose_sheet(file, source, wanted)
        header, *rows = best.sheet.to_python(skip_empty_area=False)[best.header_index :]
        _fill_merged(rows, best)
    by_column = zip(*rows, strict=True) if rows else [()] * len(header)
    columns = [from_values([None if v == "" else v for v in values]) for values in by_column]
    reading = SourceReading(
        name=file.name,
        format="spreadsheet",
        sheet=best.sheet.name,
        rows_above_header=best.header_index,
    )
    numbers = numbered(len(rows), best.header_index + 2)
    return RawTable(list(map(text_of, header)), columns.__getitem__, numbers, reading)


def _fill_merged(rows: list[list[Any]], candidate: _Candidate) -> None:
    """A label merged down its group's rows belongs to each. Only the first of them holds it."""
    first = candidate.header_index + 1
    for (top, left), (bottom, right) in candidate.merged:
        if left == right and 0 <= top - first < len(rows) and left < len(rows[0]):
            label = rows[top - first][left]
            # A merged amount may be the group's total, so numbers are filled only as keys.
            if left == 0 or not isinstance(label, int | float):
                for row in rows[top - first + 1 : bottom - first + 1]:
                    row[left] = label


def _choose_sheet(file: LocalFile, source: Source, wanted: Collection[str]) -> _Candidate:
    try:
        with file.path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
    except PasswordError:
        raise DataError(f"{file.name}: has a password. Save a copy without one.") from None
    sheets = {
        each.name: each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet
    }
    if source.sheet:
        if (name := find_name(source.sheet, sheets)) is None:
            raise DataError(
                f"{file.name}: has no sheet '{source.sheet}' (data.sheet). "
                + suggest(source.sheet, sheets)
            )
        sheets = {name: sheets[name]}
    candidates = []
    for name, about in sheets.items():
        sheet, merged = _open_sheet(book, name)
        above = (source.header_row or 1) - 1
        rows = sheet.to_python(skip_empty_area=False, nrows=above + SAMPLE_ROWS)[above:]
        texts = [list(map(text_of, row)) for row in rows[: 1 if source.header_row else None]]
        if texts:
            index, found = find_header(texts, wanted)
            is_visible = about.visible == SheetVisibleEnum.Visible
            candidates.append(_Candidate(sheet, above + index, found, is_visible, merged))
    if not candidates:
        raise DataError(f"{file.name}: holds no table. Check data.sheet and data.header_row.")
    # A cover sheet or a list of variables may name the target too, but not above figures.
    holders = [each for each in candidates if each.names_found] or candidates[:1]

    def merit(each: _Candidate) -> tuple[int, bool, bool]:
        return each.names_found, each.is_visible, _has_figures(each, wanted)

    top = max(map(merit, holders))
    best = [each for each in holders if merit(each) == top]
    if len(best) > 1:
        names = ", ".join(f"'{each.sheet.name}'" for each in best)
        raise DataError(f"{file.name}: the sheets {names} all fit. Choose one with data.sheet.")
    return best[0]


def _open_sheet(book: Any, name: str) -> tuple[Any, list[Any]]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # ods
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


def _has_figures(candidate: _Candidate, wanted: Collection[str]) -> bool:
    start = candidate.header_index
    header, *rows = candidate.sheet.to_python(skip_empty_area=False, nrows=start + 20)[start:]
    under = [index for index, name in enumerate(header) if find_name(text_of(name), wanted)]
    return sum(any(re.search(r"\d", text_of(row[i])) for i in under) for row in rows) > 2


def _check_extent(file: LocalFile) -> None:
    """A sheet is loaded as a full rectangle, so one cell in a far corner would exhaust memory."""
    if not zipfile.is_zipfile(file.path):
        return
    with zipfile.ZipFile(file.path) as archive:
        for member in archive.namelist():
            with archive.open(member) as part:
                corner = re.search(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"', part.read(4096))
            if corner:
                columns = sum((code - 64) * 26**i for i, code in enumerate(corner[1][::-1]))
                if columns * int(corner[2]) > MAX_CELLS:
                    raise DataError(
                        f"{file.name}: a sheet reaches to cell {(corner[1] + corner[2]).decode()}, "
                        f"past the limit of {MAX_CELLS:,} cells. Delete the unused rows and "
                        "columns, or save the table as CSV."
                    )
