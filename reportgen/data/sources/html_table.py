"""The tables of an HTML page, which many sites offer under the name .xls."""

import re
from collections.abc import Collection
from typing import Any

from lxml import etree

from reportgen.config.source import Source
from reportgen.core.errors import DataError
from reportgen.core.reading import SourceReading
from reportgen.data.raw import RawTable
from reportgen.data.sources.sheets import Sheet, choose_sheet, sheets_to_search, table_of
from reportgen.data.sources.text import TextFile, open_text, text_blocks

MAX_CELLS = 20_000_000
MAX_SPAN = 1000  # columns, as in browsers
LINE_BREAKS = ("br", "p", "div")


def read_html(text: TextFile, source: Source, wanted: Collection[str]) -> RawTable:
    name = text.file.name
    with open_text(text.file, text.encoding) as stream:
        page = "".join(text_blocks(stream, name))
    # The parser closes whatever is left open, so it would not notice.
    if len(re.findall(r"(?i)<table\b", page)) > len(re.findall(r"(?i)</table\b", page)):
        raise DataError(f"{name}: a table in it never ends, so it may be cut short. Save it again.")
    root = etree.HTML(page.encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True))
    # Tables that hold others only lay out the page.
    elements = [] if root is None else root.xpath("//table[.//tr and not(.//table)]")
    tables = {str(number): element for number, element in enumerate(elements, 1)}
    if not tables:
        raise DataError(f"{name}: is a web page or XML, not a table. Export the table as CSV.")
    sheets = (_sheet(key, tables[key], name) for key in sheets_to_search(tables, source, name))
    found = choose_sheet(sheets, source, wanted, name)
    reading = SourceReading(
        name=name, format="html", encoding=text.encoding, sheet=found.sheet.name
    )
    return table_of(found, found.sheet.rows(None), reading)


def _sheet(key: str, table: Any, file_name: str) -> Sheet:
    lines = [*table.xpath(".//tr[not(parent::tfoot)]"), *table.xpath("./tfoot/tr")]
    rows: list[list[str]] = []
    merged = []
    taken_until: dict[int, int] = {}  # by column: the last row that a cell from above reaches
    width = 0
    for number, line in enumerate(lines):
        row: list[str] = []
        for cell in line.iterchildren("td", "th"):
            while taken_until.get(len(row), -1) >= number:
                row.append("")
            left, across = len(row), min(_span(cell, "colspan"), MAX_SPAN)
            row += [_text(cell)] + [""] * (across - 1)
            if (bottom := number + _span(cell, "rowspan") - 1) > number:
                taken_until |= dict.fromkeys(range(left, len(row)), bottom)
                merged.append(((number, left), (bottom, len(row) - 1)))
            width = max(width, len(row))
            if width * len(lines) > MAX_CELLS:
                raise DataError(f"{file_name}: is over {MAX_CELLS:,} cells. Export it as CSV.")
        rows.append(row)
    rows = [row + [""] * (width - len(row)) for row in rows] if width else []
    return Sheet(key, lambda count: rows[:count], merged)


def _span(cell: Any, attribute: str) -> int:
    digits = re.match(r"\s*([0-9]{1,6})", cell.get(attribute, ""))
    return max(1, int(digits[1])) if digits else 1


def _text(cell: Any) -> str:
    """As a reader sees it."""
    if not len(cell):
        return " ".join((cell.text or "").split())
    pieces: list[str] = []
    walk = etree.iterwalk(cell, events=("start", "end", "comment", "pi"))
    for event, element in walk:
        gap = " " if element.tag in LINE_BREAKS else ""
        if event != "start":
            piece = "" if element is cell else gap + (element.tail or "")
        elif element is not cell and _is_hidden(element):
            walk.skip_subtree()
            continue
        else:
            piece = gap + _own_text(element, before=pieces[-1] if pieces else "")
        if piece:
            pieces.append(piece)
    return " ".join("".join(pieces).split())


def _is_hidden(element: Any) -> bool:
    style = element.get("style", "").replace(" ", "").lower()
    is_told_to_hide = "display:none" in style or "hidden" in element.attrib
    return element.tag in ("script", "style") or is_told_to_hide


def _own_text(element: Any, before: str) -> str:
    """A raised 1 is a footnote, and must not join the number before it. But m2 is a unit."""
    text: str = element.text or ""
    if element.tag == "sup" and text.strip().isdigit() and not before.rstrip()[-1:].isalpha():
        return f"[{text.strip()}]"
    return text
