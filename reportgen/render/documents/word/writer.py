"""Every block of every section, in Word's styles."""

import io
from typing import assert_never

from reportgen.render.blocks import text
from reportgen.render.blocks.figures import FigureBlock, Gallery
from reportgen.render.blocks.tables import TableBlock
from reportgen.render.blocks.view import Block
from reportgen.render.documents.manuscript import Manuscript, Written
from reportgen.render.documents.office.package import describe
from reportgen.render.documents.word import frame
from reportgen.render.documents.word.figures import Figures
from reportgen.render.documents.word.own_sections import own_blocks
from reportgen.render.documents.word.pen import Pen
from reportgen.render.documents.word.tables import write_table, write_tiles
from reportgen.render.documents.word.template import blank_document
from reportgen.render.sections.first_page import FirstPage

ROLES = {
    "plain": "BodyText",
    "verdict": "Verdict",
    "note": "Note",
    "equation": "Equation",
    "colophon": "Note",
}


def write(manuscript: Manuscript) -> Written:
    page = manuscript.page
    blank = blank_document(page.config)
    pen = Pen(blank, page)
    frame.add_logo(pen)
    frame.number_pages(pen, blank.document.core_properties.title)
    describe(blank.document.core_properties, page)
    pen.paragraph("Title", page.title)
    pen.paragraph("Subtitle", page.byline)
    for number, section in enumerate(manuscript.sections):
        frame.write_section_title(pen, number, section.title)
        blocks = section.blocks if section.view else own_blocks(manuscript.markup, section.name)
        if isinstance(section.view, FirstPage):
            blocks = _words_first(blocks, page.say("office.charts"))
        for block in blocks:
            _write_block(pen, block, manuscript)
    pen.part_from_table()  # a body may not end in one
    blank.place.getparent().remove(blank.place)
    content = io.BytesIO()
    blank.document.save(content)
    return Written(content.getvalue())


def _words_first(blocks: list[Block], heading: str) -> list[Block]:
    """Page one was fitted to the PDF. Where it runs over here, a figure goes, and no verdict."""
    galleries = [block for block in blocks if isinstance(block, Gallery)]
    words = [block for block in blocks if not isinstance(block, Gallery)]
    return [*words, text.Heading(heading), *galleries] if galleries else blocks


def _write_block(pen: Pen, block: Block, manuscript: Manuscript) -> None:
    match block:
        case text.Heading():
            pen.paragraph("Heading2", block.text)
        case text.Paragraph():
            pen.paragraph(ROLES[block.role], block.text)
        case text.Assessment():
            pen.paragraph(f"Trust{block.tone}", block.text)
        case text.Bullets():
            for line in block.lines:
                pen.paragraph("ListBullet", line)
        case text.Tiles():
            write_tiles(pen, block)
        case text.AdviceList():
            for advice in block.entries:
                _write_advice(pen, advice)
        case text.Statistics():
            row = pen.paragraph("Term")
            for name, value in block.entries:
                pen.run(row, name, then="\xa0")
                pen.run(row, value, "Strong", then="\u2003 ")
        case text.Glossary():
            for term, meaning in block.entries:
                entry = pen.paragraph("Term")
                pen.run(entry, term, "Strong", then=" ")
                pen.run(entry, meaning)
        case text.Contents():
            listed = enumerate(manuscript.sections)
            frame.write_contents(pen, [(at, s.title) for at, s in listed if block not in s.blocks])
        case TableBlock():
            write_table(pen, block)
        case FigureBlock():
            Figures(pen, manuscript.pictures()).figure(block)
        case Gallery():
            Figures(pen, manuscript.pictures()).gallery(block)
        case _:
            assert_never(block)


def _write_advice(pen: Pen, advice: text.Advice) -> None:
    paragraph = pen.paragraph(f"Advice{advice.severity}")
    pen.run(paragraph, f"{advice.badge}: {advice.title}.", "Strong", then=" ")
    last = pen.run(paragraph, advice.text)
    if advice.remedy:
        last.add_break()
        pen.run(paragraph, f"{advice.remedy_label} {advice.remedy}")
