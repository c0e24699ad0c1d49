"""WeasyPrint ignores `word-break: keep-all`, so each Korean word gets a span that cannot break."""

import re
from xml.etree.ElementTree import Element

# A word with Hangul in it, short enough to fit on any line. 2억 5,100만 원 counts as one.
_KOREAN_WORD = re.compile(
    r"(?<!\S)(?=\S\S)((?:\S{0,6}\d[만억조] ){0,2}(?=\S*[가-힣])\S{1,14})(?!\S)"
)


def keep_words_whole(element: Element) -> None:
    element.text, children = _split(element.text)
    for child in list(element):
        if _holds_prose(child):
            keep_words_whole(child)
        child.tail, spans = _split(child.tail)
        children += [child, *spans]
    element[:] = children


def _holds_prose(element: Element) -> bool:
    """Not a comment (whose tag is a function), code, or SVG (whose tags have a {namespace})."""
    tag = element.tag
    return isinstance(tag, str) and tag not in ("style", "script") and "}" not in tag


def _split(text: str | None) -> tuple[str | None, list[Element]]:
    """The text before the first Korean word, and a span for each with the text that follows it."""
    first, *rest = _KOREAN_WORD.split(text or "")
    spans = []
    for word, tail in zip(rest[::2], rest[1::2], strict=True):
        span = Element("span", {"class": "word"})
        span.text, span.tail = word, tail
        spans.append(span)
    return first or None, spans
