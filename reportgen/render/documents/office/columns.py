"""The widths of a table's columns, in points."""

from collections.abc import Sequence

from reportgen.render.blocks.tables import LONG_WORD, TableColumn
from reportgen.render.documents.office.text import Type

CELL_MARGIN = 0.45  # ems, on either side
SLACK = 1  # so that rounding breaks no number


def decimal_indent(padding: int, font: Type) -> float:
    """From the cell's right edge. The padding counts a decimal point, which is half a digit."""
    return padding * font.width("0")


def least_width(column: TableColumn, font: Type) -> float:
    """With every text wrapped between its words, and only a very long word broken."""
    longest = font.width("0") * LONG_WORD
    widths = [min(longest, font.bold.width(word)) for word in column.heading.split(" ")]
    for cell in column.cells:
        if column.is_number:
            widths.append(font.width(cell.text) + decimal_indent(cell.padding, font))
        else:
            widths += [min(longest, font.width(word)) for word in cell.text.split(" ")]
    return max(widths) + 2 * CELL_MARGIN * font.size + SLACK


def natural_width(column: TableColumn, font: Type) -> float:
    """With nothing wrapped."""
    widths = [font.bold.width(column.heading), *(font.width(cell.text) for cell in column.cells)]
    return max(least_width(column, font), max(widths) + 2 * CELL_MARGIN * font.size + SLACK)


def fits(columns: Sequence[TableColumn], font: Type, room: float) -> bool:
    return sum(least_width(column, font) for column in columns) <= room


def column_widths(columns: Sequence[TableColumn], font: Type, room: float) -> list[float]:
    """They fill the room. The columns that need least to stay unwrapped get it first."""
    widths = [least_width(column, font) for column in columns]
    wanted = [natural_width(each, font) - low for each, low in zip(columns, widths, strict=True)]
    for served, at in enumerate(sorted(range(len(columns)), key=wanted.__getitem__)):
        fair_share = (room - sum(widths)) / (len(columns) - served)
        widths[at] += max(0, min(wanted[at], fair_share))
    return [width * room / sum(widths) for width in widths]
