"""Excel and OpenDocument workbooks."""

import shutil
from collections.abc import Collection
from contextlib import ExitStack, suppress
from typing import Any

import python_calamine as calamine

from reportgen.config.source import Source
from reportgen.core.errors import DataError
from reportgen.core.reading import SourceReading
from reportgen.data.markers import UNCALCULATED
from reportgen.data.raw import RawTable
from reportgen.data.sources.files import LocalFile, damaged
from reportgen.data.sources.sheets import Sheet, choose_sheet, sheets_to_search, table_of
from reportgen.data.sources.temporary_copies import scratch_folder
from reportgen.data.sources.xlsx_markup import MAX_CELLS, check_extent, read_markup, too_large


def read_spreadsheet(file: LocalFile, source: Source, wanted: Collection[str]) -> RawTable:
    with damaged(file.name, "workbook"):
        check_extent(file)
        book = _open_book(file)
        worksheets = {
            each.name: each.visible == calamine.SheetVisibleEnum.Visible
            for each in book.sheets_metadata
            if each.typ == calamine.SheetTypeEnum.WorkSheet
        }
        names = sheets_to_search(worksheets, source, file.name)
        sheets = (_open_sheet(file, book, name, worksheets[name]) for name in names)
        found = choose_sheet(sheets, source, wanted, file.name)
        rows = found.sheet.rows(None)
        markup = read_markup(file, found.sheet.name)
    for row, column in markup.uncalculated:
        if column < len(found.names):
            if row * len(found.names) > MAX_CELLS:  # calamine saw no value there
                raise too_large(file, f"to row {row + 1:,}")
            rows += [[""] * len(found.names) for _ in range(len(rows), row + 1)]
            rows[row][column] = UNCALCULATED
    hidden = sum(found.header_row < row < len(rows) for row in markup.hidden_rows)
    reading = SourceReading(
        name=file.name, format="spreadsheet", sheet=found.sheet.name, hidden_rows=hidden
    )
    return table_of(found, rows, reading)


def _open_book(file: LocalFile) -> Any:
    try:
        with file.path.open("rb") as stream:
            return calamine.CalamineWorkbook.from_filelike(stream)
    except calamine.CalamineError:
        if _has_password(file):
            raise DataError(f"{file.name}: has a password. Save a copy without one.") from None
        raise


def _has_password(file: LocalFile) -> bool:
    """The library tells so only of a file whose name ends as its format's do."""
    with ExitStack() as cleanup:
        copy = shutil.copyfile(file.path, scratch_folder(cleanup, file.name) / "book")
        for suffix in (".xlsx", ".xls", ".ods"):
            copy = copy.rename(copy.with_suffix(suffix))
            with suppress(calamine.CalamineError):
                try:
                    calamine.CalamineWorkbook.from_path(copy).close()
                except calamine.PasswordError:
                    return True
    return False


def _open_sheet(file: LocalFile, book: Any, name: str, is_visible: bool) -> Sheet:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:  # ods
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    except calamine.CalamineError as error:
        if "limit exceeded" in str(error):  # in a sheet that does not state its extent
            raise too_large(file, "too far") from None
        raise

    def rows(count: int | None) -> list[list[Any]]:
        return sheet.to_python(skip_empty_area=False, nrows=count)

    return Sheet(name, rows, merged, is_visible)
