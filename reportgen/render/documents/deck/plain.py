"""The deck's own look, made from python-pptx's bare presentation."""

from typing import Any

import pptx
from lxml import etree
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.opc.constants import RELATIONSHIP_TYPE as RELATIONSHIP
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn
from pptx.oxml.shapes.autoshape import CT_Shape
from pptx.text.text import Font
from pptx.util import Pt

from reportgen.render.documents.office.package import drop_related
from reportgen.render.documents.office.text import HANGUL_FONT, LATIN_FONT
from reportgen.render.painting.drawing import INK, SERIES

WIDTH, HEIGHT = 960, 540  # points
# Left, top, width and height, by the placeholder's index on the master and on the cover.
MASTER = {
    0: (40, 24, 880, 76),
    1: (40, 110, 880, 384),
    2: (700, 504, 130, 22),
    3: (40, 504, 650, 22),
    4: (840, 504, 80, 22),
}
COVER = {0: (150, 130, 750, 160), 1: (150, 300, 750, 130)}
BAND, BAND_ID = 96, 99  # down the cover's left edge
FOOTER = 3
KEPT_LAYOUTS = ("title", "obj", "titleOnly", "blank")
# In hundredths of a point.
TITLE_SIZE, COVER_SIZE, BODY_SIZES, FOOTER_SIZE = 2400, 4000, (2000, 1800, 1600), 1000


def plain_presentation(accent: str) -> Any:
    deck = pptx.Presentation()
    deck.slide_width, deck.slide_height = Pt(WIDTH), Pt(HEIGHT)
    deck.element.sldSz.attrib.pop("type", None)
    drop_related(deck.part.rels, ["printerSettings", "presProps"])
    for layout in list(deck.slide_layouts):
        if layout.element.get("type") not in KEPT_LAYOUTS:
            deck.slide_layouts.remove(layout)
    _set_theme(deck.slide_master.part.part_related_by(RELATIONSHIP.THEME), accent)
    _set_master(deck.slide_master)
    _set_cover(deck.slide_layouts[0])
    return deck


def _set_theme(part: Any, accent: str) -> None:
    theme = parse_xml(part.blob)
    accents = {f"accent{at}": each for at, each in enumerate((accent, *SERIES[:5]), 1)}
    for name, colour in {"dk1": INK, "dk2": accent, **accents}.items():
        slot = next(theme.iter(qn(f"a:{name}")))
        slot.clear()
        etree.SubElement(slot, qn("a:srgbClr"), val=colour.lstrip("#").upper())
    for tag, name in (("a:latin", LATIN_FONT), ("a:ea", HANGUL_FONT)):
        for font in theme.iter(qn(tag)):
            font.set("typeface", name)
    part.blob = etree.tostring(theme, encoding="UTF-8", standalone=True)


def _place(holder: Any, boxes: dict[int, tuple[int, int, int, int]]) -> dict[int, Any]:
    shapes = {each.placeholder_format.idx: each for each in holder.placeholders}
    for index, box in boxes.items():
        shape = shapes[index]
        shape.left, shape.top, shape.width, shape.height = map(Pt, box)
    return shapes


def _set_master(master: Any) -> None:
    shapes = _place(master, MASTER)
    shapes[FOOTER].element.xpath(".//a:lvl1pPr")[0].set("algn", "l")
    for small in master.element.xpath("p:cSld//a:lstStyle//a:defRPr"):
        small.set("sz", str(FOOTER_SIZE))
    (title,) = master.element.xpath("p:txStyles/p:titleStyle/a:lvl1pPr")
    title.set("algn", "l")
    font = Font(title.find(qn("a:defRPr")))
    font.size, font.bold = Pt(TITLE_SIZE / 100), True
    font.color.theme_color = MSO_THEME_COLOR.ACCENT_1
    for depth, level in enumerate(master.element.xpath("p:txStyles/p:bodyStyle/*/a:defRPr")):
        level.set("sz", str(BODY_SIZES[min(depth, len(BODY_SIZES) - 1)]))


def _set_cover(layout: Any) -> None:
    title, subtitle, *_ = _place(layout, COVER).values()
    title.text_frame._bodyPr.set("anchor", "b")
    level = etree.SubElement(title.element.xpath(".//a:lstStyle")[0], qn("a:lvl1pPr"))
    etree.SubElement(level, qn("a:defRPr"), sz=str(COVER_SIZE))
    (level,) = subtitle.element.xpath(".//a:lvl1pPr")
    level.set("algn", "l")
    level.remove(level.find(qn("a:defRPr")))  # its pale grey
    band = CT_Shape.new_autoshape_sp(BAND_ID, "Band", "rect", 0, 0, Pt(BAND), Pt(HEIGHT))
    band.remove(band.find(qn("p:style")))
    layout.shapes._spTree.insert_element_before(band, "p:extLst")
    fill = layout.shapes[-1].fill
    fill.solid()
    fill.fore_color.theme_color = MSO_THEME_COLOR.ACCENT_1
