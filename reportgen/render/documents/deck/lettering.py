"""Text on a slide, in the template's fonts and colours and at a size that fits."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_AUTO_SIZE
from pptx.oxml.xmlchemy import OxmlElement
from pptx.util import Emu, Pt

from reportgen.render.documents.deck.template import BODIES, TITLES, BlankDeck, Box, holding
from reportgen.render.documents.office.text import ANY_FONT, ARIAL, Type, clean

LINE = 1.22  # ems
INSETS = {"lIns": Pt(7.2), "rIns": Pt(7.2), "tIns": Pt(3.6), "bIns": Pt(3.6)}
CAPITALS = 1.3  # their width against that of ordinary text
# PowerPoint reads `_x0041_` as an A, unless it is parted between two runs.
_BEFORE_AN_ESCAPE = re.compile(r"(?<=_)(?=x[0-9A-Fa-f]{4}_)")


def drawing_element(tag: str, *children: Any, **attributes: object) -> Any:
    made = OxmlElement(f"a:{tag}")
    made.attrib.update({name: str(value) for name, value in attributes.items()})
    made.extend(children)
    return made


def rgb(colour: str) -> Any:
    return RGBColor.from_string(colour.lstrip("#"))


def lengths(box: Box) -> list[Any]:
    return [Pt(each) for each in (box.left, box.top, box.width, box.height)]


def height_of(text: str, font: Type, width: float) -> float:
    return font.lines(text, width) * font.size * LINE if text.strip() else 0


def inherited(layout: Any, roles: Any, path: str) -> list[Any]:
    """What a layout's title or body says at `path`, and then what its master says."""
    master, found = layout.slide_master, []
    for shape in [*holding(layout, roles)[:1], *holding(master, roles)[:1]]:
        found += shape.element.xpath(f"p:txBody/{path}")
    style = "p:titleStyle" if roles == TITLES else "p:bodyStyle"
    return found + master.element.xpath(f"p:txStyles/{path.replace('a:lstStyle', style)}")


@dataclass(frozen=True)
class Lettering:
    blank: BlankDeck
    language: str  # its tag
    is_companys: bool
    hangul_font: str  # where the template has none

    def type(self, size: float) -> Type:
        """`size` is that on a slide of the usual size."""
        return Type(round(2 * size * self.blank.scale) / 2, ANY_FONT if self.is_companys else ARIAL)

    def types(self, largest: int, smallest: int) -> Iterator[Type]:
        return map(self.type, range(largest, smallest - 1, -1))

    def text_box(self, slide: Any, box: Box, name: str) -> Any:
        shape = slide.shapes.add_textbox(*lengths(box))
        shape.name = name
        return self.emptied(shape)

    def emptied(self, shape: Any) -> Any:
        """Its text will fill its whole box."""
        frame = shape.text_frame
        frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
        frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
        return shape

    def write(
        self,
        frame: Any,
        text: str,
        size: float | None = None,
        bold: bool = False,
        like: Any = BODIES,
    ) -> Any:
        """A paragraph, in the colour of its placeholder or else of the template's `like`."""
        first = frame.paragraphs[0]
        paragraph = frame.add_paragraph() if first.runs else first
        paragraph._p.get_or_add_pPr().set("latinLnBrk", "0")  # Korean words stay whole too
        runs = self.add(paragraph, clean(text), size, bold)
        if not frame._txBody.xpath("../p:nvSpPr/p:nvPr/p:ph"):
            fills = inherited(self.blank.content, like, "a:lstStyle/a:lvl1pPr/*/a:solidFill")
            for run in runs if fills else []:
                run.font._element.insert(0, deepcopy(fills[0]))
        return paragraph

    def add(self, paragraph: Any, text: str, size: float | None, bold: bool = False) -> list[Any]:
        runs = []
        for part in _BEFORE_AN_ESCAPE.split(text):
            run = paragraph.add_run()
            run.text = part
            run.font.size, run.font.bold = Pt(size) if size else None, bold or None
            run.font._element.set("lang", self.language)
            if self.hangul_font:
                run.font._element.append(drawing_element("ea", typeface=self.hangul_font))
            runs.append(run)
        return runs

    def title(self, slide: Any, wordings: Sequence[str], sizes: tuple[int, int, int]) -> str:
        """The first wording that fits well, or else the last in small type. Returns that."""
        layout, shape = slide.slide_layout, holding(slide, TITLES)[0]
        box, (largest, good, smallest) = Box.of(shape), sizes

        def said(path: str, default: object) -> Any:
            return next(iter(inherited(layout, TITLES, path)), default)

        insets = {
            key: Emu(int(said(f"a:bodyPr/@{key}", usual))).pt for key, usual in INSETS.items()
        }
        width = box.width - insets["lIns"] - insets["rIns"]
        height = box.height - insets["tIns"] - insets["bIns"]
        run = "a:lstStyle/a:lvl1pPr/a:defRPr"
        own = int(said(f"{run}/@sz", 0)) / 100 or self.type(largest).size
        widening = 1 if said(f"{run}/@cap", "none") == "none" else CAPITALS
        tries = [(text, font) for text in wordings for font in self.types(largest, good)]
        tries += [(wordings[-1], font) for font in self.types(good, smallest)]
        for text, each in tries:
            font = Type(min(own, each.size), each.stretch * widening).bold
            if height_of(text, font, width) <= height:
                break
        else:
            text = font.shortened(text, width, max(1, int(height / (font.size * LINE))))
        shape.text_frame.word_wrap = True
        paragraph = self.write(shape.text_frame, text, font.size)
        if said("a:lstStyle/a:lvl1pPr/a:lnSpc", None) is not None:
            paragraph.line_spacing = 1.0
        return text
