"""Tables and key figures as Word's own tables."""

from typing import Any

from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT as Vertical
from docx.enum.text import WD_PARAGRAPH_ALIGNMENT as Alignment
from docx.shared import Pt

from reportgen.render.blocks.tables import Cell, TableBlock, TableColumn
from reportgen.render.blocks.text import Tiles
from reportgen.render.documents.office.columns import column_widths, decimal_indent, fits
from reportgen.render.documents.office.text import Type
from reportgen.render.documents.word.elements import element
from reportgen.render.documents.word.pen import Pen
from reportgen.render.documents.word.styles import DENSE_SIZE, TABLE_SIZE, TILE_MARGIN, TILE_SIZE

KEPT_WHOLE = 12  # rows
SHORT_HEADING = 8  # characters; such a one stands over its numbers' digits
WINNER, TROUBLE = "EDF2F6", "FDF3DF"
SMALLEST_TILE_SIZE = 11


def write_table(pen: Pen, table: TableBlock) -> None:
    room, font = pen.blank.width, pen.type(TABLE_SIZE)
    pieces = [table]
    if not fits(table.columns, font, room):
        font = pen.type(DENSE_SIZE)
    if not fits(table.columns, font, room):
        pieces = table.pieces_within(room / font.width("0"))
    if table.title:
        pen.caption("table", table.title)
    for piece in pieces:
        _write_piece(pen, piece, font)
    pen.paragraph("Note" if table.note.strip() else "Gap", table.note)


def _write_piece(pen: Pen, table: TableBlock, font: Type) -> None:
    rows, widths = table.rows, column_widths(table.columns, font, pen.blank.width)
    header, *body = pen.table("Table", 1 + len(rows), widths, table.title)
    for place, column in zip(header, table.columns, strict=True):
        _write_heading(pen, place, column, font)
    for at, (places, row) in enumerate(zip(body, rows, strict=True)):
        # A short table stays on one page, and a long one leaves no row alone.
        stays_with_next = len(rows) <= KEPT_WHOLE or at == 0 or at >= len(rows) - 2
        for place, (column, cell) in zip(places, row, strict=True):
            paragraph = _write_cell(
                pen, place, "TableNumber" if column.is_number else "TableText", cell, font
            )
            if stays_with_next:
                paragraph.paragraph_format.keep_with_next = True
            if at in table.marked:
                fill = TROUBLE if table.marks_warn else WINNER
                place._tc.tcPr.append(element("shd", val="clear", color="auto", fill=fill))


def _write_heading(pen: Pen, place: Any, column: TableColumn, font: Type) -> None:
    padding = column.heading_padding if len(column.heading) < SHORT_HEADING else 0
    heading = Cell(column.heading, padding=padding)
    if font.bold.width(column.heading) + decimal_indent(padding, font) > place.width.pt - font.size:
        heading = Cell(column.heading)
    paragraph = _write_cell(pen, place, "TableHeading", heading, font)
    paragraph.paragraph_format.keep_with_next = True
    if column.is_number:
        paragraph.alignment = Alignment.RIGHT
    place.vertical_alignment = Vertical.BOTTOM


def _write_cell(pen: Pen, place: Any, style: str, cell: Cell, font: Type) -> Any:
    paragraph = pen.paragraph(style, inside=place)
    pen.run(paragraph, cell.text, "Dense" if font.size == DENSE_SIZE else "")
    if cell.padding:
        paragraph.paragraph_format.right_indent = Pt(decimal_indent(cell.padding, font))
    return paragraph


def write_tiles(pen: Pen, block: Tiles) -> None:
    tiles = block.tiles
    if not tiles:
        return
    width = pen.blank.width / len(tiles)
    widest = max(pen.type(1).bold.width(tile.number) for tile in tiles)
    size = max(SMALLEST_TILE_SIZE, int((width - 2 * TILE_MARGIN) / max(widest, 1)))
    rows = pen.table("Tiles", 3, [width] * len(tiles), pen.say("office.key_figures"))
    for tile, (heading, number, detail) in zip(tiles, zip(*rows, strict=True), strict=True):
        pen.paragraph("TileHeading", tile.heading, heading)
        run = pen.run(pen.paragraph("TileNumber", inside=number), tile.number)
        if size < TILE_SIZE:
            run.font.size = Pt(size)
        pen.paragraph("TileDetail", tile.detail, detail)
    pen.paragraph("Gap")
