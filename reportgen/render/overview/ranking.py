"""The segments in order, and those that need a look."""

from reportgen.core.segments import Concern, SegmentEntry, SegmentFigures
from reportgen.render.blocks import tables
from reportgen.render.blocks.figures import FigureBlock
from reportgen.render.blocks.tables import TableBlock
from reportgen.render.figures.common import bars, single
from reportgen.render.overview.page import OverviewPage
from reportgen.render.painting.drawing import Size
from reportgen.render.wording import numbers

BARS = 14
WARNINGS_LISTED = 5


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


def ranking_figure(page: OverviewPage, size: Size) -> FigureBlock | None:
    ranked, note = page.overview.ranked, ""
    if len(ranked) < 2:
        return None
    if len(ranked) > BARS:
        note = page.say("overview.ranking.ends", shown=BARS // 2, count=len(ranked) - BARS)
        ranked = ranked[: BARS // 2] + ranked[-BARS // 2 :]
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
    sound = [e.figures if e.figures and e.figures.is_sound else None for e in entries]

    def figure(name: str) -> list[float | None]:
        return [getattr(figures, name, None) for figures in sound]

    means = figure("mean")
    ranks = [None if m is None else 1 + sum(o is not None and o > m for o in means) for m in means]
    if page.is_binary:
        measures = [
            tables.like_numbers(page.measure, means, _percent),
            tables.fixed_numbers(say("metric.auc"), figure("auc"), 3),
        ]
    else:
        measures = [
            tables.like_numbers(page.titled(page.measure), means),
            tables.like_numbers(page.titled(say("tile.error")), figure("mae")),
            tables.like_numbers(say("metric.r2"), figure("r2"), numbers.r_squared),
        ]
    columns = [
        tables.texts(page.by, [e.value if page.whole else page.name(e.value) for e in entries]),
        tables.counts(say("overview.heading.rank"), ranks),
        tables.counts(say("heading.rows"), [entry.rows for entry in entries]),
        *measures,
        tables.texts(say("heading.model"), [page.model(f.best) if f else "" for f in sound]),
        tables.texts(say("overview.heading.report"), [_status(page, e) for e in entries]),
    ]
    if page.whole:
        columns.append(tables.texts(say("overview.heading.folder"), [e.dir for e in entries]))
    troubled = [at for at, entry in enumerate(entries) if entry.status != "done"]
    note = say("overview.ranking.binary_note" if page.is_binary else "overview.ranking.note")
    return TableBlock(say("overview.ranking.table"), columns, note, troubled, marks_warn=True)


def _percent(share: float | None) -> str:
    return numbers.UNDEFINED if share is None else numbers.fixed(100 * share, 1) + "%"


def _status(page: OverviewPage, entry: SegmentEntry) -> str:
    text = page.say(f"overview.status.{entry.status}")
    if entry.status == "done" and entry.figures and entry.figures.concerns:
        text = page.say("overview.status.warned", count=len(entry.figures.concerns))
    return page.say("overview.status.new", status=text) if entry.is_new else text


def needing_a_look(page: OverviewPage) -> list[str]:
    """A line for each reason, with the segments that share it; the most serious first."""
    overview, say = page.overview, page.say
    held: dict[str, list[SegmentEntry]] = {}
    warned: dict[str, list[SegmentEntry]] = {}
    for entry in overview.segments:
        for reason in _hold_reasons(page, entry.figures) if entry.status == "held" else []:
            held.setdefault(reason, []).append(entry)
        if entry.status == "done" and entry.figures:
            for title in dict.fromkeys(_title(page, each) for each in entry.figures.concerns):
                warned.setdefault(title, []).append(entry)
    lines = _by_segments(page, "overview.look.held", held)
    others = {
        "failed": overview.with_status("failed"),
        "vanished": overview.with_status("vanished"),
        "too_small": overview.with_status("too_small"),
        "new": [entry for entry in overview.segments if entry.is_new],
    }
    lines += [
        say(f"overview.look.{key}", segments=page.names(entries), rows=overview.min_rows)
        for key, entries in others.items()
        if entries
    ]
    # What sets a few segments apart is more telling than what all share.
    rarest = dict(sorted(warned.items(), key=lambda pair: len(pair[1]))[:WARNINGS_LISTED])
    lines += _by_segments(page, "overview.look.warned", rarest)
    if len(rarest) < len(warned):
        lines.append(say("overview.look.more", count=len(warned) - len(rarest)))
    return lines


def _by_segments(page: OverviewPage, key: str, reasons: dict[str, list[SegmentEntry]]) -> list[str]:
    """Reasons that concern the same segments share a line."""
    alike: dict[tuple[str, ...], list[str]] = {}
    for reason, entries in reasons.items():
        alike.setdefault(tuple(entry.dir for entry in entries), []).append(reason)
    return [
        page.say(key, segments=page.names(reasons[own[0]]), reason=". ".join(own))
        for own in alike.values()
    ]


def _hold_reasons(page: OverviewPage, figures: SegmentFigures | None) -> list[str]:
    assert figures
    reasons = [_title(page, each) for each in figures.concerns if each.is_critical]
    if figures.missed_threshold:
        reasons.append(page.say("overview.look.threshold"))
    return list(dict.fromkeys(reasons))


def _title(page: OverviewPage, concern: Concern) -> str:
    """In this rendering's language, unless the title quotes the finding's evidence."""
    stem = f"finding.{concern.code}"
    key = page.say.first_of(f"{stem}.{concern.variant}.title", f"{stem}.title")
    if "{" in page.say.phrases.get(key, "{").replace("{target", ""):
        return concern.title
    return page.say(key, target=page.target)
