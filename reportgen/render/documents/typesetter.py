"""HTML to PDF. Runs in a process of its own, which a crash in a font library cannot take down."""

import io
import logging
import re
from functools import cache
from typing import Any
from xml.etree import ElementTree

from PIL import Image
from weasyprint import CSS, HTML
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher, URLFetcherResponse

from reportgen.render import fonts

FACES = {
    "reportgen:regular": ("Report", 400, fonts.REGULAR),
    "reportgen:bold": ("Report", 600, fonts.BOLD),
    "reportgen:hangul": ("Report Hangul", 400, fonts.HANGUL),
}
# A word with Hangul in it, short enough to fit on any line.
_KOREAN_WORD = re.compile(r"(?<!\S)((?=\S*[가-힣])\S{2,14})(?!\S)")


class _OwnAssets(URLFetcher):  # type: ignore[misc]
    """No file and no request: only what is handed over, and data: addresses."""

    def __init__(self) -> None:
        super().__init__(allowed_protocols={"data"})
        self.assets = {address: path.read_bytes() for address, (_, _, path) in FACES.items()}

    def fetch(self, url: str, headers: Any = None) -> Any:
        if url in self.assets:
            return URLFetcherResponse(url, self.assets[url])
        return super().fetch(url, headers)


class _Complaints(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.missing_glyphs: set[str] = set()
        self.errors: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if ".notdef" in str(record.msg) and isinstance(record.args, tuple):
            self.missing_glyphs.add(str(record.args[0]))
        elif record.levelno >= logging.ERROR:
            self.errors.append(record.getMessage()[:200])


class Typesetter:
    def __init__(self) -> None:
        self._complaints = _Complaints()
        logging.getLogger("weasyprint").addHandler(self._complaints)
        self._fetcher, self._fonts = _OwnAssets(), FontConfiguration()
        rules = "".join(
            f"@font-face {{font-family: '{family}'; font-weight: {weight}; src: url({address})}}"
            for address, (family, weight, _) in FACES.items()
        )
        CSS(string=rules, font_config=self._fonts, url_fetcher=self._fetcher)
        self._document: Any = None
        self._images: dict[str, Any] = {}
        self._blanks: dict[bytes, str] = {}
        # Pays for the font and image caches while the caller is still fitting.
        self.lay_out(
            '<p style="font-family: Report">a <b>b</b><img src="reportgen:c">',
            {"reportgen:c": (1, 1)},
        )
        self.write({"reportgen:c": _blank((1, 1))})

    def lay_out(self, html: str, sizes: dict[str, tuple[int, int]]) -> None:
        """Uses a blank of each figure's size, so that the figures can be painted meanwhile."""
        self._complaints.missing_glyphs, self._complaints.errors = set(), []
        self._blanks = {_blank(size) + address.encode(): address for address, size in sizes.items()}
        self._fetcher.assets |= {address: blank for blank, address in self._blanks.items()}
        page = HTML(string=html, url_fetcher=self._fetcher)
        if re.search("[가-힣]", html):
            _keep_korean_words_whole(page.etree_element.find("body"))
        self._images = {}
        self._document = page.render(font_config=self._fonts, cache=self._images)

    def write(self, pictures: dict[str, bytes]) -> tuple[bytes, set[str], list[str]]:
        """The PDF, the characters that no font has, and what could not be loaded."""
        # WeasyPrint keeps image data in the cache that it was given, and reads it back on writing.
        for key, data in self._images.items():
            if isinstance(data, bytes) and data in self._blanks:
                self._images[key] = pictures[self._blanks[data]]
        pdf = self._document.write_pdf()
        self._document = None
        return pdf, self._complaints.missing_glyphs, self._complaints.errors


@cache
def _blank(size: tuple[int, int]) -> bytes:
    png = io.BytesIO()
    Image.new("RGB", size, "white").save(png, "PNG", compress_level=1)
    return png.getvalue()


def _keep_korean_words_whole(element: ElementTree.Element) -> None:
    """WeasyPrint ignores `word-break: keep-all`, so each word gets a span that cannot break."""

    def split(text: str | None) -> tuple[str | None, list[ElementTree.Element]]:
        first, *rest = _KOREAN_WORD.split(text or "")
        spans = []
        for word, tail in zip(rest[::2], rest[1::2], strict=True):
            spans.append(ElementTree.Element("span", {"class": "word"}))
            spans[-1].text, spans[-1].tail = word, tail
        return first or None, spans

    element.text, children = split(element.text)
    for child in list(element):
        if (
            isinstance(child.tag, str)
            and child.tag not in ("style", "script")
            and "}" not in child.tag
        ):
            _keep_korean_words_whole(child)
        child.tail, spans = split(child.tail)
        children += [child, *spans]
    element[:] = children
