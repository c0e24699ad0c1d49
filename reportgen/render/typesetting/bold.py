"""Bold for a font that has none, which WeasyPrint would draw regular.

The PDF is told to stroke those letters as well as fill them, so they stay text, drawn once.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

STROKE = 0.03  # of the type size; it gives Hangul the weight of the Latin semibold
_FILL_COLOUR = (b"rg", b"cs", b"scn")  # in capitals, these operators set the stroke's
_STROKED, _PLAIN = b"1 j 2 Tr", b"0 j 0 Tr"  # how lines join, and how text is painted


def embolden(objects: Sequence[Any], family: str) -> None:
    """Thickens, among a PDF's objects, the text in the bold face of this family."""
    fonts = set(_bold_fonts(objects, family))
    if not fonts:
        return
    for each in objects:
        if hasattr(each, "page_rectangle"):  # what a page draws, and not a picture or a font
            each.stream = list(_stroked(each.stream, fonts))


def _bold_fonts(objects: Sequence[Any], family: str) -> Iterator[bytes]:
    """A font is named /TAG+Family-Weight, and pages call it /TAG."""
    pattern = re.compile(rf"(/\w+)\+{family.replace(' ', '-')}\S*Bold".encode())
    for each in objects:
        name = each.get("BaseFont") if isinstance(each, dict) else None
        if isinstance(name, bytes) and (found := pattern.match(name)):
            yield found[1]


def _stroked(operations: list[Any], fonts: set[bytes]) -> Iterator[Any]:
    colour: dict[bytes, bytes] = {}
    width = 0.0
    for operation in operations:
        operands, _, operator = (operation if isinstance(operation, bytes) else b"").rpartition(
            b" "
        )
        if operator in _FILL_COLOUR:
            colour = colour if operator == b"scn" else {}
            colour[operator] = b"%s %s" % (operands, operator.upper())
        elif operator == b"Tf":
            font, size = operands.split()
            width = STROKE * float(size) if font in fonts else 0.0
        if operator == b"TJ" and width:
            yield from (*colour.values(), b"%.3f w" % width, _STROKED, operation, _PLAIN)
        else:
            yield operation
