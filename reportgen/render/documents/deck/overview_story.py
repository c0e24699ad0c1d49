"""The slides of an overview: how the segments compare, and which need a look."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

from reportgen.render.blocks.figures import FigureBlock
from reportgen.render.blocks.tables import TableBlock, counts
from reportgen.render.blocks.text import Tiles
from reportgen.render.documents.deck.slides import (
    ONLY_IF_SHORT,
    Point,
    Slide,
    Story,
    chosen,
    details_of,
    points,
)
from reportgen.render.overview import answers, outlook, ranking
from reportgen.render.overview.attention import needing_a_look, verdict_table
from reportgen.render.overview.differences import sentences
from reportgen.render.overview.page import OverviewPage
from reportgen.render.sections.outline import ReportSection
from reportgen.render.wording.numbers import is_defined

DIFFERENCES = 3


def overview_story(page: OverviewPage, sections: Sequence[ReportSection]) -> Story:
    blocks = [block for section in sections for block in section.blocks]
    headline, *details = details_of("overview", sections)
    tiles = next(block for block in blocks if isinstance(block, Tiles))
    troubles = [Point(line, "warning") for line in needing_a_look(page)]
    effects = [] if page.overview.forecast else sentences(page)
    reliance = _reliance(page)

    chart = (outlook if page.overview.forecast else ranking).ranking_figure(page, "full")
    ranked = _ranking(page)
    may_be_equal = page.overview.means_may_be_equal and not page.overview.forecast
    doubt = page.say("overview.verdict.chance") if may_be_equal else ""
    opening = [*points(f"{reliance.title}."), *troubles[:2], *points(*effects[:1])]
    if page.overview.forecast and chart and ranked:
        opening += points(f"{chart.title}.", f"{ranked.title}.")
    slides = [
        Slide(headline, tiles, opening, page.basis, details),
        _answers(page),
        Slide(chart.title, chart, footnote=doubt, details=[headline]) if chart else None,
        ranked,
        *_differences(page, sections, effects),
        reliance,
        Slide(page.say("slides.overview.look"), None, troubles) if troubles else None,
        _sizes(page),
        Slide(
            page.say("slides.overview.more"),
            points=points(*details_of("ranking", sections), *details_of("differences", sections)),
            section=ONLY_IF_SHORT,
        ),
    ]
    return Story(chosen(slides, sections))


def _answers(page: OverviewPage) -> Slide | None:
    table = answers.answers_table(page, len(page.overview.segments))
    if table is None:
        return None
    found = [figures.focus for figures in page.ranked.values() if figures.focus]
    clear = sum(each.finding == "clear" for each in found)
    return Slide(page.say("slides.overview.answers", count=clear, total=len(found)), table)


def _ranking(page: OverviewPage) -> Slide | None:
    if not page.ranked:
        return None
    if not page.overview.forecast:
        means = [figures.mean for figures in page.ranked.values()]
        low, high = page.mean(min(means)), page.mean(max(means))
        title = page.say("slides.overview.spread", measure=page.measure, low=low, high=high)
        table = _only(
            ranking.ranking_table(page), [e.dir in page.ranked for e in page.overview.segments]
        )
        return None if low == high else Slide(title, table)
    totals = [each.forecast.total for each in page.ranked.values() if each.forecast]
    changes = [e.difference for e in totals if not e.is_partial and is_defined(e.difference)]
    title = page.say("slides.overview.ranges", count=len(totals))
    if changes:
        rising = sum(change > 0 for change in changes)
        title = page.say("slides.overview.rising", count=rising, total=len(changes))
    return Slide(title, outlook.ranking_table(page))


def _differences(
    page: OverviewPage, sections: Sequence[ReportSection], effects: list[str]
) -> list[Slide]:
    """The figures are in the order of their sentences."""
    blocks = [block for each in sections if each.name == "differences" for block in each.blocks]
    figures = [block for block in blocks if isinstance(block, FigureBlock)]
    caveat, details = page.say("drivers.caveat"), [*effects, *details_of("differences", sections)]
    if any(each.differs for each in page.overview.comparisons):
        pairs = list(zip(figures, effects, strict=False))[:DIFFERENCES]
        return [Slide(each.title, each, points(line), caveat, details) for each, line in pairs]
    if not (effects and page.overview.comparisons):
        return []
    table = next((block for block in blocks if isinstance(block, TableBlock)), None)
    return [Slide(page.say("slides.overview.alike"), table, (), " ".join(effects), details)]


def _reliance(page: OverviewPage) -> Slide:
    entries = page.overview.segments
    sound = sum(bool(e.figures and e.figures.verdict.predictions == "yes") for e in entries)
    key = "slides.overview.forecasts" if page.overview.forecast else "slides.overview.predictions"
    reported = [each.figures is not None for each in entries]
    if not any(reported):
        return Slide(page.say("slides.overview.no_reports"), verdict_table(page))
    title = page.say(key, count=sound, total=sum(reported))
    return Slide(title, _only(verdict_table(page), reported))


def _only(table: TableBlock, kept: list[bool]) -> TableBlock:
    """Without the segments that would have only dashes. Those are among the ones to look at."""
    columns = [replace(each, cells=list(compress(each.cells, kept))) for each in table.columns]
    return replace(table, columns=columns, marked=())


def _sizes(page: OverviewPage) -> Slide:
    entries = sorted(page.overview.segments, key=lambda each: -each.rows)
    rows = [each.rows for each in entries]
    columns = [page.name_column(entries), counts(page.say("heading.rows"), rows)]
    title = page.say("slides.overview.rows", rows=sum(rows), count=sum(map(bool, rows)))
    table = TableBlock(page.say("slides.overview.sizes"), columns)
    return Slide(title, table, section=ONLY_IF_SHORT)
