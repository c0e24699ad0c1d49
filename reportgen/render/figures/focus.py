"""Figures of the focus: the answers, the adjusted means and the added-variable plot."""

import math
from collections.abc import Sequence

from reportgen.core.drivers import Claim
from reportgen.core.focus import Focus, ModelAnswer
from reportgen.render.blocks.figures import FigureBlock, LegendKey
from reportgen.render.figures.common import HALF_HEIGHT, list_height, single
from reportgen.render.page import Page
from reportgen.render.painting.drawing import GREY, PALE, WARM, Axis, Drawing, Layer
from reportgen.render.wording import numbers
from reportgen.render.wording.focus import change, name_among_models

MOST_MODELS, MOST_LEVELS = 8, 20


def points_factor(page: Page, claim: Claim) -> int:
    """A probability is told in points."""
    return 100 if page.is_binary and not claim.percent else 1


def difference_title(page: Page, claim: Claim) -> str:
    text = page.say("focus.heading.difference")
    if claim.percent:
        return f"{text} (%)"
    if page.is_binary:
        return f"{text} ({page.say('unit.points', number='').strip()})"
    return page.titled(text)


def _is_raw(focus: Focus, answer: ModelAnswer) -> bool:
    same = math.isclose(answer.claim.effect, focus.headline.raw.effect, rel_tol=1e-6)
    return same and not answer.allowed_for


def needs_raw_row(focus: Focus, shown: Sequence[ModelAnswer]) -> bool:
    """A model of the focus alone gives the raw difference already."""
    return bool(focus.allowed_for) and not any(_is_raw(focus, each) for each in shown)


def answer_name(page: Page, focus: Focus, answer: ModelAnswer) -> str:
    name = name_among_models(page, focus, answer)
    if focus.allowed_for and _is_raw(focus, answer):
        name = page.say("focus.table.as_raw", model=name)
    if answer.quantile:
        return page.say("focus.table.quantile", model=name, aim=page.share(answer.quantile))
    return name


def intervals(page: Page, rows: Sequence[tuple[float, float, float]], factor: int) -> list[Layer]:
    middles, lows, highs = ([factor * row[at] for row in rows] for at in range(3))
    places = range(len(rows))
    return [
        Layer("spans", lows, places, PALE, more=highs),
        Layer("marks", middles, places, page.accent),
    ]


def _open_note(page: Page, spans: Sequence[tuple[float, float, float]]) -> str:
    is_open = any(math.isnan(low) != math.isnan(high) for _, low, high in spans)
    return " " + page.say("focus.figure.open_note") if is_open else ""


def lead(page: Page, focus: Focus) -> FigureBlock:
    return (means(page, focus) if len(focus.means) > 2 else None) or answers(page, focus)


def second(page: Page, focus: Focus) -> FigureBlock | None:
    """Whichever page one does not have."""
    if len(focus.means) == 2:
        return means(page, focus)
    has_more = len(focus.models) > 1
    return answers(page, focus) if has_more and 2 < len(focus.means) <= MOST_LEVELS else None


def answers(page: Page, focus: Focus) -> FigureBlock:
    say, found = page.say, focus.headline
    ranked = sorted(focus.models, key=lambda each: each.model != focus.model)[:MOST_MODELS]
    shown = [each for each in focus.models if each in ranked]
    rows = [(answer_name(page, focus, each), each.claim) for each in shown]
    marked = shown.index(ranked[0])
    if needs_raw_row(focus, shown):
        adjusted = [(say("focus.tile.adjusted"), found.adjusted)]
        rows = [(say("focus.tile.raw"), found.raw), *(rows if len(rows) > 1 else adjusted)]
        marked += 1
    spans = [(claim.effect, claim.low, claim.high) for _, claim in rows]
    factor, keys = points_factor(page, found.adjusted), []
    layers = intervals(page, spans, factor)
    if len(shown) > 1:
        others = [at for at in range(len(rows)) if at != marked]
        layers[1:] = [
            Layer("marks", [factor * spans[at][0] for at in others], others, GREY),
            Layer("marks", [factor * spans[marked][0]], [marked], page.accent, "diamond"),
        ]
        keys = [LegendKey(say("focus.figure.the_answer"), page.accent, "diamond")]
    layers.append(Layer("upright", x=[0], colour=GREY))
    axes = Axis(difference_title(page, found.adjusted)), Axis(categories=[n for n, _ in rows])
    title = say("focus.figure.answers", target=page.predicted, change=change(page, focus))
    note = say("focus.figure.answers_note", level=numbers.percent(page.result.accuracy.confidence))
    note += _open_note(page, spans)
    drawing = Drawing("half", list_height(len(rows)), *axes, layers)
    return single(page, "focus-answers", drawing, title, note, keys)


def means(page: Page, focus: Focus) -> FigureBlock | None:
    if not 0 < len(focus.means) <= MOST_LEVELS:
        return None
    say, found = page.say, focus.means
    spans = [(each.adjusted, each.ci_low, each.ci_high) for each in found]
    layers = intervals(page, spans, 1)
    keys = []
    if focus.allowed_for:
        kind = "quantile" if focus.quantile else "mean"
        keys = [
            LegendKey(say(f"focus.heading.adjusted_{kind}"), page.accent, "circle"),
            LegendKey(say(f"focus.heading.raw_{kind}"), WARM, "ring"),
        ]
        layers.append(Layer("marks", [each.raw for each in found], range(len(found)), WARM, "ring"))
    names = Axis(categories=[page.level(each.level, focus.column) for each in found])
    drawing = Drawing(
        "half", list_height(len(found)), Axis(page.titled(page.predicted)), names, layers
    )
    title = say("focus.figure.means", target=page.predicted, column=page.label(focus.column))
    note = say("focus.figure.means_note", level=numbers.percent(page.result.accuracy.confidence))
    note = note if focus.means_have_intervals else say("focus.table.means_note")
    return single(page, "focus-means", drawing, title, note + _open_note(page, spans), keys)


def added_variable(page: Page) -> FigureBlock | None:
    found, say = page.charts.added_variable, page.say
    if found is None:
        return None
    term = page.term(found.term)
    target = f"{found.scale}({page.target})" if found.scale else page.target
    ends = [min(found.x), max(found.x)]
    layers = [
        Layer("dots", found.x, found.y, page.accent),
        Layer("line", ends, [found.slope * each for each in ends], WARM),
    ]
    x, y = (Axis(say("focus.figure.left_over", name=name)) for name in (term, target))
    note = say("focus.figure.added_note", slope=numbers.significant(found.slope))
    if found.is_weighted:
        note += " " + say("focus.figure.added_weighted")
    title = say("focus.figure.added", term=term, target=target)
    return single(page, "focus-added", Drawing("half", HALF_HEIGHT, x, y, layers), title, note)
