"""From an overview to the files that people read, and its letter."""

from dataclasses import replace
from functools import partial

from reportgen.config.schema import Config
from reportgen.core.errors import SetupError
from reportgen.core.formats import document_name
from reportgen.core.letter import CHART_CONTENT_ID, Letter
from reportgen.core.segments import HAS_REPORT, Overview
from reportgen.render.blocks.figures import FigureBlock
from reportgen.render.blocks.text import Heading, Paragraph, Tile, Tiles, bullets
from reportgen.render.blocks.view import Block
from reportgen.render.documents.digest import digest_of
from reportgen.render.documents.letter import attachment_stem
from reportgen.render.documents.manuscript import Manuscript, Written
from reportgen.render.documents.templating import fill
from reportgen.render.documents.writers import WRITERS, Writer
from reportgen.render.overview import answers, outlook, ranking
from reportgen.render.overview.attention import needing_a_look, verdict_table
from reportgen.render.overview.differences import differences, sentences
from reportgen.render.overview.page import Blocks, OverviewPage
from reportgen.render.painting.background import painting
from reportgen.render.painting.drawing import Size
from reportgen.render.processes import RenderProcesses
from reportgen.render.report import Documents, glyph_warnings
from reportgen.render.sections.outline import ReportSection
from reportgen.render.wording import numbers


def render_overview(overview: Overview, config: Config, processes: RenderProcesses) -> Documents:
    try:
        return _render(overview, config, processes)
    except SetupError:
        if config.report.templates is None:
            raise
    # The user's frame or mail may read what only a model's report has.
    look = config.report.model_copy(update={"templates": None})
    return _render(overview, config.model_copy(update={"report": look}), processes)


def _render(overview: Overview, config: Config, processes: RenderProcesses) -> Documents:
    page = OverviewPage(overview, config)
    chart = _chart(page, "half")  # for the mail
    sections = _outline(page, _chart(page, "full"))
    writers = {name: each for name, each in WRITERS.items() if name in config.output.formats}
    with painting(processes.worker("painter"), page.drawings, page.say.large_units()) as painted:
        write = partial(_write, Manuscript(page, sections, painted, processes), overview)
        written = {document_name(name): write(writer) for name, writer in writers.items()}
        pictures, missing_glyphs = painted.result()
    warnings = [line for document in written.values() for line in document.warnings]
    missing_glyphs = missing_glyphs.union(*(each.missing_glyphs for each in written.values()))
    return Documents(
        files={name: document.content for name, document in written.items()},
        chart=pictures[chart.images[0].src] if chart else b"",
        letter=_letter(page, chart),
        warnings=warnings + glyph_warnings(missing_glyphs),
        advice=[],
        latex="",
    )


def _write(manuscript: Manuscript, overview: Overview, writer: Writer) -> Written:
    if not writer.whole_tables:
        return writer.write(manuscript)
    whole = OverviewPage(overview, manuscript.page.config, whole=True)
    return writer.write(replace(manuscript, page=whole, sections=_outline(whole, None)))


def _headline(page: OverviewPage) -> str:
    return answers.headline(page) or (outlook if page.overview.forecast else ranking).headline(page)


def _chart(page: OverviewPage, size: Size) -> FigureBlock | None:
    if answers.headline(page):
        return None
    return (outlook if page.overview.forecast else ranking).ranking_figure(page, size)


def _outline(page: OverviewPage, chart: FigureBlock | None) -> list[ReportSection]:
    key = "overview.forecast.colophon" if page.overview.forecast else "overview.colophon"
    colophon = Paragraph(page.say(key, run=page.overview.run_id), "colophon")
    contents: dict[str, list[Block | None]] = {
        "overview": _summary(page, chart),
        "ranking": _all_segments(page),
        "differences": differences(page),
    }
    contents["differences" if contents["differences"] else "ranking"].append(colophon)
    views = {name: Blocks(blocks) for name, blocks in contents.items() if blocks}
    return [
        ReportSection(name, page.say(f"overview.section.{name}"), view, view.blocks(page.say))
        for name, view in views.items()
    ]


def _all_segments(page: OverviewPage) -> list[Block | None]:
    if not page.overview.forecast:
        return [answers.answers_table(page), ranking.ranking_table(page), verdict_table(page)]
    if page.whole:
        return [verdict_table(page), *outlook.every_series(page)]
    is_long = len(page.ranked) > outlook.ON_PAGE_ONE
    return [outlook.ranking_table(page) if is_long else None, verdict_table(page)]


def _summary(page: OverviewPage, chart: FigureBlock | None) -> list[Block | None]:
    opening: list[Block | None] = [Paragraph(_headline(page), "verdict"), _tiles(page)]
    if note := ranking.limits_note(page):
        opening.append(Paragraph(note))
    if chosen := page.basis:
        opening.append(Paragraph(chosen, "note"))
    look: list[Block | None] = [
        Heading(page.say("overview.look.heading")),
        bullets(needing_a_look(page)) or Paragraph(page.say("overview.look.none")),
    ]
    if page.overview.forecast:
        return [*opening, chart, outlook.ranking_table(page, outlook.ON_PAGE_ONE), *look]
    effects = Heading(page.say("overview.effects.heading")), bullets(sentences(page))
    return [*opening, answers.answers_table(page, answers.ON_PAGE_ONE) or chart, *look, *effects]


def _tiles(page: OverviewPage) -> Tiles:
    overview, say = page.overview, page.say
    present = len(overview.segments) - len(overview.with_status("vanished"))
    reports = say("overview.tile.of", count=len(overview.with_status(*HAS_REPORT)), total=present)
    held = len(overview.with_status("held"))
    holds = say("overview.tile.held" if held else "overview.tile.none_held", count=held)
    tiles = [Tile(say("overview.tile.reports"), reports, holds)]
    if page.ranked:
        tiles[:0] = outlook.tiles(page) if overview.forecast else [ranking.overall_tile(page)]
    if overview.comparisons:
        count = sum(each.differs for each in overview.comparisons)
        number = say("overview.tile.of", count=count, total=len(overview.comparisons))
        tiles.append(Tile(say("overview.tile.effects"), number, say("overview.tile.beyond")))
    return Tiles(tiles)


def _letter(page: OverviewPage, chart: FigureBlock | None) -> Letter:
    """The caller says whether it is news, and what the analyst must hear."""
    config, own = page.config, page.config.report.templates
    blocks = _summary(page, chart)
    if config.email is None or config.email.attach:
        blocks.append(Paragraph(page.say("mail.attached"), "colophon"))
    values = {
        "title": page.title,
        "date": page.date,
        "language": config.language,
        "accent": page.accent,
        "t": page.say,
        "blocks": [block for block in blocks if block],
        "chart_src": f"cid:{CHART_CONTENT_ID}",
    }
    subject = (config.email.subject if config.email else "{title}").format(
        title=page.title,
        date=page.date,
        target=page.target,
        verdict=_headline(page),
        run_id=page.overview.run_id,
        **dict.fromkeys(("best", "rmse", "r2"), numbers.UNDEFINED),
    )
    return Letter(
        title=page.title,
        subject=" ".join(subject.split()),
        text=fill("email/body.txt.j2", own, values),
        html=fill("email/body.html.j2", own, values),
        attachment_stem=attachment_stem(page),
        changed=True,
        hold_reasons=[],
        notices=[],
        digest=digest_of(page, blocks, with_heading=page.say("overview.look.heading")),
    )
