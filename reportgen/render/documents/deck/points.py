"""A slide's bullet points: as many as fit, and a word on those that do not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from reportgen.render.documents.deck.lettering import (
    LINE,
    Lettering,
    drawing_element,
    height_of,
    lengths,
)
from reportgen.render.documents.deck.slides import Point
from reportgen.render.documents.deck.template import BODIES, Box, holding
from reportgen.render.documents.office.text import Type
from reportgen.render.wording.phrases import Wording

INDENT, SPACING = 1.2, 0.7  # ems
SMALLEST = 14
# Shape as well as colour, so that the tones stay apart in grey.
BULLETS = {"passed": ("●", "2E8B57"), "warning": ("▲", "D98A00"), "critical": ("■", "C62828")}


@dataclass(frozen=True)
class FittedPoints:
    points: Sequence[Point]
    font: Type
    width: float

    @property
    def height(self) -> float:
        room = self.width - INDENT * self.font.size
        text = sum(height_of(each.text, self.font, room) for each in self.points)
        return text + SPACING * self.font.size * max(0, len(self.points) - 1)


def fit_points(
    lettering: Lettering, say: Wording, points: Sequence[Point], box: Box, largest: int
) -> FittedPoints:
    for font in lettering.types(largest, SMALLEST):
        if (fitted := FittedPoints(points, font, box.width)).height <= box.height:
            return fitted
    if not points or box.height < font.size * LINE:
        return replace(fitted, points=[])
    most = min(len(points) - 1, int(box.height / font.size))
    for count in range(most, 0, -1):
        more = Point(say("slides.more", count=len(points) - count))
        if (fitted := replace(fitted, points=[*points[:count], more])).height <= box.height:
            return fitted
    lines = max(1, int(box.height / (font.size * LINE)))
    short = font.shortened(points[0].text, box.width - INDENT * font.size, lines)
    return replace(fitted, points=[replace(points[0], text=short)])


def write_points(lettering: Lettering, slide: Any, fitted: FittedPoints, box: Box) -> None:
    """In the layout's body where it has one, so that they show in the outline."""
    if not fitted.points:
        return
    bodies = holding(slide, BODIES)
    shape = lettering.emptied(bodies[0]) if bodies else lettering.text_box(slide, box, "Points")
    shape.left, shape.top, shape.width, shape.height = lengths(box)
    shape.text_frame.vertical_anchor = MSO_ANCHOR.TOP
    size = fitted.font.size
    for at, point in enumerate(fitted.points):
        paragraph = lettering.write(shape.text_frame, point.text, size)
        paragraph.alignment, paragraph.line_spacing = PP_ALIGN.LEFT, 1.0
        paragraph.space_before, paragraph.space_after = Pt(SPACING * size * bool(at)), Pt(0)
        settings = paragraph._p.pPr
        settings.attrib.update({"marL": str(Pt(INDENT * size)), "indent": str(-Pt(INDENT * size))})
        mark, colour = BULLETS[point.tone] if point.tone else ("•", "")
        if colour:
            settings.append(drawing_element("buClr", drawing_element("srgbClr", val=colour)))
        settings.append(drawing_element("buFont", typeface="Arial"))
        settings.append(drawing_element("buChar", char=mark))
