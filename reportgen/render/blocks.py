"""What the templates receive: finished text in tables and figures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from reportgen.render.wording.numbers import aligned, fixed, significant

MAX_PADDING = 8
LONG_WORD = 18  # in digits' widths
# How many digits fit across an A4 page, in a table's two type sizes.
ROOMY_DIGITS, DENSE_DIGITS = 105, 127


def _word_width(word: str) -> float:
    return sum(1.9 if ord(each) > 0x1100 else 1.25 if each.isupper() else 1.0 for each in word)


def _has_long_word(text: str) -> bool:
    """Too long to keep whole in a table."""
    return any(_word_width(word) > LONG_WORD for word in text.split(" "))


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None  # unrounded, for the workbook
    padding: int = 0  # digits of space that line its decimal point up with the others'

    @property
    def has_long_word(self) -> bool:
        return _has_long_word(self.text)


@dataclass(frozen=True)
class TableColumn:
    heading: str
    cells: list[Cell]
    is_number: bool = False

    @property
    def heading_padding(self) -> int:
        """Keeps the heading over the bulk of the numbers."""
        return (
            sorted(cell.padding for cell in self.cells)[len(self.cells) // 2] if self.cells else 0
        )

    @property
    def has_long_heading(self) -> bool:
        return _has_long_word(self.heading)

    @property
    def least_width(self) -> float:
        """In digits, with its padding, once every text that can wrap has wrapped."""
        words = [word for cell in self.cells for word in cell.text.split(" ")]
        if self.is_number:
            cells = max(
                (len(cell.text) - cell.text.count(",") / 2 + cell.padding for cell in self.cells),
                default=0,
            )
        else:
            cells = min(LONG_WORD, max(map(_word_width, words), default=0)) + 1
        return 1.6 + max(cells, min(LONG_WORD, max(map(_word_width, self.heading.split(" ")))))


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[TableColumn]
    note: str = ""
    marked: Sequence[int] = ()  # rows to emphasise

    @property
    def is_dense(self) -> bool:
        return (
            len(self.columns) > 8 or sum(each.least_width for each in self.columns) > ROOMY_DIGITS
        )

    @property
    def pieces(self) -> list["Table"]:
        """The table cut to fit the page. Each piece repeats the columns that name its rows."""
        names = list(takewhile(lambda column: not column.is_number, self.columns))
        groups = [list(names)]
        for column in self.columns[len(names) :]:
            width = sum(each.least_width for each in (*groups[-1], column))
            if width > DENSE_DIGITS and len(groups[-1]) > len(names):
                groups.append(list(names))
            groups[-1].append(column)
        return [replace(self, columns=group) for group in groups]

    @property
    def rows(self) -> list[list[tuple[TableColumn, Cell]]]:
        by_row = zip(*(column.cells for column in self.columns), strict=True)
        return [list(zip(self.columns, cells, strict=True)) for cells in by_row]


@dataclass(frozen=True)
class Image:
    src: str
    alt: str
    size: str  # third, half or full
    heading: str = ""


@dataclass(frozen=True)
class Key:
    """A legend entry."""

    label: str
    colour: str
    style: str  # solid, dashed, dotted, or a marker's shape


@dataclass(frozen=True)
class Figure:
    title: str  # states the finding
    note: str  # how to read it
    images: list[Image]
    keys: list[Key] = field(default_factory=list)

    @property
    def is_half(self) -> bool:
        return len(self.images) == 1 and self.images[0].size == "half"


def texts(heading: str, values: Sequence[str]) -> TableColumn:
    return TableColumn(heading, [Cell(value) for value in values])


def numbers(
    heading: str, values: Sequence[Any], write: Callable[[Any], str] | None = None
) -> TableColumn:
    written = aligned(values) if write is None else [write(value) for value in values]
    tails = [len(text) - text.find(".") if "." in text else 0 for text in written]
    longest = max((n for n, text in zip(tails, written, strict=True) if "e" not in text), default=0)
    cells = [
        Cell(text, value, min(MAX_PADDING, max(0, longest - tail)))
        for text, value, tail in zip(written, values, tails, strict=True)
    ]
    return TableColumn(heading, cells, is_number=True)


def counts(heading: str, values: Sequence[int | None]) -> TableColumn:
    return numbers(heading, values, lambda value: fixed(value, 0))


def unlike_numbers(heading: str, values: Sequence[float | None], digits: int = 4) -> TableColumn:
    """Each with its own decimals, for a column whose rows have different units."""
    return numbers(heading, values, lambda value: significant(value, digits))
