"""Gives each part of a slide its place."""

import re
from dataclasses import replace
from typing import Any

from pptx.enum.text import MSO_ANCHOR
from pptx.util import Pt

from reportgen.render.base_page import BasePage
from reportgen.render.blocks.figures import FigureBlock
from reportgen.render.blocks.tables import TableBlock
from reportgen.render.blocks.text import Tiles
from reportgen.render.documents.deck import tables
from reportgen.render.documents.deck.figures import PendingPicture, lay_out_figure
from reportgen.render.documents.deck.lettering import INSETS, Lettering, height_of, rgb
from reportgen.render.documents.deck.points import fit_points, write_points
from reportgen.render.documents.deck.slides import Point, Slide, sentences
from reportgen.render.documents.deck.template import Box

# Sizes of type and gaps, in points on a slide of the usual size.
TITLE_SIZES = (24, 20, 14)  # at best, while it looks well, and at least
ALONE, BESIDE, CAPTION, FOOTNOTE = 20, 18, 14, 12
GAP = 14
FOOTNOTE_LINES = 3
FIGURE_SHARE, POINTS_SHARE = 0.63, 0.25  # of the width beside points, and the height over a table
SHORTEST_TITLE, CLAUSES = 20, 4  # characters and clauses, of one that is cut at the end of a clause
_CLAUSE_END = re.compile(r"[.:;] (?![^(“‘]*[)”’])| (?=\([^()]*\)\.?$)")


class SlideLayout:
    def __init__(self, lettering: Lettering, page: BasePage, slide: Any) -> None:
        self._lettering, self._page, self._slide = lettering, page, slide
        self._gap = GAP * lettering.blank.scale
        inset, room = INSETS["lIns"].pt, lettering.blank.room
        self._room = replace(room.after(inset), width=room.width - 2 * inset)

    def fill(self, content: Slide, caution: str) -> PendingPicture | None:
        content, exhibit = self._titled(content), content.exhibit
        if caution and exhibit:
            self.warn(caution, self._take(self._lettering.type(CAPTION).size * 2))
        if isinstance(exhibit, TableBlock):
            self._table(content, exhibit)
        elif isinstance(exhibit, FigureBlock):
            return self._figure(content, exhibit)
        else:
            self._footnote(content.footnote)
            if isinstance(exhibit, Tiles) and exhibit.tiles:
                self._take(0)  # only a gap
                height = tables.write_tiles(self._lettering, self._slide, exhibit, self._room)
                self._take(height + self._gap)
            self._points(content, self._room, ALONE)
        return None

    def _take(self, height: float) -> Box:
        """From the top of the room that is left."""
        taken, self._room = replace(self._room, height=height), self._room.below(height + self._gap)
        return taken

    def _titled(self, content: Slide) -> Slide:
        """What a title has no room for becomes the first point."""
        whole = content.title.strip().removesuffix(".")
        ends = [end for end in _CLAUSE_END.finditer(whole) if end.start() >= SHORTEST_TITLE]
        wordings = [whole, *(whole[: end.start()] for end in reversed(ends[:CLAUSES]))]
        shown = self._lettering.title(self._slide, wordings, TITLE_SIZES)
        if shown == whole:
            return content
        rest = content.title.removeprefix(f"{shown}. ")  # less than a sentence needs its start
        return replace(content, points=[Point(rest), *content.points])

    def warn(self, caution: str, box: Box) -> None:
        shape = self._lettering.text_box(self._slide, box, "Caution")
        shape.fill.solid()
        shape.fill.fore_color.rgb = rgb("FCEFEE")
        frame, room = shape.text_frame, box.width - self._gap
        frame.margin_left, frame.vertical_anchor = Pt(self._gap / 2), MSO_ANCHOR.MIDDLE
        fonts = list(self._lettering.types(CAPTION, FOOTNOTE - 3))
        font = next((each for each in fonts if each.bold.width(caution) <= room), fonts[-1])
        for run in self._lettering.add(frame.paragraphs[0], caution, font.size, bold=True):
            run.font.color.rgb = rgb("A61B1B")

    def _points(self, content: Slide, box: Box, largest: int) -> None:
        fitted = fit_points(self._lettering, self._page.say, content.points, box, largest)
        write_points(self._lettering, self._slide, fitted, box)

    def _footnote_of(self, *parts: str) -> tuple[str, float]:
        """As many whole sentences as fit, and their height."""
        font, width = self._lettering.type(FOOTNOTE), self._room.width
        kept = sentences(" ".join(filter(None, map(str.strip, parts))))
        while len(kept) > 1 and font.lines(" ".join(kept), width) > FOOTNOTE_LINES:
            kept.pop()
        text = font.shortened(" ".join(kept), width, FOOTNOTE_LINES)
        return text, height_of(text, font, width)

    def _footnote(self, *parts: str) -> None:
        text, height = self._footnote_of(*parts)
        if text:
            box = self._room.below(self._room.height - height)
            frame = self._lettering.text_box(self._slide, box, "Footnote").text_frame
            frame.vertical_anchor = MSO_ANCHOR.BOTTOM
            self._lettering.write(frame, text, self._lettering.type(FOOTNOTE).size)
            self._room = replace(self._room, height=self._room.height - height - self._gap / 2)

    def _caption(self, content: Slide, title: str) -> None:
        """An exhibit's own title, where the slide has another."""
        if title != content.title:
            font, width = self._lettering.type(CAPTION).bold, self._room.width
            text = font.shortened(title, width, lines=2)
            box = self._take(height_of(text, font, width))
            self._room = self._room.below(-self._gap / 2)
            frame = self._lettering.text_box(self._slide, box, "Caption").text_frame
            self._lettering.write(frame, text, font.size, bold=True)

    def _figure(self, content: Slide, figure: FigureBlock) -> PendingPicture:
        self._footnote(content.footnote, figure.note)
        if content.points:
            width = FIGURE_SHARE * self._room.width
            self._points(content, self._room.after(width + 2 * self._gap), BESIDE)
            self._room = replace(self._room, width=width)
        self._caption(content, figure.title)
        drawing = self._page.drawings[figure.images[0].src]
        return lay_out_figure(self._lettering, self._slide, figure, drawing, self._room)

    def _table(self, content: Slide, table: TableBlock) -> None:
        lettering, say = self._lettering, self._page.say
        if content.points:
            box = replace(self._room, height=POINTS_SHARE * self._room.height)
            points = fit_points(lettering, say, content.points, box, BESIDE)
            write_points(lettering, self._slide, points, self._take(points.height))
        self._caption(content, table.title)

        def fitted_above(*footnote: str) -> tables.FittedTable:
            height = self._room.height - self._footnote_of(*footnote)[1] - self._gap / 2
            return tables.fit_table(lettering, table, replace(self._room, height=height))

        footnote = [content.footnote, table.note]
        fitted = fitted_above(*footnote)
        if len(fitted.table.columns) < len(table.columns):
            fitted = fitted_above(*(footnote := [say("slides.more_columns"), *footnote]))
        if len(fitted.table.rows) < len(table.rows):
            # The table's own count of what it leaves out would now be wrong.
            kept = [each for each in sentences(table.note) if not _counts(each)]
            footnote[-1:] = kept
            fitted = fitted_above(say("slides.first_rows", shown=tables.MOST_ROWS), *footnote)
            footnote.insert(0, say("slides.first_rows", shown=len(fitted.table.rows)))
        self._footnote(*footnote)
        tables.write_table(lettering, self._slide, fitted, self._room)


def _counts(sentence: str) -> bool:
    return bool(re.search(r"(?<![\d.,])\d[\d,]*(?![\d.,]*%|[\d.])", sentence))
