"""What surrounds the text: the logo, the page numbers and the list of contents."""

import re
from collections.abc import Sequence
from typing import Any

from docx.enum.text import WD_PARAGRAPH_ALIGNMENT as Alignment
from docx.enum.text import WD_TAB_ALIGNMENT as Tab
from docx.shared import Pt

from reportgen.render.documents.office.package import logo
from reportgen.render.documents.office.text import clean
from reportgen.render.documents.word.elements import add_field, begin_field, element, field_mark
from reportgen.render.documents.word.pen import Pen

LOGO_HEIGHT, WIDEST_LOGO = 26, 150  # points
FOOTER_SIZE, TITLE_SHARE = 8, 0.85
FIRST_BOOKMARK = 900_000_000  # beyond the ids of a template's own


def add_logo(pen: Pen) -> None:
    if found := logo(pen.page.config, "docx"):
        png, shape = found
        paragraph = pen.blank.section.header.paragraphs[0]
        paragraph.paragraph_format.space_after = Pt(8)
        picture = paragraph.add_run().add_picture(png, Pt(min(WIDEST_LOGO, LOGO_HEIGHT * shape)))
        picture._inline.docPr.set("descr", pen.say("report.logo"))
        picture._inline.docPr.set("id", str(FIRST_BOOKMARK))  # unlike any in the body


def number_pages(pen: Pen, old_title: str) -> None:
    """Unless the template does. A footer of its own keeps its words."""
    section = pen.blank.section
    pairs = [(section.header, section.footer)]
    if pen.blank.document.settings.odd_and_even_pages_header_footer:
        pairs.append((section.even_page_header, section.even_page_footer))
    for header, footer in pairs:
        if not (_has_page_number(header) or _has_page_number(footer)):
            _write_footer(pen, footer)
        else:
            _retitle(pen, footer, old_title)


def _retitle(pen: Pen, footer: Any, old_title: str) -> None:
    """An earlier report may be the template, and its footer names it."""
    for paragraph in footer._element.xpath("w:p"):
        if paragraph.style == pen.blank.styles["PageNumber"]:
            for shown in paragraph.xpath("w:r/w:t")[:1]:
                start = (shown.text or "").partition("…")[0]
                if start and old_title.startswith(start):
                    shown.text = clean(_running_title(pen))


def _running_title(pen: Pen) -> str:
    return pen.type(FOOTER_SIZE).shortened(pen.page.title, TITLE_SHARE * pen.blank.width)


def _has_page_number(margin: Any) -> bool:
    codes = margin._element.xpath(".//w:instrText/text() | .//w:fldSimple/@w:instr")
    return any(re.search(r"(?i)\bPAGE\b", code) for code in codes)


def _write_footer(pen: Pen, footer: Any) -> None:
    is_empty = not footer._element.xpath(".//w:r | .//w:tbl")
    if is_empty:
        del footer._element[:]
    paragraph = pen.paragraph("PageNumber", inside=footer)
    if is_empty:
        pen.run(paragraph, _running_title(pen)).add_tab()
        paragraph.alignment = Alignment.LEFT
        paragraph.paragraph_format.tab_stops.add_tab_stop(Pt(pen.blank.width), Tab.RIGHT)
    add_field(paragraph, "PAGE", "1")


def _bookmark(number: int) -> str:
    return f"_Toc{FIRST_BOOKMARK + number}"


def write_section_title(pen: Pen, number: int, title: str) -> None:
    heading = pen.paragraph("Heading1")
    key = FIRST_BOOKMARK + number
    heading._p.append(element("bookmarkStart", id=key, name=_bookmark(number)))
    pen.run(heading, title)
    heading._p.append(element("bookmarkEnd", id=key))


def write_contents(pen: Pen, titles: Sequence[tuple[int, str]]) -> None:
    """Links without page numbers: only Word's layout knows those, and it asks before updating."""
    for at, (number, title) in enumerate(titles):
        entry = pen.paragraph("Contents")
        if at == 0:
            begin_field(entry, r'TOC \o "1-1" \n \h \z')
        entry._p.append(element("hyperlink", pen.run(entry, title)._r, anchor=_bookmark(number)))
        if at == len(titles) - 1:
            field_mark(entry, "end")
        else:
            entry.paragraph_format.keep_with_next = True
