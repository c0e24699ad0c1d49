"""Text for Office: made safe for XML, and measured, since no layout engine is at hand."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from PIL import ImageFont

from reportgen.render import fonts
from reportgen.render.shortening import without_middle

# Both come with Office on Windows and on macOS, and LibreOffice has a twin of Arial.
LATIN_FONT, HANGUL_FONT = "Arial", "Malgun Gothic"
LANGUAGE_TAGS = {"en": "en-GB", "ko": "ko-KR"}
# Widths against those of our own font. A company's font is unknown, and may be as wide as Verdana.
ARIAL, ANY_FONT, BOLD = 1.12, 1.27, 1.08
SPACE = 0.25  # ems; our own font's is unusually narrow
_LINE_BREAKS = re.compile("[\t\n\v\f\r\x85\u2028\u2029]+")
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
# LibreOffice parts Hangul from other letters by about a space, which is measured as this mark.
_SCRIPT_CHANGE, _GAP = re.compile("(?<=[가-힣])(?= ?[^가-힣 ])|(?<=[^가-힣 ])(?= ?[가-힣])"), "\0"
_MEASURED_AT = 1000


def clean(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", _LINE_BREAKS.sub(" ", text)).strip()


@cache
def _font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(fonts.REGULAR, _MEASURED_AT, layout_engine=ImageFont.Layout.BASIC)


@cache
def _ems(character: str, stretch: float) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    is_space = character in (" ", _GAP)
    return stretch * (SPACE if is_space else _font().getlength(character) / _MEASURED_AT)


@dataclass(frozen=True)
class Type:
    """A size of type. Every length is in points."""

    size: float
    stretch: float = ARIAL

    @property
    def bold(self) -> "Type":
        return Type(self.size, self.stretch * BOLD)

    def width(self, text: str) -> float:
        return self._advance(_SCRIPT_CHANGE.sub(_GAP, text))

    def _advance(self, text: str) -> float:
        return self.size * sum(_ems(character, self.stretch) for character in text)

    def lines(self, text: str, room: float) -> int:
        """Broken between words, and within one that is wider than a line."""
        count, used, space = 1, 0.0, self.width(" ")
        for width in map(self._advance, _SCRIPT_CHANGE.sub(_GAP, clean(text)).split(" ")):
            if used and used + width > room:
                count, used = count + 1, 0.0
            more, used = divmod(used + width, max(room, self.size))
            count, used = count + int(more), used + space
        return count

    def shortened(self, text: str, room: float, lines: int = 1) -> str:
        """Any excess goes from the middle, since names differ at the end."""
        if self.lines(text, room) <= lines:
            return text
        kept = min(len(text), int(4 * lines * room / self.size))
        while kept > 1:
            kept -= 1 + kept // 40
            short = without_middle(text, kept)
            if self.lines(short, room) <= lines:
                return short
        return "…"
