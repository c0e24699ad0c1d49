"""The slides that answer a focus. Its figures' own titles name a subject, so these have others."""

from collections.abc import Iterator

from reportgen.core.focus import Focus, LevelMean
from reportgen.render.documents.deck.slides import (
    ONLY_IF_SHORT,
    Slide,
    capitalised,
    points,
)
from reportgen.render.figures import focus as focus_figures
from reportgen.render.page import Page
from reportgen.render.wording import numbers, subject
from reportgen.render.wording.focus import signed


def focus_slides(page: Page, focus: Focus) -> Iterator[Slide]:
    raw, adjusted = focus.headline.raw, focus.headline.adjusted
    kind = "adjusted" if focus.allowed_for else "plain"
    kind = "least" if kind == "plain" and adjusted.is_a_least else kind
    title = page.say(
        f"slides.focus.{kind}" if focus.is_clear else "slides.focus.uncertain",
        raw=signed(page, raw, raw.effect),
        adjusted=signed(page, adjusted, adjusted.effect),
        low=signed(page, adjusted, adjusted.low),
        high=signed(page, adjusted, adjusted.high),
    )
    is_one_bar = len(focus.models) == 1 and not focus.allowed_for and focus.means
    section = ONLY_IF_SHORT if is_one_bar else "focus"
    yield Slide(title, focus_figures.answers(page, focus), section=section)
    if figure := focus_figures.means(page, focus):
        lowest, *_, highest = sorted(focus.means, key=lambda each: each.adjusted)
        digits = min(numbers.digits_to_tell_apart(lowest.adjusted, highest.adjusted), 5)

        def told(mean: LevelMean) -> str:
            value = subject.level(page, mean.adjusted, digits)
            level = page.level(mean.level, focus.column)
            return page.say("slides.focus.level", value=value, level=level)

        key, target = f"slides.focus.means_{kind}", page.subject
        title = page.say(key, target=target, low=told(lowest), high=told(highest))
        doubt = "" if focus.is_clear else page.say("overview.verdict.chance")
        yield Slide(capitalised(title), figure, points(doubt), section="focus")
