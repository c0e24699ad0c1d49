"""The writer of each format."""

from collections.abc import Callable
from dataclasses import dataclass

from reportgen.core.formats import Format
from reportgen.render.documents.html import write_html
from reportgen.render.documents.manuscript import Manuscript, Written
from reportgen.render.documents.pdf import write_pdf
from reportgen.render.documents.workbook import write_workbook


@dataclass(frozen=True)
class Writer:
    write: Callable[[Manuscript], Written]
    whole_tables: bool = False  # it is given every row of every table, and no pictures
    own_pictures: bool = False  # it has the figures that it shows painted anew


def _write_word(manuscript: Manuscript) -> Written:
    from reportgen.render.documents.word import writer  # most runs need no python-docx

    return writer.write(manuscript)


def _write_deck(manuscript: Manuscript) -> Written:
    from reportgen.render.documents.deck import writer  # nor python-pptx

    return writer.write(manuscript)


# They run in this order. The PDF is first, since it has the most to do before it needs pictures.
WRITERS: dict[Format, Writer] = {
    "pdf": Writer(write_pdf),
    "html": Writer(write_html),
    "xlsx": Writer(write_workbook, whole_tables=True),
    "docx": Writer(_write_word),
    "pptx": Writer(_write_deck, own_pictures=True),
}
