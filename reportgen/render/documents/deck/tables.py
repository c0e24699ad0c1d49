"""Key figures, and tables cut down to what can be read from the back of a room."""

from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import MSO_CONNECTOR
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from reportgen.render.blocks.tables import Cell, TableBlock, TableColumn
from reportgen.render.blocks.text import Tiles
from reportgen.render.documents.deck.lettering import (
    LINE,
    Lettering,
    drawing_element,
    height_of,
    lengths,
)
from reportgen.render.documents.deck.template import BODIES, TITLES, Box
from reportgen.render.documents.office import columns
from reportgen.render.documents.office.text import Type, clean
from reportgen.render.wording.numbers import UNDEFINED

MOST_ROWS, MOST_LINES = 12, 3
LARGEST, SMALLEST = 18, 12
PADDING, ROOMY_PADDING = 0.28, 0.55  # ems above and below a cell's text
WIDEST = 1.8  # a table's width against that of its text
NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # PowerPoint's table style without fills
RULE = "B9C2CA"
TILE_GAP, TILE_PADDING = 24, 10
TILE_NUMBER, SMALLEST_NUMBER, TILE_HEADING, TILE_DETAIL = 40, 16, 18, 14


@dataclass(frozen=True)
class FittedTable:
    table: TableBlock
    font: Type
    widths: list[float]
    heights: list[float]  # the heading's first


def fit_table(lettering: Lettering, table: TableBlock, box: Box) -> FittedTable:
    """In smaller type first, and then without its last columns and rows."""
    table = _first_rows(table, MOST_ROWS)
    smallest = lettering.type(SMALLEST).bold
    while len(table.columns) > 2 and not columns.fits(table.columns, smallest, box.width):
        table = replace(table, columns=table.columns[:-1])
    for font in lettering.types(LARGEST, SMALLEST):
        fitted = _measured(table, font, box.width)
        is_whole = columns.fits(table.columns, font.bold, box.width) and fitted.table == table
        if is_whole and sum(fitted.heights) <= box.height:
            spare = (box.height - sum(fitted.heights)) / len(fitted.heights)
            more = min(spare, 2 * (ROOMY_PADDING - PADDING) * font.size)
            return replace(fitted, heights=[each + more for each in fitted.heights])
    rows = max(1, sum(bottom <= box.height for bottom in accumulate(fitted.heights)) - 1)
    return replace(
        fitted, table=_first_rows(fitted.table, rows), heights=fitted.heights[: rows + 1]
    )


def _first_rows(table: TableBlock, rows: int) -> TableBlock:
    return replace(table, columns=[replace(c, cells=c.cells[:rows]) for c in table.columns])


def _measured(table: TableBlock, font: Type, room: float) -> FittedTable:
    bold = font.bold  # as the heading and any marked row are
    natural = sum(columns.natural_width(each, bold) for each in table.columns)
    widths = columns.column_widths(table.columns, bold, min(room, max(WIDEST * natural, room / 2)))
    inner = [width - 2 * columns.CELL_MARGIN * font.size for width in widths]

    def cut(column: TableColumn, width: float) -> TableColumn:
        cells = [replace(c, text=bold.shortened(c.text, width, MOST_LINES)) for c in column.cells]
        heading = bold.shortened(column.heading, width, MOST_LINES)
        return replace(column, heading=heading, cells=cells)

    table = replace(table, columns=list(map(cut, table.columns, inner)))
    rows = [[each.heading for each in table.columns]]
    rows += [[cell.text for _, cell in row] for row in table.rows]
    fonts = [bold if at < 0 or at in table.marked else font for at in range(-1, len(rows) - 1)]
    lines = [max(map(each.lines, row, inner)) for each, row in zip(fonts, rows, strict=True)]
    return FittedTable(table, font, widths, [(n * LINE + 2 * PADDING) * font.size for n in lines])


def write_table(lettering: Lettering, slide: Any, fitted: FittedTable, box: Box) -> None:
    block, box = fitted.table, replace(box, width=sum(fitted.widths), height=sum(fitted.heights))
    shape = slide.shapes.add_table(len(fitted.heights), len(fitted.widths), *lengths(box))
    shape.element.xpath(".//p:cNvPr")[0].set("descr", clean(block.title))
    shape.element.xpath(".//a:tableStyleId")[0].text = NO_STYLE
    table = shape.table
    table.horz_banding = False
    for at, (column, width) in enumerate(zip(block.columns, fitted.widths, strict=True)):
        table.columns[at].width = Pt(width)
        for row, cell in enumerate([Cell(column.heading), *column.cells]):
            is_bold = row == 0 or row - 1 in block.marked
            place = table.cell(row, at)
            text = cell.text.strip() or UNDEFINED  # an empty cell is as tall as the default type
            paragraph = lettering.write(place.text_frame, text, fitted.font.size, is_bold)
            paragraph.alignment = PP_ALIGN.RIGHT if column.is_number else PP_ALIGN.LEFT
            _frame(place, fitted.font, cell.padding, is_heading=row == 0)
    for row, height in zip(table.rows, fitted.heights, strict=True):
        row.height = Pt(height)


def _frame(place: Any, font: Type, padding: int, is_heading: bool) -> None:
    margin = columns.CELL_MARGIN * font.size
    place.margin_left = Pt(margin)
    place.margin_right = Pt(margin + columns.decimal_indent(padding, font))
    place.margin_top = place.margin_bottom = Pt(PADDING * font.size)
    place.vertical_anchor = MSO_ANCHOR.BOTTOM if is_heading else MSO_ANCHOR.MIDDLE
    colour = ("schemeClr", "accent1") if is_heading else ("srgbClr", RULE)
    fill = drawing_element("solidFill", drawing_element(colour[0], val=colour[1]))
    place._tc.tcPr.append(drawing_element("lnB", fill, w=Pt(1.5 if is_heading else 0.5)))


def write_tiles(lettering: Lettering, slide: Any, block: Tiles, box: Box) -> float:
    """Returns their height."""
    tiles, gap = block.tiles, TILE_GAP * lettering.blank.scale
    width = (box.width + gap) / len(tiles) - gap
    for large in lettering.types(TILE_NUMBER, SMALLEST_NUMBER):
        if all(large.bold.lines(tile.number, width) == 1 for tile in tiles):
            break
    medium, small = lettering.type(TILE_HEADING), lettering.type(TILE_DETAIL)
    # A company's titles may be white, on a band of their own.
    emphasis = BODIES if lettering.is_companys else TITLES
    heights = []
    for at, tile in enumerate(tiles):
        # The number comes first, so that all are level whatever their headings' lengths.
        parts = [
            (large.bold.shortened(tile.number, width), large.bold),
            (medium.bold.shortened(tile.heading, width, 2), medium.bold),
            (small.shortened(tile.detail, width, 4), small),
        ]
        padding = TILE_PADDING * lettering.blank.scale
        heights.append(padding + sum(height_of(*part, width) for part in parts))
        place = Box(box.left + at * (width + gap), box.top, width, heights[-1])
        left, top, wide, _ = lengths(place)
        rule = slide.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, left, top, left + wide, top)
        rule.line.color.theme_color, rule.line.width = MSO_THEME_COLOR.ACCENT_1, Pt(2)
        rule.element.remove(rule.element.xpath("p:style")[0])  # a theme's shadow
        frame = lettering.text_box(slide, place.below(padding), "Key figure").text_frame
        for (text, font), like in zip(parts, (emphasis, BODIES, BODIES), strict=True):
            lettering.write(frame, text, font.size, font != small, like)
    return max(heights)
