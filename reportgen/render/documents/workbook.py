"""The report's tables as a workbook: whole, unrounded, and with text never a formula."""

import io
import math
from collections.abc import Iterator, Sequence
from typing import Any

from reportgen.render.blocks.figures import Gallery
from reportgen.render.blocks.tables import TableBlock
from reportgen.render.blocks.view import Block
from reportgen.render.documents.manuscript import Manuscript, Written
from reportgen.render.documents.sheet_names import sheet_names
from reportgen.render.page import Page
from reportgen.render.sections import forecast_summary, summary

TITLE_ROW, NOTE_ROW, HEADING_ROW, FIRST_ROW = range(4)
NARROWEST_COLUMN, WIDEST_COLUMN, COLUMN_MARGIN = 13, 80, 2  # in characters


def write_workbook(manuscript: Manuscript) -> Written:
    import xlsxwriter  # most runs write no workbook

    page, tables = manuscript.page, list[TableBlock]()
    if isinstance(page, Page):
        tables.append((forecast_summary if page.result.forecast else summary).summary_table(page))
    for section in manuscript.sections:
        tables += _tables_in(section.blocks)
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        created = page.record.created.replace(tzinfo=None)
        book.set_properties({"title": page.title, "created": created})
        bold = book.add_format({"bold": True})
        names = sheet_names(table.short_title or table.title for table in tables)
        for name, table in zip(names, tables, strict=True):
            _write_table(book.add_worksheet(name), table, bold)
    return Written(content.getvalue())


def _tables_in(blocks: Sequence[Block]) -> Iterator[TableBlock]:
    for block in blocks:
        if isinstance(block, TableBlock):
            yield block
        elif isinstance(block, Gallery):
            yield from _tables_in(block.exhibits)


def _write_table(sheet: Any, table: TableBlock, bold: Any) -> None:
    sheet.write_string(TITLE_ROW, 0, table.title, bold)
    sheet.write_string(NOTE_ROW, 0, table.note)
    sheet.freeze_panes(FIRST_ROW, 0)
    for at, column in enumerate(table.columns):
        sheet.write_string(HEADING_ROW, at, column.heading, bold)
        longest = max(map(len, [column.heading, *(cell.text for cell in column.cells)]))
        width = max(longest + COLUMN_MARGIN, NARROWEST_COLUMN)
        sheet.set_column(at, at, min(width, WIDEST_COLUMN))
        for row, cell in enumerate(column.cells, FIRST_ROW):
            if not column.is_number:
                sheet.write_string(row, at, cell.text)
            elif cell.value is not None and math.isfinite(cell.value):
                sheet.write_number(row, at, cell.value)
            elif cell.value is None and cell.text.isalpha():  # such as a fixed effect's yes
                sheet.write_string(row, at, cell.text)
