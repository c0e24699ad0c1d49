"""Writing a workbook in which text is always text."""

import datetime as dt
import math
import tempfile
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.core.errors import DataError
from reportgen.data.arrays import Cells, is_text
from reportgen.data.values import text_of

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_576, 16_384, 32_767
MAX_EXACT = 10**15  # Excel keeps 15 digits
WHOLE = r"-?(0|[1-9]\d{0,14})"
FORMATS = {dt.datetime: "yyyy-mm-dd hh:mm:ss", dt.date: "yyyy-mm-dd", dt.time: "hh:mm:ss"}


def write_xlsx(
    path: Path, header: list[str], blocks: Iterable[list[Cells]], untyped: bool, has_points: bool
) -> None:
    """`untyped` cells came from a text file, whose plain numbers become numbers again."""
    import xlsxwriter

    plain = rf"^{WHOLE}(\.\d+)?([eE][-+]?\d\d?)?$" if has_points else f"^{WHOLE}$"
    with tempfile.TemporaryDirectory() as scratch, path.open("wb") as file:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch})
        try:
            sheet = book.add_worksheet()
            formats = {
                kind: book.add_format({"num_format": code}) for kind, code in FORMATS.items()
            }
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(header) - 1, 14)
            for column, name in enumerate(header):
                _write_cell(sheet, 0, column, name, formats)
            written = 1
            for block in blocks:
                if written + len(block[0]) > MAX_ROWS or len(header) > MAX_COLUMNS:
                    raise _too_large(f"{MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns")
                columns = [_values(cells, plain if untyped else None) for cells in block]
                for row in zip(*columns, strict=True):
                    for column, value in enumerate(row):
                        _write_cell(sheet, written, column, value, formats)
                    written += 1
        finally:
            try:
                book.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                raise error.args[0] from None


def _values(cells: Cells, plain: str | None) -> list[Any]:
    if plain and is_text(cells.type) and pc.all(pc.match_substring_regex(cells, plain)).as_py():
        cells = cells.cast(pa.float64())
    return cells.to_pylist()


def _write_cell(sheet: Any, row: int, column: int, value: Any, formats: dict[Any, Any]) -> None:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return
    kind = next((each for each in formats if isinstance(value, each)), None)
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, float | Decimal) and math.isfinite(value):
        sheet.write_number(row, column, float(value))
    elif isinstance(value, int) and abs(value) < MAX_EXACT:
        sheet.write_number(row, column, value)
    elif kind and getattr(value, "tzinfo", None) is None and getattr(value, "year", 1900) >= 1900:
        sheet.write_datetime(row, column, value, formats[kind])
    elif len(text := text_of(value)) > MAX_CHARACTERS:
        raise _too_large(f"{MAX_CHARACTERS:,} characters in a cell")
    elif text.startswith("<r>") and text.endswith("</r>"):  # would be taken for rich text's XML
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(row, column, text)


def _too_large(limit: str) -> DataError:
    return DataError(f"An xlsx sheet holds at most {limit}. Write .csv or .parquet instead.")
