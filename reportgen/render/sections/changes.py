"""What changed since the previous run."""

from dataclasses import dataclass

from reportgen.core.conclusions import Topic
from reportgen.core.findings import Changes
from reportgen.core.terms import Term
from reportgen.render.blocks.figures import FigureBlock, gallery
from reportgen.render.blocks.tables import (
    TableBlock,
    texts,
    unlike_numbers,
)
from reportgen.render.blocks.text import (
    Paragraph,
    bullets,
)
from reportgen.render.blocks.view import Composition, View
from reportgen.render.figures import errors
from reportgen.render.page import Page
from reportgen.render.wording.findings import advise, for_readers
from reportgen.render.wording.focus import answer_changed
from reportgen.render.wording.phrases import Wording
from reportgen.render.wording.subject import change_sentence

ROWS = 10
COLUMNS_WITH_LEVELS = 3


@dataclass(frozen=True)
class ChangesView(View):
    since: str
    sentences: list[str]
    history: FigureBlock | None
    shifts: TableBlock | None
    moved: TableBlock | None

    def compose(self, say: Wording) -> Composition:
        yield Paragraph(say("changes.since", date=self.since))
        yield bullets(self.sentences)
        yield gallery(self.history)
        yield self.shifts
        yield self.moved


def changes(page: Page) -> ChangesView | None:
    found = page.result.changes
    if found is None:
        return None
    return ChangesView(
        since=f"{found.previous_created:%Y-%m-%d %H:%M}",
        sentences=_sentences(page, found, page.conclusions.news + page.conclusions.routine),
        history=errors.history(page),
        shifts=_shifts(page, found),
        moved=_moved(page, found),
    )


def headlines(page: Page) -> list[str]:
    """For page one: in plain words, and without what its headline tells."""
    found, concluded = page.result.changes, page.conclusions
    if found is None:
        return []
    lines = [] if concluded.lead == "change" else _about(page, found, "subject")
    heard = {each.code for each in (*concluded.critical, *concluded.cautions)}
    told = {"subject", "live"} if "degraded" in heard else {"subject"}
    topics = [each for each in concluded.news if each not in told]
    lines += [line for topic in topics for line in _plainly_about(page, found, topic)]
    if not concluded.news:
        lines.insert(0, f"{page.say('changes.nothing')} {_rows(page, found)}")
    return lines


def _plainly_about(page: Page, found: Changes, topic: Topic) -> list[str]:
    say = page.say
    match topic:
        case "live" if found.live:
            return [say("changes.plain.live", rows=found.live.rows)]
        case "accuracy":
            return [say(f"changes.plain.{found.accuracy}")]
        case "winner":
            return [say("changes.plain.winner")]
        case "moved":
            terms = {term.name: term for term in page.result.terms}
            parts = (
                terms.get(each.term) or Term(name=each.term, kind="number") for each in found.moved
            )
            names = [name for term in parts for name in _columns_of(term)]
            known = [name for name in dict.fromkeys(names) if name in page.columns]
            return [
                say("changes.moved", terms=page.labels(known))
                if known
                else say("changes.plain.moved")
            ]
        case "findings":
            heard = [*page.conclusions.critical, *page.conclusions.cautions]
            new = [each for each in page.conclusions.new_findings if each in heard]
            lines = [say("changes.finding", title=for_readers(page, each).title) for each in new]
            return lines or [say("changes.plain.findings")]
    return _about(page, found, topic)


def _columns_of(term: Term) -> list[str]:
    own = [part.column or part.name for part in term.factors or [term]]
    return [column for column, _ in term.powers] or own


def _sentences(page: Page, found: Changes, topics: list[Topic]) -> list[str]:
    return [sentence for topic in topics for sentence in _about(page, found, topic)]


def _about(page: Page, found: Changes, topic: Topic) -> list[str]:
    say, key = page.say, f"changes.{topic}"
    match topic:
        case "rows":
            return [_rows(page, found)]
        case "focus":
            return [answer_changed(page, found)]
        case "subject":
            return [change_sentence(page, found.subject)] if found.subject else []
        case "live":
            return [_live(page, found)]
        case "accuracy":
            return [_accuracy(page, found)]
        case "drift":
            return [say(key, columns=page.labels([each.column for each in found.shifts]))]
        case "moved":
            return [say(key, terms=say.listing(page.term(each.term) for each in found.moved))]
        case "findings":
            titles = [advise(page, each).title for each in page.conclusions.new_findings]
            return [say("changes.finding", title=title) for title in titles]
        case "winner":
            now, before = page.model(page.result.best), page.model(found.best_before)
            return [say(key, now=now, before=before)]
        case "shrunk":
            return [say(key, now=page.result.data.rows_used, before=found.rows_before)]
        case "columns_added" | "columns_removed":
            return [say(key, columns=page.labels(getattr(found, topic)))]
        case "levels_added" | "levels_removed":
            by_column = list(getattr(found, topic).items())[:COLUMNS_WITH_LEVELS]
            return [
                say(key, column=page.label(column), levels=say.listing(levels))
                for column, levels in by_column
            ]
        case "incomparable":
            return [say("steps.changed" if found.steps_changed else key)]


def _rows(page: Page, found: Changes) -> str:
    if found.unchanged_input:
        return page.say("changes.unchanged")
    now = page.result.data.rows_used
    if found.rows_added is None:
        return page.say("changes.rows", now=now, before=found.rows_before)
    key = "changes.rows_replaced" if found.rows_removed else "changes.rows_added"
    return page.say(key, now=now, added=found.rows_added, removed=found.rows_removed)


def _accuracy(page: Page, found: Changes) -> str:
    before, now = (page.amount(run.rmse) for run in found.history[-2:])
    return page.say(f"changes.accuracy.{found.accuracy}", now=now, before=before)


def _live(page: Page, found: Changes) -> str:
    assert found.live is not None
    return page.say(
        "changes.live_worse" if found.live.worse else "changes.live",
        rows=found.live.rows,
        error=page.amount(found.live.rmse),
        expected=page.amount(found.live.expected_rmse),
    )


def _shifts(page: Page, found: Changes) -> TableBlock | None:
    if not found.shifts:
        return None
    shifts, left_out = page.top(found.shifts, ROWS)
    say = page.say
    names = [
        page.column_title(s.column) + (f" = {page.level(s.level, s.column)}" if s.level else "")
        for s in shifts
    ]
    columns = [
        texts(say("heading.column"), names),
        unlike_numbers(say("heading.before"), [shift.before for shift in shifts]),
        unlike_numbers(say("heading.new_rows"), [shift.after for shift in shifts]),
        unlike_numbers(say("heading.shift"), [shift.size for shift in shifts], 2),
    ]
    return TableBlock(say("table.shifts.title"), columns, f"{say('table.shifts.note')} {left_out}")


def _moved(page: Page, found: Changes) -> TableBlock | None:
    moved, left_out = page.top(found.moved, ROWS)
    columns = [
        texts(page.say("heading.term"), [page.term(each.term) for each in moved]),
        unlike_numbers(page.say("heading.before"), [each.before for each in moved]),
        unlike_numbers(page.say("heading.now"), [each.after for each in moved]),
    ]
    return TableBlock(page.say("table.moved.title"), columns, left_out) if moved else None
