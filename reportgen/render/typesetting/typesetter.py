"""HTML to PDF. Runs in a process of its own, which a crash in a font library cannot take down."""

import logging
import math
from typing import Any

from weasyprint import CSS, HTML
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher, URLFetcherResponse

from reportgen.core.text import has_hangul
from reportgen.render import fonts
from reportgen.render.typesetting import bold, korean, stand_ins

HANGUL_FAMILY = "Report Hangul"
FACES = {
    "reportgen:regular": ("Report", 400, fonts.REGULAR),
    "reportgen:bold": ("Report", 600, fonts.BOLD),
    "reportgen:hangul": (HANGUL_FAMILY, 400, fonts.HANGUL),
    "reportgen:hangul-bold": (HANGUL_FAMILY, 600, fonts.HANGUL),  # told apart, to be thickened
}
COMPLAINT_CHARACTERS = 200
MARKERS = (
    '<div id="end-of-text" style="height: 1px"></div>'
    '<div id="end-of-page" style="position: absolute; left: 0; right: 0; bottom: 0"></div>'
)


class _OwnAssets(URLFetcher):  # type: ignore[misc]
    """No file and no request: only what is handed over, and data: addresses."""

    def __init__(self, assets: dict[str, bytes]) -> None:
        super().__init__(allowed_protocols={"data"})
        self._assets = assets
        self.fetched: set[str] = set()

    def fetch(self, url: str, headers: Any = None) -> Any:
        if url in self._assets:
            self.fetched.add(url)
            return URLFetcherResponse(url, self._assets[url])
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
            self.errors.append(record.getMessage()[:COMPLAINT_CHARACTERS])


class Typesetter:
    def __init__(self) -> None:
        self._complaints = _Complaints()
        logging.getLogger("weasyprint").addHandler(self._complaints)
        self._fonts = _load_fonts()
        # Pays for the font and image caches while the caller is still fitting.
        self.lay_out(
            '<p style="font-family: Report">a <b>b</b><img src="reportgen:c">',
            {"reportgen:c": (1, 1)},
        )
        self._document.write_pdf()

    def lay_out(self, html: str, sizes: dict[str, tuple[int, int]]) -> None:
        """Uses a blank of each figure's size, so that the figures can be painted meanwhile."""
        self._html = html
        blanks = {address: stand_ins.stand_in(address, size) for address, size in sizes.items()}
        self._assets = _OwnAssets(blanks)
        self._document = self._pages(self._assets)

    def room_left(self, html: str, sizes: dict[str, tuple[int, int]]) -> tuple[float, float]:
        """The height that is free below it on its one page, or −inf; and that page's width."""
        self.lay_out(html + MARKERS, sizes)
        anchors = self._document.pages[0].anchors
        if "end-of-text" not in anchors:
            return -math.inf, 1.0
        left, bottom, right, _ = anchors["end-of-page"]
        return bottom - anchors["end-of-text"][1], right - left

    def write(self, pictures: dict[str, bytes]) -> tuple[bytes, set[str], list[str]]:
        """The PDF, the characters that no font has, and what could not be loaded."""
        placed: set[str] = set()

        def embolden(_: Any, pdf: Any) -> None:
            bold.embolden(pdf.objects, HANGUL_FAMILY)

        def finish(document: Any, pdf: Any) -> None:
            embolden(document, pdf)
            placed.update(stand_ins.exchange(pdf.objects, pictures))

        content = self._document.write_pdf(finisher=finish)
        self._document = None
        if placed != self._assets.fetched:
            # A blank may be left. Starting again with the pictures is slower, but cannot go wrong.
            content = self._pages(_OwnAssets(pictures)).write_pdf(finisher=embolden)
        return content, self._complaints.missing_glyphs, self._complaints.errors

    def _pages(self, assets: _OwnAssets) -> Any:
        self._complaints.missing_glyphs, self._complaints.errors = set(), []
        page = HTML(string=self._html, url_fetcher=assets)
        if has_hangul(self._html):
            korean.keep_words_whole(page.etree_element.find("body"))
        return page.render(font_config=self._fonts)


def _load_fonts() -> FontConfiguration:
    files = {address: path.read_bytes() for address, (_, _, path) in FACES.items()}
    rules = "".join(
        f"@font-face {{font-family: '{family}'; font-weight: {weight}; src: url({address})}}"
        for address, (family, weight, _) in FACES.items()
    )
    configuration = FontConfiguration()
    CSS(string=rules, font_config=configuration, url_fetcher=_OwnAssets(files))
    return configuration
