"""Figures with their captions, legends and alt text. Panels stand in a table without lines."""

import io
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT as Vertical
from docx.shared import Pt, RGBColor

from reportgen.render.blocks.figures import FigureBlock, Gallery, Panel
from reportgen.render.blocks.tables import TableBlock
from reportgen.render.documents.office.text import clean
from reportgen.render.documents.word.pen import Pen
from reportgen.render.documents.word.tables import write_table

ACROSS = {"third": 3, "half": 2, "full": 1}
GUTTER = 10  # points
MOST_ZOOM, LONE_HALF_ZOOM = 1.15, 1.25  # more would blur a picture
TALLEST = 0.75  # of the page between its margins
POINTS_PER_INCH = 72


class Figures:
    def __init__(self, pen: Pen, pictures: dict[str, bytes]) -> None:
        self._pen, self._pictures = pen, pictures

    def gallery(self, gallery: Gallery) -> None:
        def is_half(each: FigureBlock | TableBlock) -> bool:
            return isinstance(each, FigureBlock) and each.is_half

        for are_halves, run in groupby(gallery.exhibits, is_half):
            exhibits: list[Any] = list(run)
            while are_halves and len(exhibits) > 1:
                self._pair([exhibits.pop(0), exhibits.pop(0)])
            for each in exhibits:
                if isinstance(each, TableBlock):
                    write_table(self._pen, each)
                else:
                    self.figure(each)

    def figure(self, figure: FigureBlock) -> None:
        if not figure.images:  # as where every input is private
            return
        self._introduce(figure)
        first, *others = figure.images
        if others:
            self._grid(figure)
        else:
            zoom = LONE_HALF_ZOOM if figure.is_half else MOST_ZOOM
            self._panel(first, self._pen.blank.width, zoom=zoom)

    def _pair(self, figures: Sequence[FigureBlock]) -> None:
        """In two rows, so that the pictures are level whatever their captions' lengths."""
        width, titles = self._pen.blank.width / 2, "; ".join(each.title for each in figures)
        above, below = self._pen.table("Layout", 2, [width, width], titles)
        for figure, words, picture in zip(figures, above, below, strict=True):
            self._introduce(figure, words)
            for paragraph in words.paragraphs:
                paragraph.paragraph_format.right_indent = Pt(GUTTER)
            self._panel(figure.images[0], width - GUTTER, picture)

    def _grid(self, figure: FigureBlock) -> None:
        across = ACROSS[figure.images[0].size]
        width, rows = self._pen.blank.width / across, -(-len(figure.images) // across)
        grid = self._pen.table("Layout", rows, [width] * across, figure.title)
        for at, cell in enumerate(cell for row in grid for cell in row):
            if at < len(figure.images):
                cell.vertical_alignment = Vertical.BOTTOM
                self._panel(figure.images[at], width - GUTTER / 2, cell)
            else:
                self._pen.paragraph("Picture", inside=cell)

    def _introduce(self, figure: FigureBlock, inside: Any = None) -> None:
        pen = self._pen
        pen.caption("figure", figure.title, inside)
        if figure.note.strip():
            pen.paragraph("Note", figure.note, inside).paragraph_format.keep_with_next = True
        if figure.keys:
            legend = pen.paragraph("Legend", inside=inside)
            for key in figure.keys:
                mark = pen.run(legend, key.mark, "Strong", then="\xa0")
                mark.font.color.rgb = RGBColor.from_string(key.colour.lstrip("#"))
                pen.run(legend, key.label, then="\u2003 ")

    def _panel(
        self, panel: Panel, room: float, inside: Any = None, zoom: float = MOST_ZOOM
    ) -> None:
        pen, drawing = self._pen, self._pen.page.drawings[panel.src]
        if panel.heading:
            heading = pen.paragraph("Legend", panel.heading, inside)
            heading.paragraph_format.right_indent = Pt(GUTTER)
            heading.paragraph_format.keep_with_next = inside is None
        wide, high = drawing.pixels
        height = min(zoom * drawing.height * POINTS_PER_INCH, TALLEST * pen.blank.height)
        width = min(room, height * wide / high)
        run = pen.paragraph("Picture", inside=inside).add_run()
        picture = run.add_picture(io.BytesIO(self._pictures[panel.src]), width=Pt(width))
        picture._inline.docPr.set("descr", clean(panel.alt))
