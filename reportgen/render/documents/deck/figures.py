"""A figure drawn anew for its place on a slide, so that it is sharp and its text is large."""

import io
from dataclasses import dataclass, replace
from typing import Any

from reportgen.render.blocks.figures import FigureBlock
from reportgen.render.documents.deck.lettering import Lettering, height_of, lengths, rgb
from reportgen.render.documents.deck.template import Box
from reportgen.render.documents.office.text import clean
from reportgen.render.figures.common import AXIS_HEIGHT
from reportgen.render.painting.drawing import INK, Drawing

POINTS_PER_INCH = 72
ZOOM, LIST_ZOOM = 1.8, 2.2  # make the painter's type 14 points, and 18 where a list has room
SLIDE_DPI = 170  # on the slide, which is then 2,270 pixels across
TIGHTEST_ROW, USUAL_ROW, LOOSEST_ROW = 0.14, 0.3, 0.55  # inches before the zoom
WIDE = 700  # points
LEGEND_SIZE, LEGEND_SHARE = 14, 0.6
BETWEEN_KEYS = "\u2003\u2003"


@dataclass(frozen=True)
class PendingPicture:
    """All are painted together, once every slide is laid out."""

    slide: Any
    box: Box
    drawing: Drawing
    alt: str

    def place(self, png: bytes) -> None:
        picture = self.slide.shapes.add_picture(io.BytesIO(png), *lengths(self.box))
        picture.element.xpath(".//p:cNvPr")[0].set("descr", clean(self.alt))


def lay_out_figure(
    lettering: Lettering, slide: Any, figure: FigureBlock, drawing: Drawing, box: Box
) -> PendingPicture:
    box = box.below(_write_legend(lettering, slide, figure, box))
    scale, height = lettering.blank.scale, box.height / POINTS_PER_INCH
    zoom = ZOOM * scale
    if names := len(drawing.y.categories):
        if box.width > WIDE * scale:
            zoom = max(zoom, min(LIST_ZOOM * scale, height / (AXIS_HEIGHT + USUAL_ROW * names)))
        zoom = min(zoom, height / (AXIS_HEIGHT + TIGHTEST_ROW * names))
        height = min(height, zoom * (AXIS_HEIGHT + LOOSEST_ROW * names))
    drawing = replace(
        drawing,
        width=box.width / POINTS_PER_INCH / zoom,
        height=height / zoom,
        dpi=round(SLIDE_DPI * zoom / scale),
    )
    alt = f"{figure.images[0].alt}. {figure.note}"
    return PendingPicture(slide, replace(box, height=height * POINTS_PER_INCH), drawing, alt)


def _write_legend(lettering: Lettering, slide: Any, figure: FigureBlock, box: Box) -> float:
    """On white, like the picture, whatever the template's background. Returns its height."""
    if not figure.keys:
        return 0
    font = lettering.type(LEGEND_SIZE)
    room = box.width * LEGEND_SHARE
    keys = [(key, f"{key.mark}\xa0", font.shortened(key.label, room)) for key in figure.keys]
    words = " ".join(mark + label + BETWEEN_KEYS for _, mark, label in keys)
    height = height_of(words, font.bold, box.width) + font.size / 2
    shape = lettering.text_box(slide, replace(box, height=height), "Legend")
    shape.fill.solid()
    shape.fill.fore_color.rgb = rgb("FFFFFF")
    (paragraph,) = shape.text_frame.paragraphs
    for key, mark, label in keys:
        for text, colour in ((mark, key.colour), (f"{clean(label)}{BETWEEN_KEYS} ", INK)):
            for run in lettering.add(paragraph, text, font.size, bold=text == mark):
                run.font.color.rgb = rgb(colour)
    return height
