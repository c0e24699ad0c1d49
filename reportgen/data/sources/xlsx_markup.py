"""What an xlsx file's XML says and calamine does not: extent, hidden rows, idle formulas."""

import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO
from xml.etree import ElementTree

from reportgen.core.errors import DataError
from reportgen.data.sources.files import LocalFile
from reportgen.data.sources.temporary_copies import PIECE

MAX_CELLS = 100_000_000  # calamine's own limit
WORKBOOK = "xl/workbook.xml"
# Building a tree of every cell would take several times as long as reading the sheet does.
DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row (?=[^>]*\bhidden="(?:1|true)")[^>]*?\br="(\d+)"')
HAS_FORMULA = re.compile(rb"[<:]f[ >]")
FORMULA_CELL = re.compile(
    rb'<(?:\w+:)?c (?P<attributes>[^>]*?\br="(?P<column>[A-Z]+)(?P<row>\d+)"[^>]*)>\s*'
    rb"<(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*</(?:\w+:)?f>)\s*"
    rb"(?:<(?:\w+:)?v\b[^>]*>(?P<result>[^<]*))?"
)


@dataclass
class Markup:
    """Rows and columns count from 0."""

    hidden_rows: list[int] = field(default_factory=list)
    uncalculated: list[tuple[int, int]] = field(default_factory=list)


def check_extent(file: LocalFile) -> None:
    """A sheet is loaded as a full rectangle, so one cell in a far corner would exhaust memory."""
    if not zipfile.is_zipfile(file.path):
        return
    with zipfile.ZipFile(file.path) as archive:
        for member in archive.namelist():
            with archive.open(member) as part:
                corner = DIMENSION.search(part.read(4096))
            if corner and _column_number(corner[1]) * int(corner[2]) > MAX_CELLS:
                raise too_large(file, f"to cell {(corner[1] + corner[2]).decode()}")


def too_large(file: LocalFile, reach: str) -> DataError:
    return DataError(
        f"{file.name}: a sheet reaches {reach}, past the limit of {MAX_CELLS:,} cells. Delete the "
        "unused rows and columns, or save the table as CSV."
    )


def read_markup(file: LocalFile, sheet: str) -> Markup:
    """Empty for a workbook of another kind."""
    if not zipfile.is_zipfile(file.path):
        return Markup()
    with zipfile.ZipFile(file.path) as archive:
        if WORKBOOK not in archive.namelist():
            return Markup()
        book = ElementTree.fromstring(archive.read(WORKBOOK))
        # Excel removes this request once it has calculated.
        settings = book.find("{*}calcPr")
        is_pending = settings is not None and settings.get("fullCalcOnLoad") in ("1", "true")
        with archive.open(_member_of(sheet, book, archive)) as part:
            return _scan(part, is_pending)


def _member_of(sheet: str, book: ElementTree.Element, archive: zipfile.ZipFile) -> str:
    entry = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
    key = next(value for name, value in entry.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    member = posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
    return next(name for name in archive.namelist() if name.lower() == member.lower())


def _scan(part: IO[bytes], is_pending: bool) -> Markup:
    markup = Markup()
    zeros: dict[int, list[int]] = defaultdict(list)  # rows, by column
    has_results = set()
    for text in _whole_rows(part):
        if b" hidden=" in text:
            markup.hidden_rows += [int(row) - 1 for row in HIDDEN_ROW.findall(text)]
        for cell in FORMULA_CELL.finditer(text) if HAS_FORMULA.search(text) else ():
            row, column = int(cell["row"]) - 1, _column_number(cell["column"]) - 1
            is_empty_text = cell["result"] == b"" and b't="str"' in cell["attributes"]
            if cell["result"] == b"0":
                zeros[column].append(row)
            elif cell["result"] or is_empty_text:
                has_results.add(column)
            else:
                markup.uncalculated.append((row, column))
    # Programs that cannot calculate store 0 for every formula.
    for column in zeros.keys() - has_results if is_pending else ():
        markup.uncalculated += [(row, column) for row in zeros[column]]
    return markup


def _whole_rows(part: IO[bytes]) -> Iterator[bytes]:
    pieces: list[bytes] = []
    while piece := part.read(PIECE):
        before, end, after = piece.rpartition(b"row>")
        if end:
            yield b"".join([*pieces, before, end])
            pieces = []
        pieces.append(after)
    yield b"".join(pieces)


def _column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**place for place, code in enumerate(letters[::-1]))
