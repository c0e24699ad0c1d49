"""The sections in the report's frame, as HTML whose pictures are still addresses."""

import base64
import mimetypes
from pathlib import Path

from reportgen.core.errors import SetupError
from reportgen.render.base_page import BasePage
from reportgen.render.documents.templating import fill
from reportgen.render.sections.outline import ReportSection

MAX_LOGO_BYTES = 5_000_000


def markup(page: BasePage, sections: list[ReportSection]) -> str:
    look, result = page.config.report, page.record
    values = {
        "title": page.title,
        "byline": page.byline,
        "author": look.author,
        "logo": _logo(look.logo) if look.logo else None,
        "accent": look.accent,
        "paper": look.paper,
        "language": page.config.language,
        "date": page.date,
        "source": result.data.source.name,
        "rows": result.data.rows_used,
        "target": page.target,
        "sections": sections,
        "t": page.say,
        # Plain data, so that a user's template can read the result but call nothing on it.
        "result": result.model_dump() if look.templates else None,
    }
    return fill("report.html.j2", look.templates, values)


def data_address(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _logo(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_LOGO_BYTES:
            raise SetupError(f"{path}: a logo may have {MAX_LOGO_BYTES:,} bytes. Shrink it.")
        return data_address(path.read_bytes(), mimetypes.guess_type(path)[0] or "image/png")
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}. Check report.logo.") from None
