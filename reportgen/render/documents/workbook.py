"""The report's tables as a workbook: whole, unrounded, and with text never a formula."""

import io
import math
import re
import textwrap
from collections.abc import Iterator
from typing import Any

import xlsxwriter

from reportgen.render.blocks import Table, texts
from reportgen.render.outline import outline
from reportgen.render.page import Page
from reportgen.render.sections.summary import summary
from reportgen.render.wording.findings import advise


def write_workbook(page: Page) -> bytes:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties(
            {"title": page.title, "created": page.result.created.replace(tzinfo=None)}
        )
        bold = book.add_format({"bold": True})
        tables = [
            *_page_one(page),
            *(t for section in outline(page) for t in _tables_in(section.view)),
        ]
        for number, table in enumerate(tables, 1):
            name = re.sub(r"[\[\]:*?/\\']", " ", f"{number} {table.title}")
            sheet = book.add_worksheet(textwrap.wrap(name, 31)[0].rstrip(","))
            sheet.write_string(0, 0, table.title, bold)
            sheet.write_string(1, 0, table.note)
            sheet.freeze_panes(3, 0)
            for at, column in enumerate(table.columns):
                sheet.write_string(2, at, column.heading, bold)
                longest = max(map(len, [column.heading, *(cell.text for cell in column.cells)]))
                sheet.set_column(at, at, min(max(longest + 2, 13), 80))
                for row, cell in enumerate(column.cells, 3):
                    if not column.is_number:
                        sheet.write_string(row, at, cell.text)
                    elif cell.value is not None and math.isfinite(cell.value):
                        sheet.write_number(row, at, cell.value)
    return content.getvalue()


def _page_one(page: Page) -> list[Table]:
    view, say = summary(page), page.say
    tiles = [f"{tile.heading}: {tile.number}. {tile.detail}" for tile in view["tiles"]]
    lines = [
        view["verdict"],
        view["trust"],
        *tiles,
        view["model"],
        *view["drivers"],
        *view["changes"],
    ]
    advice = [advise(page, finding) for finding in page.result.findings]
    lines += [f"{each.badge}: {each.title}. {each.text} {each.remedy}" for each in advice]
    return [Table(say("section.summary"), [texts(page.title, lines)])]


def _tables_in(value: Any) -> Iterator[Table]:
    if isinstance(value, Table):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _tables_in(item)
