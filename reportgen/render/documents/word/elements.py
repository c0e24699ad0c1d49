"""The few elements that python-docx has no call for."""

from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn

TWIPS = 20  # in a point


def element(tag: str, *children: Any, **attributes: object) -> Any:
    made = OxmlElement(f"w:{tag}", {qn(f"w:{k}"): str(v) for k, v in attributes.items()})
    made.extend(children)
    return made


def field_mark(paragraph: Any, kind: str) -> None:
    paragraph.add_run()._r.append(element("fldChar", fldCharType=kind))


def begin_field(paragraph: Any, code: str) -> None:
    """What follows is shown until the field is updated. No code holds users' text."""
    field_mark(paragraph, "begin")
    instruction = element("instrText")
    instruction.text = f" {code} "
    instruction.set(qn("xml:space"), "preserve")
    paragraph.add_run()._r.append(instruction)
    field_mark(paragraph, "separate")


def add_field(paragraph: Any, code: str, shown: str) -> None:
    begin_field(paragraph, code)
    paragraph.add_run(shown)
    field_mark(paragraph, "end")
