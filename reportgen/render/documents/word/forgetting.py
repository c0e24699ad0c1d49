"""What a company's old document holds out of sight, which must not travel with the report."""

from typing import Any

from docx.oxml import parse_xml
from docx.oxml.ns import nsmap
from lxml import etree

from reportgen.render.documents.office.package import drop_related, related

# These go with the body's text even where no attribute of it names them.
_OF_THE_BODY = (
    *("image", "hyperlink", "header", "footer", "diagramDrawing"),
    *("comments", "commentsExtended", "commentsIds", "commentsExtensible", "people"),
)


def forget_the_text(document: Any) -> None:
    """Empties the body, and drops its pictures, charts, comments, notes and data."""
    rels, referred_to = document.part.rels, set(document.element.xpath("//@r:*"))
    document.element.body.clear_content()
    in_use = set(document.element.xpath("//@r:*"))
    for key in {*referred_to, *related(rels, _OF_THE_BODY)} - in_use:
        rels.pop(key, None)
    # Bound controls keep their text there. One in a header then shows what it last showed.
    drop_related(rels, ["customXml"])
    for key in related(rels, ["footnotes", "endnotes"]):
        part = rels[key].target_part
        notes: Any = parse_xml(part.blob)
        for note in notes.xpath("*[not(@w:type) or @w:type='normal']", namespaces=nsmap):
            notes.remove(note)
        part._blob = etree.tostring(notes, encoding="UTF-8", standalone=True)
        part.rels.clear()
    _remove_settings(document, "w:docVars")


def forget_its_origin(document: Any) -> None:
    """Readers' Word would look for the template and the mailing list on its author's disk."""
    drop_related(document.part.package.rels, ["thumbnail", "extended-properties"])
    _remove_settings(document, "w:attachedTemplate | w:mailMerge")


def _remove_settings(document: Any, path: str) -> None:
    part = document.part._settings_part
    for setting in part.element.xpath(path):
        part.element.remove(setting)
    in_use = set(part.element.xpath("//@r:*"))
    for key in set(part.rels) - in_use:
        part.rels.pop(key)
