"""The segments that need a look, and what can be relied on in each."""

from reportgen.core.headline import Aspect
from reportgen.core.segments import Concern, SegmentEntry, SegmentFigures
from reportgen.render.blocks import tables
from reportgen.render.blocks.tables import TableBlock, TableColumn
from reportgen.render.overview.page import OverviewPage
from reportgen.render.wording import periods

WARNINGS_LISTED = 5
ASPECTS: tuple[Aspect, ...] = ("predictions", "ranges", "effects")
Reasons = dict[str, list[SegmentEntry]]


def verdict_table(page: OverviewPage) -> TableBlock:
    entries, say = page.overview.segments, page.say
    columns = [page.name_column(entries), *(_verdicts(page, each) for each in _aspects(page))]
    if page.overview.forecast:  # its ranking has no room for these
        columns.append(
            tables.texts(say("overview.heading.report"), list(map(page.status, entries)))
        )
        if page.whole:
            columns.append(tables.texts(say("overview.heading.folder"), [e.dir for e in entries]))
    note = say("overview.trust.forecast_note" if page.overview.forecast else "overview.trust.note")
    return TableBlock(say("overview.trust.table"), columns, note)


def _aspects(page: OverviewPage) -> tuple[Aspect, ...]:
    """A forecast states no effects."""
    return ASPECTS[:2] if page.overview.forecast else ASPECTS


def _verdicts(page: OverviewPage, aspect: Aspect) -> TableColumn:
    answers = [e.figures and getattr(e.figures.verdict, aspect) for e in page.overview.segments]
    words = [page.say(f"trust.{answer}") if answer else "" for answer in answers]
    return tables.texts(page.say(f"overview.trust.{_subject(page, aspect)}"), words)


def _subject(page: OverviewPage, aspect: Aspect) -> str:
    return "forecast" if aspect == "predictions" and page.overview.forecast else aspect


def needing_a_look(page: OverviewPage) -> list[str]:
    """A line for each reason, with the segments that share it; the most serious first."""
    overview, say = page.overview, page.say
    held: Reasons = {}
    for entry in overview.with_status("held"):
        for reason in _hold_reasons(page, entry.figures):
            held.setdefault(reason, []).append(entry)
    lines = _by_segments(page, "overview.look.held", held)
    lines += _of_one_kind(page, "failed", overview.with_status("failed"))
    lines += _of_one_kind(page, "vanished", overview.with_status("vanished"))
    lagging: Reasons = {}
    for entry, own in overview.out_of_step:
        lagging.setdefault(periods.span(page, own.coming.periods, own.coming), []).append(entry)
    lines += [
        say("overview.look.other_periods", segments=page.names(entries), span=span)
        for span, entries in lagging.items()
    ]
    lines += _by_verdict(page)
    lines += _of_one_kind(page, "too_small", overview.with_status("too_small"))
    return lines + _of_one_kind(page, "new", [each for each in overview.segments if each.is_new])


def _of_one_kind(page: OverviewPage, kind: str, entries: list[SegmentEntry]) -> list[str]:
    values = {"segments": page.names(entries), "rows": page.overview.min_rows}
    return [page.say(f"overview.look.{kind}", **values)] if entries else []


def _by_verdict(page: OverviewPage) -> list[str]:
    """Each `no` with its reason, and then the warnings behind any `with_care`."""
    ruled_out: dict[Aspect, Reasons] = {aspect: {} for aspect in _aspects(page)}
    warned: Reasons = {}
    for entry in page.overview.with_status("done"):
        assert entry.figures
        verdict = entry.figures.verdict
        titles: dict[str, str] = {
            each.code: _title(page, each) for each in entry.figures.concerns if each.bears
        }
        told = set()
        for aspect, reasons in ruled_out.items():
            if getattr(verdict, aspect) == "no":
                told.add(code := verdict.reasons[aspect])
                reason = titles.get(code) or page.say("overview.look.none_stands")
                reasons.setdefault(reason, []).append(entry)
        for code in [code for code in titles if code not in told]:
            warned.setdefault(titles[code], []).append(entry)
        if (doubt := verdict.reasons["predictions"]) in ("no_better", "unconfirmed"):
            warned.setdefault(page.say(f"overview.look.{doubt}"), []).append(entry)
        if verdict.reasons["ranges"] == "untested":
            warned.setdefault(page.say("overview.look.untested"), []).append(entry)
    lines = [
        line
        for aspect, reasons in ruled_out.items()
        for line in _by_segments(page, f"overview.look.no_{_subject(page, aspect)}", reasons)
    ]
    # What sets a few segments apart is more telling than what all share.
    rarest = dict(sorted(warned.items(), key=lambda pair: len(pair[1]))[:WARNINGS_LISTED])
    lines += _by_segments(page, "overview.look.warned", rarest)
    if len(rarest) < len(warned):
        lines.append(page.say("overview.look.more", count=len(warned) - len(rarest)))
    return lines


def _by_segments(page: OverviewPage, key: str, reasons: Reasons) -> list[str]:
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
    key = page.say.first_of(f"plain.{key}", key)
    if "{" in page.say.phrases.get(key, "{").replace("{target", ""):
        return concern.title
    return page.say(key, target=page.target)
