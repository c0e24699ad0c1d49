"""From a result to the files that people read."""

import base64
import mimetypes
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from reportgen.config.schema import Config
from reportgen.core.charts import Charts
from reportgen.core.conclusions import Conclusions
from reportgen.core.errors import SetupError
from reportgen.core.letter import Letter
from reportgen.core.result import Result
from reportgen.render.documents.letter import write_letter
from reportgen.render.documents.markup import fill
from reportgen.render.figures import errors
from reportgen.render.outline import Section, outline
from reportgen.render.page import ASSET_SCHEME, Page
from reportgen.render.processes import RenderProcesses
from reportgen.render.sections.summary import lead_figure
from reportgen.render.wording.findings import advise

MAX_LOGO_BYTES = 5_000_000


@dataclass(frozen=True)
class Documents:
    files: dict[str, bytes]  # report.html, report.pdf and report.xlsx, as configured
    chart: bytes  # for the mail
    letter: Letter
    warnings: list[str]
    headlines: list[str]  # of the findings, in their order


def render_documents(
    result: Result,
    conclusions: Conclusions,
    charts: Charts,
    config: Config,
    processes: RenderProcesses,
) -> Documents:
    page, formats = Page(result, conclusions, charts, config), config.output.formats
    sections = outline(page) if {"html", "pdf"} & set(formats) else []
    chart = lead_figure(page) or errors.actual_against_predicted(page)
    drawings = {ASSET_SCHEME + name: drawing for name, drawing in page.drawings.items()}
    large_units = [(float(size), page.say(f"unit.large.{size}")) for size in _large_sizes(page)]
    painter, files, problems = processes.worker("painter"), {}, []

    pool = ThreadPoolExecutor(1)
    try:
        painting = pool.submit(painter.call, "paint_all", drawings, large_units)
        if config.compute.jobs == 1:
            painting.result()
        html = _html(page, sections)
        if "pdf" in formats:
            sizes = {address: drawing.pixels for address, drawing in drawings.items()}
            processes.worker("typesetter").call("lay_out", html, sizes)
        pictures, missing = painting.result()
    except Exception:
        painting.exception()  # the painter must be free before the next report asks for it
        raise
    finally:
        pool.shutdown(wait=False)
    if "pdf" in formats:
        files["report.pdf"], also_missing, problems = processes.worker("typesetter").call(
            "write", pictures
        )
        missing |= also_missing
    if "html" in formats:
        files["report.html"] = _with_pictures(html, pictures).encode(errors="replace")
    if "xlsx" in formats:
        from reportgen.render.documents.workbook import write_workbook

        files["report.xlsx"] = write_workbook(Page(result, conclusions, charts, config, whole=True))
    warnings = [f"The PDF leaves something out: {problem}" for problem in problems]
    warnings += glyph_warnings(missing)
    return Documents(
        files,
        pictures[chart.images[0].src],
        write_letter(page, chart, warnings),
        warnings,
        [advise(page, each).title for each in result.findings],
    )


def glyph_warnings(missing: set[str]) -> list[str]:
    listed = " ".join(f"{each} (U+{ord(each):04X})" for each in sorted(missing)[:8])
    warning = (
        f"No installed font has these characters, so they show as boxes: {listed}. "
        "Install a font for their script, such as Debian's fonts-noto."
    )
    return [warning] if missing else []


def _large_sizes(page: Page) -> list[str]:
    prefix = "unit.large."
    sizes = [key.removeprefix(prefix) for key in page.say.phrases if key.startswith(prefix)]
    return sorted(sizes, key=float, reverse=True)


def _html(page: Page, sections: list[Section]) -> str:
    look, result = page.config.report, page.result
    values = {
        "title": page.title,
        "author": look.author,
        "logo": _logo(look.logo) if look.logo else None,
        "accent": look.accent,
        "paper": look.paper,
        "language": page.config.language,
        "date": f"{result.created:%Y-%m-%d}",
        "source": result.data.source.name,
        "rows": result.data.rows_used,
        "target": page.target,
        "sections": sections,
        "t": page.say,
        # Plain data, so that a user's template can read the result but call nothing on it.
        "result": result.model_dump() if look.templates else None,
    }
    return fill("report.html.j2", look.templates, values)


def _data_address(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _logo(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_LOGO_BYTES:
            raise SetupError(f"{path}: a logo may have {MAX_LOGO_BYTES:,} bytes. Shrink it.")
        return _data_address(path.read_bytes(), mimetypes.guess_type(path)[0] or "image/png")
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}. Check report.logo.") from None


def _with_pictures(html: str, pictures: dict[str, bytes]) -> str:
    """Users' text cannot match, since its quotes are escaped."""

    def inline(match: re.Match[str]) -> str:
        return f'src="{_data_address(pictures.get(match[1], b""), "image/png")}"'

    return re.sub(f'src="({ASSET_SCHEME}[^"]*)"', inline, html)
