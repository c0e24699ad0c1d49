"""Writes styled paragraphs and empty tables at the report's place in the document."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from docx.oxml.table import CT_Tbl
from docx.shared import Pt
from docx.table import Table, _Cell
from docx.text.paragraph import Paragraph

from reportgen.render.base_page import BasePage
from reportgen.render.documents.office.text import ANY_FONT, ARIAL, Type, clean
from reportgen.render.documents.word.elements import TWIPS, add_field, element
from reportgen.render.documents.word.template import Blank
from reportgen.render.wording.phrases import built_in_phrases

SAFER = 1.1  # Word breaks a number that is wider than its cell


class Pen:
    """Styles are set by id, since python-docx searches all of them for each name."""

    def __init__(self, blank: Blank, page: BasePage) -> None:
        self.blank, self.page, self.say = blank, page, page.say
        self._captions = Counter[str]()

    def type(self, size: float) -> Type:
        return Type(size, ANY_FONT * SAFER if self.page.config.report.docx_template else ARIAL)

    def paragraph(self, style: str, text: str = "", inside: Any = None) -> Paragraph:
        """In the body, or `inside` a cell, header or footer."""
        if inside is None:
            self.blank.place.addprevious(made := element("p"))
            paragraph = Paragraph(made, self.blank.document)
        else:
            paragraph = inside.add_paragraph()
        paragraph._p.style = self.blank.styles[style]
        if text:
            self.run(paragraph, text)
        return paragraph

    def run(self, paragraph: Paragraph, text: str, style: str = "", then: str = "") -> Any:
        run = paragraph.add_run()
        if style:
            run._r.style = self.blank.styles[style]
        run._r.add_t(clean(text) + then)
        return run

    def caption(self, kind: str, title: str, inside: Any = None) -> None:
        """Numbered by a field, so that Word can renumber it, refer to it and list it."""
        self._captions[kind] += 1
        paragraph = self.paragraph("Caption", inside=inside)
        paragraph.paragraph_format.keep_with_next = True  # which Word's own style lacks
        self.run(paragraph, self.say(f"office.{kind}"), then=" ")
        # Word's own name for the sequence, which a user's wording must not reach.
        sequence = built_in_phrases(self.say.language)[f"office.{kind}"]
        add_field(paragraph, rf"SEQ {sequence} \* ARABIC", str(self._captions[kind]))
        self.run(paragraph, f". {title}")

    def part_from_table(self) -> None:
        if self.blank.place.xpath("preceding-sibling::*[1][self::w:tbl]"):
            self.paragraph("Gap")

    def table(self, style: str, rows: int, widths: Sequence[float], title: str) -> list[list[Any]]:
        """Its cells, by row. Each must be given a paragraph. No row splits across pages."""
        self.part_from_table()  # Word joins tables that touch
        made = CT_Tbl.new_tbl(0, len(widths), Pt(sum(widths)))
        self.blank.place.addprevious(made)
        table = Table(made, self.blank.document)
        table.autofit = False
        made.tblStyle_val = self.blank.styles[style]
        made.tblPr.replace(
            made.tblPr.xpath("w:tblW")[0], element("tblW", w=_twips(sum(widths)), type="dxa")
        )
        made.tblPr.append(element("tblCaption", val=clean(title)))
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Pt(width)
        grid = []
        for at in range(rows):
            repeats = [element("tblHeader")] if at == 0 and style != "Layout" else []
            cells = [_cell(width) for width in widths]
            made.append(element("tr", element("trPr", element("cantSplit"), *repeats), *cells))
            grid.append([_Cell(cell, table) for cell in cells])
        return grid


def _twips(points: float) -> int:
    return round(points * TWIPS)


def _cell(width: float) -> Any:
    return element("tc", element("tcPr", element("tcW", w=_twips(width), type="dxa")))
