"""From a result to the files that people read."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from reportgen.config.schema import Config
from reportgen.core.charts import Charts
from reportgen.core.conclusions import Conclusions
from reportgen.core.formats import document_name
from reportgen.core.letter import Letter
from reportgen.core.parallel import core_count
from reportgen.core.result import Result
from reportgen.render.blocks.text import Advice
from reportgen.render.documents.latex import latex_table
from reportgen.render.documents.letter import write_letter
from reportgen.render.documents.manuscript import Manuscript, Written
from reportgen.render.documents.writers import WRITERS, Writer
from reportgen.render.fitting import fitted, picture_rows
from reportgen.render.page import Page
from reportgen.render.painting.background import painting
from reportgen.render.processes import RenderProcesses
from reportgen.render.sections import forecast_summary, summary
from reportgen.render.sections.forecast_summary import ForecastSummaryView
from reportgen.render.sections.outline import outline
from reportgen.render.wording.findings import advise

GLYPHS_LISTED = 8


@dataclass(frozen=True)
class Documents:
    files: dict[str, bytes]  # by name, one for each of output.formats
    chart: bytes  # for the mail
    letter: Letter
    warnings: list[str]
    advice: list[Advice]  # on the findings, in their order
    latex: str  # the regression tables; empty without any


def render_documents(
    result: Result,
    conclusions: Conclusions,
    charts: Charts,
    config: Config,
    processes: RenderProcesses,
    when_idle: Callable[[], object] | None = None,
) -> Documents:
    """`when_idle` is called once this process mostly waits, and a core is free."""
    writers = {name: each for name, each in WRITERS.items() if name in config.output.formats}
    page = Page(result, conclusions, charts, config)
    shows_figures = not all(writer.whole_tables for writer in writers.values())
    sections = outline(page) if shows_figures else []
    view = (forecast_summary if result.forecast else summary).summary(page)
    chart = view.chart if isinstance(view, ForecastSummaryView) else view.figures[0]
    blocks = view.blocks(page.say)
    on_page_one = [address for row in picture_rows(blocks) for address in row]
    others = {key: each for key, each in page.drawings.items() if key not in on_page_one}
    if all(writer.whole_tables or writer.own_pictures for writer in writers.values()):
        others = {}

    with painting(processes.worker("painter"), others, page.say.large_units()) as painted:
        if config.compute.jobs == 1:
            painted.result()
        sections = fitted(page, sections, blocks, processes)
        painted.add({address: page.drawings[address] for address in on_page_one})
        if config.compute.jobs == 1:
            painted.result()
        manuscript = Manuscript(page, sections, painted, processes)
        idle = None
        if when_idle and "pdf" in writers and core_count(config.compute.jobs) <= 2:
            idle = painted.then(when_idle)  # painter and typesetter hold both cores till then
        elif when_idle:
            when_idle()
        written = {name: _write(writer, manuscript, page) for name, writer in writers.items()}
        pictures, missing_glyphs = painted.result()
        if idle:
            idle.result()

    warnings = []
    for document in written.values():
        warnings += document.warnings
        missing_glyphs |= document.missing_glyphs
    warnings += glyph_warnings(missing_glyphs)
    return Documents(
        files={document_name(name): document.content for name, document in written.items()},
        chart=pictures[chart.images[0].src],
        letter=write_letter(page, view, chart, warnings),
        warnings=warnings,
        latex=latex_table(page),
        advice=[advise(page, finding) for finding in result.findings],
    )


def _write(writer: Writer, manuscript: Manuscript, page: Page) -> Written:
    if writer.whole_tables:
        whole = Page(page.result, page.conclusions, page.charts, page.config, whole=True)
        manuscript = replace(manuscript, page=whole, sections=outline(whole))
    return writer.write(manuscript)


def glyph_warnings(missing: set[str]) -> list[str]:
    listed = " ".join(f"{each} (U+{ord(each):04X})" for each in sorted(missing)[:GLYPHS_LISTED])
    warning = (
        f"No installed font has these characters, so they show as boxes: {listed}. "
        "Install a font for their script, such as Debian's fonts-noto."
    )
    return [warning] if missing else []
