"""The cover, the slides with their footers and notes, and then their pictures."""

import io
import re
from copy import deepcopy
from dataclasses import replace
from typing import Any

from pptx.enum.shapes import PP_PLACEHOLDER as Role
from pptx.opc.constants import RELATIONSHIP_TYPE as RELATIONSHIP
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from reportgen.render.base_page import BasePage
from reportgen.render.documents.deck.forecast_story import forecast_story
from reportgen.render.documents.deck.layout import SlideLayout
from reportgen.render.documents.deck.lettering import INSETS, LINE, Lettering
from reportgen.render.documents.deck.model_story import model_story
from reportgen.render.documents.deck.overview_story import overview_story
from reportgen.render.documents.deck.slides import Story, details_of, notes
from reportgen.render.documents.deck.template import BODIES, TITLES, Box, blank_deck, holding
from reportgen.render.documents.manuscript import Manuscript, Written
from reportgen.render.documents.office import text
from reportgen.render.documents.office.package import describe, logo
from reportgen.render.overview.page import OverviewPage
from reportgen.render.page import Page

COVER_SIZES, BYLINE_SIZES, FOOTER_SIZE = (40, 28, 16), (20, 12), 10
_FOOTER_PROMPT = re.compile(r"(?i)<?((add|insert) (a )?)?footer( text)?>?|<?바닥글( 추가)?>?")
LOGO = Box(157, 48, 220, 54)


def write(manuscript: Manuscript) -> Written:
    page, story = _story(manuscript)
    lettering = _lettering(page)
    deck = lettering.blank.presentation
    describe(deck.core_properties, page)
    cover = _cover(lettering, page, story.caution)
    _finish(lettering, cover, [page.byline, *details_of("method", manuscript.sections)[-1:]])
    pending = {}
    for content in story.slides:
        slide = deck.slides.add_slide(lettering.blank.content)
        if picture := SlideLayout(lettering, page, slide).fill(content, story.caution):
            pending[f"slide-{len(deck.slides)}"] = picture
        _add_footer(lettering, slide, page.title, len(deck.slides))
        _finish(lettering, slide, notes(content))
    manuscript.painting.add({name: picture.drawing for name, picture in pending.items()})
    pictures = manuscript.pictures()
    for name, picture in pending.items():
        picture.place(pictures[name])
    _list_notes_master(deck)
    saved = io.BytesIO()
    deck.save(saved)
    return Written(saved.getvalue())


def _story(manuscript: Manuscript) -> tuple[BasePage, Story]:
    page = manuscript.page
    if isinstance(page, OverviewPage):
        return page, overview_story(page, manuscript.sections)
    assert isinstance(page, Page)
    # A page of its own, since building a figure again would undo its fitting to page one.
    own = Page(page.result, page.conclusions, page.charts, page.config)
    return own, (forecast_story if page.result.forecast else model_story)(own, manuscript.sections)


def _lettering(page: BasePage) -> Lettering:
    config, blank = page.config, blank_deck(page.config)
    theme = parse_xml(blank.content.slide_master.part.part_related_by(RELATIONSHIP.THEME).blob)
    has_hangul = theme.xpath("//*[local-name()='ea' or @script='Hang'][@typeface != '']")
    return Lettering(
        blank,
        text.LANGUAGE_TAGS[config.language],
        config.report.pptx_template is not None,
        text.HANGUL_FONT if config.language == "ko" and not has_hangul else "",
    )


def _cover(lettering: Lettering, page: BasePage, caution: str) -> Any:
    blank = lettering.blank
    slide = blank.presentation.slides.add_slide(blank.cover)
    lettering.title(slide, [page.title], COVER_SIZES)
    title = Box.of(holding(slide, TITLES)[0])
    under = replace(title, top=title.bottom, height=3 * lettering.type(BYLINE_SIZES[0]).size)
    shape = next(iter(holding(slide, (Role.SUBTITLE,)) or holding(slide, BODIES)), None)
    shape = shape or slide.shapes.add_textbox(*map(Pt, vars(under).values()))
    shape.text_frame.word_wrap, box = True, Box.of(shape)
    width, height = box.width - 2 * INSETS["lIns"].pt, box.height - 2 * INSETS["tIns"].pt
    words = " ".join(filter(None, [caution, page.byline]))
    for font in lettering.types(*BYLINE_SIZES):
        if (font.bold.lines(words, width) + 2 * bool(caution)) * font.size * LINE <= height:
            break
    if caution:
        lettering.write(shape.text_frame, caution, font.size, bold=True)
    lines = max(1, int(height / (font.size * LINE)) - 2 * bool(caution))
    lettering.write(shape.text_frame, font.shortened(page.byline, width, lines), font.size)
    if found := logo(page.config, "pptx"):
        png, shape_of_it = found
        wide = Pt(min(LOGO.width, LOGO.height * shape_of_it))
        picture = slide.shapes.add_picture(png, Pt(LOGO.left), Pt(LOGO.top), wide)
        picture.element.xpath(".//p:cNvPr")[0].set("descr", page.say("report.logo"))
    return slide


def _add_footer(lettering: Lettering, slide: Any, title: str, number: int) -> None:
    """A layout's footer and number show only on a slide that has its own."""
    for original in holding(slide.slide_layout, (Role.FOOTER, Role.SLIDE_NUMBER)):
        slide.shapes.clone_placeholder(original)
        shape, frame = slide.shapes[-1], original.text_frame
        words = frame.text.strip()  # the number's field, or the company's own
        if words and not _FOOTER_PROMPT.fullmatch(words):
            body = shape.text_frame._txBody
            body[-1:] = [deepcopy(each._p) for each in frame.paragraphs]
            _adopt_links(slide, body)
            for shown in body.xpath(".//a:fld[@type='slidenum']/a:t"):
                shown.text = str(number)
        elif original.placeholder_format.type == Role.FOOTER:
            room = Box.of(original).width - 2 * INSETS["lIns"].pt
            font = lettering.type(FOOTER_SIZE)
            lettering.write(shape.text_frame, font.shortened(title, room), font.size)


def _adopt_links(slide: Any, copied: Any) -> None:
    """What was copied from the layout names its links by the layout's ids."""
    for node in copied.xpath(".//*[@r:id or @r:embed]"):
        for attribute in (qn("r:id"), qn("r:embed")):
            if link := slide.slide_layout.part.rels.get(node.get(attribute)):
                target = link.target_ref if link.is_external else link.target_part
                node.set(attribute, slide.part.relate_to(target, link.reltype, link.is_external))


def _finish(lettering: Lettering, slide: Any, lines: list[str]) -> None:
    """An unfilled placeholder would show its prompt."""
    for shape in list(slide.placeholders):
        if not (shape.has_text_frame and shape.text_frame.text):
            shape.element.getparent().remove(shape.element)
    sheet = slide.notes_slide
    if sheet.notes_text_frame is None:  # the template's notes page has no place for them
        sheet.shapes._spTree.add_placeholder(
            len(sheet.shapes) + 99, "Notes", Role.BODY, "horz", "full", 1
        )
    for line in lines:
        lettering.write(sheet.notes_text_frame, line)


def _list_notes_master(deck: Any) -> None:
    """python-pptx adds one, and leaves it out of the presentation's list."""
    if deck.element.find(qn("p:notesMasterIdLst")) is None:
        key = deck.part.relate_to(deck.part.notes_master_part, RELATIONSHIP.NOTES_MASTER)
        entry = f'<p:notesMasterId r:id="{key}"/>'
        listing = f"<p:notesMasterIdLst {nsdecls('p', 'r')}>{entry}</p:notesMasterIdLst>"
        deck.element.sldMasterIdLst.addnext(parse_xml(listing))
