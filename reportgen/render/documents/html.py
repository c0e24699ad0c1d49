"""The report as one HTML file, with its pictures inside."""

import re

from reportgen.render.base_page import ASSET_SCHEME
from reportgen.render.documents.manuscript import Manuscript, Written
from reportgen.render.documents.markup import data_address

# Users' text cannot match, since its quotes are escaped.
_PICTURE = re.compile(f'src="({ASSET_SCHEME}[^"]*)"')


def write_html(manuscript: Manuscript) -> Written:
    markup = manuscript.markup
    pictures = manuscript.pictures()

    def inline(match: re.Match[str]) -> str:
        address = data_address(pictures.get(match[1], b""), "image/png")
        return f'src="{address}"'

    return Written(_PICTURE.sub(inline, markup).encode(errors="replace"))
