"""Each segment's answer to the focus."""

from reportgen.core.drivers import Claim
from reportgen.core.focus import FocusHeadline
from reportgen.core.segments import SegmentEntry
from reportgen.render.blocks.tables import TableBlock, texts
from reportgen.render.overview.page import OverviewPage
from reportgen.render.wording.focus import change_in, signed

ON_PAGE_ONE = 12


def _answers(page: OverviewPage) -> list[tuple[SegmentEntry, FocusHeadline]]:
    """The clearest first."""
    found = [(entry, figures.focus) for entry, figures in page.overview.ranked if figures.focus]
    return sorted(found, key=lambda pair: (pair[1].finding != "clear", pair[1].p_value))


def headline(page: OverviewPage) -> str | None:
    if not (answers := _answers(page)):
        return None
    clear = [entry for entry, answer in answers if answer.finding == "clear"]
    key = "none" if not clear else "all" if len(clear) == len(answers) else "some"
    if len(answers) == 1:
        key = f"one_{key}"
    claim = page.say(
        f"overview.answers.{key}",
        column=page.label(str(page.overview.focus)),
        target=page.target,
        count=len(answers),
        segments=page.names(clear or [entry for entry, _ in answers]),
    )
    lines = [claim]
    if _disagree([answer.adjusted for _, answer in answers if answer.finding == "clear"]):
        lines.append(page.say("overview.answers.opposite"))
    answered = {entry.dir for entry, _ in answers}
    if lacking := [each for each in page.overview.segments if each.dir not in answered]:
        lines.append(page.say("overview.answers.without", segments=page.names(lacking)))
    return " ".join(lines)


def _disagree(claims: list[Claim]) -> bool:
    """Whether the same comparison comes out with both signs."""
    rises = {(each.level, each.reference, each.effect > 0) for each in claims}
    return any(
        (level, reference, not is_up) in rises or (level and (reference, level, is_up) in rises)
        for level, reference, is_up in rises
    )


def answers_table(page: OverviewPage, most: int | None = None) -> TableBlock | None:
    """With `most`, as page one shows it; without, only where that left some out."""
    answers, say, column = _answers(page), page.say, str(page.overview.focus)
    if not answers or (most is None and (page.whole or len(answers) <= ON_PAGE_ONE)):
        return None
    shown, left_out = page.top(answers, most or len(answers))
    claims = [answer.adjusted for _, answer in shown]
    columns = [
        page.name_column([entry for entry, _ in shown]),
        texts(say("overview.answers.change"), [change_in(page, column, each) for each in claims]),
        texts(say("overview.answers.effect"), [signed(page, c, c.effect) for c in claims]),
        texts(say("heading.from"), [signed(page, c, c.low, unit=False) for c in claims]),
        texts(say("heading.to"), [signed(page, c, c.high, unit=False) for c in claims]),
        texts(say("heading.outcome"), [say(f"overview.answers.{a.finding}") for _, a in shown]),
    ]
    title = say("overview.answers.title", column=page.label(column), target=page.predicted)
    return TableBlock(title, columns, f"{say('overview.answers.note')} {left_out}".strip())
