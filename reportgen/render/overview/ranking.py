"""The segments in order of their averages."""

from reportgen.core.segments import SegmentEntry, SegmentFigures
from reportgen.render.blocks import tables
from reportgen.render.blocks.figures import FigureBlock
from reportgen.render.blocks.tables import TableBlock, TableColumn
from reportgen.render.blocks.text import Tile
from reportgen.render.figures.common import bars, single
from reportgen.render.overview.page import OverviewPage
from reportgen.render.painting.drawing import Size
from reportgen.render.wording import numbers

BARS = 14


def headline(page: OverviewPage) -> str:
    ranked = page.overview.ranked
    if not ranked:
        return page.say("overview.verdict.none")
    (first, high), (last, low) = ranked[0], ranked[-1]
    if len(ranked) == 1:
        name, mean = page.name(first.value), page.mean(high.mean)
        return page.say("overview.verdict.one", measure=page.measure, segment=name, mean=mean)
    if page.mean(high.mean) == page.mean(low.mean):
        return page.say("overview.verdict.level", measure=page.measure, mean=page.mean(low.mean))
    text = page.say(
        "overview.verdict.range",
        measure=page.measure,
        first=page.name(first.value),
        high=page.mean(high.mean),
        last=page.name(last.value),
        low=page.mean(low.mean),
    )
    if page.overview.means_may_be_equal:
        return f"{text} {page.say('overview.verdict.chance')}"
    return text


def limits_note(page: OverviewPage) -> str:
    ranked = page.overview.ranked
    names = [page.name(entry.value) for entry, figures in ranked if figures.limits_hide_scores]
    if not names:
        return ""
    return page.say("limits.segments", segments=page.say.listing(names), target=page.target)


def overall_tile(page: OverviewPage) -> Tile:
    ranked = page.overview.ranked
    weight = sum(figures.weight for _, figures in ranked)
    mean = sum(figures.weight * figures.mean for _, figures in ranked) / weight
    detail = page.say("overview.tile.all", rows=sum(entry.rows for entry, _ in ranked))
    return Tile(page.measure, page.mean(mean), f"{detail} {page.weighting_note}".strip())


def ends_of(page: OverviewPage) -> tuple[list[tuple[SegmentEntry, SegmentFigures]], str]:
    """The segments that a chart has room for, and a note where that is not all."""
    ranked = page.overview.ranked
    if len(ranked) <= BARS:
        return ranked, ""
    note = page.say("overview.ranking.ends", shown=BARS // 2, count=len(ranked) - BARS)
    return ranked[: BARS // 2] + ranked[-BARS // 2 :], note


def ranking_figure(page: OverviewPage, size: Size) -> FigureBlock | None:
    ranked, note = ends_of(page)
    if len(ranked) < 2:
        return None
    means = [figures.mean for _, figures in ranked]
    names = [page.name(entry.value) for entry, _ in ranked]
    values = [100 * mean for mean in means] if page.is_binary else means
    axis = f"{page.measure} (%)" if page.is_binary else page.titled(page.measure)
    drawing = bars(page, axis, names, values, list(map(page.mean, means)), size)
    title = page.say("overview.ranking.figure", measure=page.measure, segment=names[0])
    return single(
        page, f"ranking-{size}", drawing, title, f"{page.say('overview.ranking.plain')} {note}"
    )


def ranking_table(page: OverviewPage) -> TableBlock:
    entries, say = page.overview.segments, page.say
    sound = [page.ranked.get(entry.dir) for entry in entries]
    means = [figures.mean if figures else None for figures in sound]
    ranks = [None if m is None else 1 + sum(o is not None and o > m for o in means) for m in means]
    measures, note = _measures(page, sound)
    columns = [
        page.name_column(entries),
        tables.counts(say("overview.heading.rank"), ranks),
        tables.counts(say("heading.rows"), [entry.rows for entry in entries]),
        *measures,
        tables.texts(say("heading.model"), [page.model(f.best) if f else "" for f in sound]),
        tables.texts(say("overview.heading.report"), list(map(page.status, entries))),
    ]
    if page.whole:
        columns.append(tables.texts(say("overview.heading.folder"), [e.dir for e in entries]))
    troubled = [at for at, entry in enumerate(entries) if entry.status != "done"]
    note = " ".join(filter(None, [note, page.weighting_note, limits_note(page)]))
    return TableBlock(say("overview.ranking.table"), columns, note, troubled, marks_warn=True)


def _measures(
    page: OverviewPage, sound: list[SegmentFigures | None]
) -> tuple[list[TableColumn], str]:
    """The columns of figures, and the note that explains them."""
    say = page.say

    def figure(name: str) -> list[float | None]:
        return [getattr(figures, name, None) for figures in sound]

    if page.is_binary:
        auc = tables.like_numbers(say("tile.ranking"), figure("auc"), _percent)
        rates = tables.like_numbers(page.measure, figure("mean"), _percent)
        return [rates, auc], say("overview.ranking.binary_note")
    means = tables.like_numbers(page.titled(page.measure), figure("mean"))
    if quantile := page.overview.quantile:
        loss = tables.like_numbers(page.titled(say("plain_metric.pinball")), figure("pinball"))
        note = say("overview.ranking.quantile_note", aim=page.predicted_at(quantile))
        return [means, loss], note
    errors = tables.like_numbers(page.titled(say("tile.error")), figure("mae"))
    r2 = tables.like_numbers(say("tile.explained"), figure("r2"), _percent)
    return [means, errors, r2], say("overview.ranking.note")


def _percent(share: float | None) -> str:
    return numbers.UNDEFINED if share is None else numbers.fixed(100 * max(share, 0), 1) + "%"
