"""A section that the user added, which is only HTML, read back as blocks."""

from collections.abc import Iterator
from typing import Any

import lxml.html

from reportgen.render.blocks.tables import TableBlock, texts
from reportgen.render.blocks.text import Bullets, Heading, Paragraph
from reportgen.render.blocks.view import Block
from reportgen.render.documents.office.text import clean

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
CONTAINERS = ("div", "section", "article", "aside", "blockquote", "figure", "footer", "dl")
PARAGRAPHS = ("p", "pre", "figcaption", "dt", "dd", "address")


def own_blocks(markup: str, name: str) -> list[Block]:
    """Its words, lists and tables. Pictures and styling are the HTML's alone."""
    found = lxml.html.document_fromstring(clean(markup)).xpath("//section[@id=$name]", name=name)
    if not found:
        return []
    section = found[0]
    for unread in section.xpath("./h2[1] | .//style | .//script | .//svg | .//comment()"):
        unread.drop_tree()
    for line_break in section.iter("br"):
        line_break.tail = f" {line_break.tail or ''}"
    return [block for block in _blocks(section) if block != Paragraph("")]


def _words(element: Any) -> str:
    return " ".join(element.text_content().split())


def _blocks(parent: Any) -> Iterator[Block]:
    loose = parent.text or ""
    for child in parent:
        if child.tag not in (*HEADINGS, *CONTAINERS, *PARAGRAPHS, "ul", "ol", "table"):
            loose += child.text_content() + (child.tail or "")
            continue
        yield Paragraph(" ".join(loose.split()))
        loose = child.tail or ""
        if child.tag in HEADINGS:
            yield Heading(_words(child))
        elif child.tag in CONTAINERS:
            yield from _blocks(child)
        elif child.tag in PARAGRAPHS:
            yield Paragraph(_words(child))
        elif child.tag == "table":
            yield from _table(child)
        else:
            yield Bullets([_words(item) for item in child.findall("li")])
    yield Paragraph(" ".join(loose.split()))


def _table(table: Any) -> Iterator[TableBlock]:
    rows = [[_words(cell) for cell in row.xpath("th | td")] for row in table.iter("tr")]
    if width := max(map(len, rows), default=0):
        columns = zip(*(row + [""] * (width - len(row)) for row in rows), strict=True)
        title = " ".join(map(_words, table.findall("caption")))
        yield TableBlock(title, [texts(heading, cells) for heading, *cells in columns])
