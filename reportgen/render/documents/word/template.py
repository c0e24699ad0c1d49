"""The empty document that a report is written into: ours, or a company's own."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import docx
from docx.oxml.ns import qn
from docx.section import Section
from docx.shared import Emu, Mm

from reportgen.config.schema import Config
from reportgen.render.documents.office.package import (
    UnfitTemplateError,
    company_template,
    drop_related,
)
from reportgen.render.documents.word.elements import element
from reportgen.render.documents.word.forgetting import forget_its_origin, forget_the_text
from reportgen.render.documents.word.styles import complete_styles

PLACE_MARKER = "{{report}}"
PAPERS = {"A4": (210, 297), "Letter": (215.9, 279.4), "Legal": (215.9, 355.6), "A3": (297, 420)}
MARGIN, EDGE_TO_FOOTER = Mm(19), Mm(10)
LEAST_ROOM = 250  # points between the margins, either way
CURRENT_WORD = "15"  # with any less, Word opens in compatibility mode


@dataclass(frozen=True)
class Blank:
    document: Any
    styles: dict[str, str]  # the document's id for each style of `templates/office/styles.xml.j2`
    place: Any  # the paragraph that the report replaces
    section: Section
    width: float  # between the margins, in points
    height: float


def blank_document(config: Config) -> Blank:
    if config.report.docx_template is None:
        return _prepared(_plain(config), config)
    with company_template(config, "docx") as file:
        return _prepared(docx.Document(file), config)


def _plain(config: Config) -> Any:
    """python-docx's own document, without its look."""
    document = docx.Document()
    del document.styles.element[:]
    drop_related(document.part.rels, ["numbering", "stylesWithEffects"])
    settings = document.settings.element
    for setting in settings.xpath("w:compat/w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), CURRENT_WORD)
    for setting in settings.xpath("w:zoom | w:savePreviewPicture | w:themeFontLang"):
        settings.remove(setting)
    (section,) = document.sections
    section.page_width, section.page_height = map(Mm, PAPERS[config.report.paper])
    section.left_margin = section.right_margin = MARGIN
    section.top_margin = section.bottom_margin = MARGIN
    section.header_distance = section.footer_distance = EDGE_TO_FOOTER
    return document


def _prepared(document: Any, config: Config) -> Blank:
    body = document.element.body
    body.get_or_add_sectPr()
    place = _marked_place(document)
    if place is None:
        _keep_inherited_headers(document)
        forget_the_text(document)
        place = body.add_p()
    forget_its_origin(document)
    settings = place.xpath("following-sibling::w:p/w:pPr/w:sectPr | following-sibling::w:sectPr")[0]
    for columns in settings.xpath("w:cols"):  # tables and figures need the whole width
        settings.remove(columns)
    section = Section(settings, document.part)
    width, height = _room(section, config)
    return Blank(document, complete_styles(document, config), place, section, width, height)


def _marked_place(document: Any) -> Any:
    def is_marked(paragraph: Any) -> bool:
        return PLACE_MARKER in "".join(paragraph.text.lower().split())

    marked = [each for each in document.element.body.iter(qn("w:p")) if is_marked(each)]
    if not marked:
        return None
    place = marked[0]
    is_alone = len("".join(place.text.split())) == len(PLACE_MARKER)
    if len(marked) > 1 or not is_alone or place.getparent() is not document.element.body:
        raise UnfitTemplateError(
            f"should have {PLACE_MARKER} once, in a paragraph of its own outside any table or box."
        )
    for section_end in place.xpath("w:pPr/w:sectPr"):  # it must outlast the marker
        place.addnext(element("p", element("pPr", section_end)))
    return place


def _keep_inherited_headers(document: Any) -> None:
    """Only the last section remains, and it may show the header or footer of an earlier one."""
    *earlier, last = document.element.sectPr_lst
    references = "w:headerReference | w:footerReference"
    for section in reversed(earlier):
        own = {(each.tag, each.get(qn("w:type"))) for each in last.xpath(references)}
        for reference in section.xpath(references):
            if (reference.tag, reference.get(qn("w:type"))) not in own:
                last.insert(0, deepcopy(reference))


def _room(section: Section, config: Config) -> tuple[float, float]:
    """A page size or margin that the template leaves unsaid is set here."""
    if not (section.page_width and section.page_height):
        section.page_width, section.page_height = map(Mm, PAPERS[config.report.paper])
    sheet: Any = section
    for side in ("left_margin", "right_margin", "top_margin", "bottom_margin"):
        if getattr(sheet, side) is None:
            setattr(sheet, side, MARGIN)
    width = Emu(sheet.page_width - sheet.left_margin - sheet.right_margin - (sheet.gutter or 0)).pt
    height = Emu(sheet.page_height - abs(sheet.top_margin) - abs(sheet.bottom_margin)).pt
    if min(width, height) < LEAST_ROOM:
        raise UnfitTemplateError(
            "leaves under 9 cm between its margins. Choose a larger page or smaller margins."
        )
    return width, height
