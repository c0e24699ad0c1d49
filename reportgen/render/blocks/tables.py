"""Tables of finished text, with the measures that fit them to a page."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, ClassVar

from reportgen.render.wording.numbers import aligned, fixed, significant

# Every width here is in digits.
MAX_PADDING = 8
LONG_WORD = 18
ENDLESS_WORD, PIECE = 40, 10
COLUMN_GAP = 1.6
CAPITAL, WIDE_CHARACTER, COMMA = 1.25, 1.9, 0.5
FIRST_HANGUL = 0x1100  # characters beyond it count as wide
# How many digits fit across an A4 page, in a table's two type sizes.
ROOMY_DIGITS, DENSE_DIGITS = 105, 127
ROOMY_COLUMNS = 8


def _character_width(character: str) -> float:
    if ord(character) > FIRST_HANGUL:
        return WIDE_CHARACTER
    return CAPITAL if character.isupper() else 1.0


def _widest_word(text: str) -> float:
    return max(sum(map(_character_width, word)) for word in text.split(" "))


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None  # unrounded, for the workbook
    padding: int = 0  # digits of space that line its decimal point up with the others'

    @property
    def has_long_word(self) -> bool:
        """Too long to keep whole in a table."""
        return _widest_word(self.text) > LONG_WORD

    @property
    def pieces(self) -> list[str]:
        """To break it between, where a word is endless. Left to break such a word anywhere, the
        typesetter measures the rest of it again for each letter."""
        if _widest_word(self.text) <= ENDLESS_WORD:
            return []
        return re.findall(rf"\s*\S{{1,{PIECE}}}", self.text)

    @property
    def number_width(self) -> float:
        return len(self.text) - (1 - COMMA) * self.text.count(",") + self.padding


@dataclass(frozen=True)
class TableColumn:
    heading: str
    cells: list[Cell]
    is_number: bool = False

    @property
    def heading_padding(self) -> int:
        """Keeps the heading over the bulk of the numbers."""
        paddings = sorted(cell.padding for cell in self.cells)
        return paddings[len(paddings) // 2] if paddings else 0

    @property
    def has_long_heading(self) -> bool:
        return _widest_word(self.heading) > LONG_WORD

    @property
    def least_width(self) -> float:
        """With its padding, once every text that can wrap has wrapped."""
        if self.is_number:
            cells = max((cell.number_width for cell in self.cells), default=0)
        else:
            widest = max((_widest_word(cell.text) for cell in self.cells), default=0)
            cells = min(LONG_WORD, widest) + 1
        heading = min(LONG_WORD, _widest_word(self.heading))
        return COLUMN_GAP + max(cells, heading)


@dataclass(frozen=True)
class TableBlock:
    kind: ClassVar[str] = "table"
    title: str
    columns: list[TableColumn]
    note: str = ""
    marked: Sequence[int] = ()  # rows to emphasise
    marks_warn: bool = False  # the marked rows are troubles, not winners
    short_title: str = ""  # for a sheet's name, where the title is too long

    @property
    def is_dense(self) -> bool:
        return len(self.columns) > ROOMY_COLUMNS or _least_width(self.columns) > ROOMY_DIGITS

    @property
    def pieces(self) -> list["TableBlock"]:
        return self.pieces_within(DENSE_DIGITS)

    def pieces_within(self, digits: float) -> list["TableBlock"]:
        """The table cut to fit the page. Each piece repeats the columns that name its rows."""
        names = list(takewhile(lambda column: not column.is_number, self.columns))
        groups = [list(names)]
        for column in self.columns[len(names) :]:
            is_full = _least_width([*groups[-1], column]) > digits
            if is_full and len(groups[-1]) > len(names):
                groups.append(list(names))
            groups[-1].append(column)
        return [replace(self, columns=group) for group in groups]

    @property
    def rows(self) -> list[list[tuple[TableColumn, Cell]]]:
        by_row = zip(*(column.cells for column in self.columns), strict=True)
        return [list(zip(self.columns, cells, strict=True)) for cells in by_row]


def _least_width(columns: list[TableColumn]) -> float:
    return sum(column.least_width for column in columns)


def texts(heading: str, values: Sequence[str]) -> TableColumn:
    return TableColumn(heading, [Cell(value) for value in values])


def like_numbers(
    heading: str, values: Sequence[Any], write: Callable[[Any], str] | None = None
) -> TableColumn:
    """With the same decimals throughout, unless `write` is given."""
    written = aligned(values) if write is None else [write(value) for value in values]
    longest = max((_tail(text) for text in written if "e" not in text), default=0)
    cells = [
        Cell(text, value, min(MAX_PADDING, max(0, longest - _tail(text))))
        for text, value in zip(written, values, strict=True)
    ]
    return TableColumn(heading, cells, is_number=True)


def _tail(number: str) -> int:
    """The characters from the decimal point on."""
    return len(number) - number.find(".") if "." in number else 0


def fixed_numbers(heading: str, values: Sequence[float | None], decimals: int) -> TableColumn:
    return like_numbers(heading, values, lambda value: fixed(value, decimals))


def counts(heading: str, values: Sequence[int | None]) -> TableColumn:
    return fixed_numbers(heading, values, 0)


def unlike_numbers(heading: str, values: Sequence[float | None], digits: int = 4) -> TableColumn:
    """Each with its own decimals, for a column whose rows have different units."""
    return like_numbers(heading, values, lambda value: significant(value, digits))
