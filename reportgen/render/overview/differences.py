"""Where the segments' effects differ, in words, figures and tables."""

import math
import sys
from statistics import median

from reportgen.core.segments import EffectComparison, SegmentEffect
from reportgen.render.blocks import tables
from reportgen.render.blocks.figures import FigureBlock, LegendKey
from reportgen.render.blocks.tables import TableBlock
from reportgen.render.blocks.text import Paragraph
from reportgen.render.blocks.view import Block
from reportgen.render.figures.common import AXIS_HEIGHT, ROW_HEIGHT, single
from reportgen.render.overview.page import OverviewPage
from reportgen.render.painting.drawing import GREY, PALE, WARM, Axis, Drawing, Layer
from reportgen.render.wording import numbers

SENTENCES, FIGURES, SEGMENTS_DRAWN, TERMS_LISTED = 4, 4, 18, 25
FEW_SEGMENTS = 3  # among so few, the median is no better a yardstick than a named one
LARGE_FACTOR = 3  # from here on, a factor reads better than a percentage


def sentences(page: OverviewPage) -> list[str]:
    comparisons = page.overview.comparisons
    differing = [each for each in comparisons if each.differs]
    if not differing:
        key = "overview.effects.none" if comparisons else "overview.effects.untested"
        return [page.say(key, count=len(comparisons))]
    lines = [_sentence(page, each) for each in differing[:SENTENCES]]
    if len(differing) > SENTENCES:
        names = page.say.listing(_name(page, each) for each in differing[SENTENCES:])
        lines.append(page.say("overview.effects.more", terms=names))
    if alike := [_name(page, each) for each in comparisons if not each.differs]:
        lines.append(page.say("overview.effects.alike", terms=page.say.listing(alike)))
    return lines


def _name(page: OverviewPage, comparison: EffectComparison) -> str:
    term = comparison.term
    if comparison.versus is None or term.column is None:
        return page.term(term.name)
    level, versus = (page.level(each, term.column) for each in (term.part, comparison.versus))
    return page.say("overview.contrast", column=page.label(term.column), level=level, versus=versus)


def _ends(page: OverviewPage, effects: list[SegmentEffect]) -> list[tuple[str, float]]:
    """The surest on each side, since the extreme estimates are often only the noisiest."""
    high = max(effects, key=lambda each: each.low)
    low = min((each for each in effects if each is not high), key=lambda each: each.high)
    ends = sorted((high, low), key=lambda each: (not each.stands_out, -each.estimate))
    named = [(page.name(each.segment), each.estimate) for each in ends]
    if len(effects) > FEW_SEGMENTS and ends[0].stands_out and not ends[1].stands_out:
        named[1] = (page.say("overview.effects.typical"), median(e.estimate for e in effects))
    return named


def _sentence(page: OverviewPage, comparison: EffectComparison) -> str:
    (first, one), (last, other) = _ends(page, comparison.effects)
    return page.say(
        "overview.effects.differs",
        term=_name(page, comparison),
        change=_change(page, comparison),
        outcome=_outcome(page),
        first=first,
        one=_amount(page, comparison.step * one),
        last=last,
        other=_amount(page, comparison.step * other),
    )


def _change(page: OverviewPage, comparison: EffectComparison) -> str:
    term = comparison.term
    if term.kind == "number" and term.column and term.column in page.columns:
        amount = page.with_unit(numbers.trimmed(comparison.step), term.column, difference=True)
        return page.say("overview.change.number", column=page.label(term.column), step=amount)
    kind = term.kind if term.kind in ("level", "time") else "other"
    return page.say(f"overview.change.{kind}")


def _scale(page: OverviewPage) -> str:
    model = page.overview.compared_model
    assert model
    return model.link or model.target_transform or "plain"


def _outcome(page: OverviewPage) -> str:
    """What a sentence's amounts are of."""
    scale = _scale(page)
    if scale == "logit":
        event = page.outcomes["event"] if page.is_binary else page.target
        return page.say("overview.scale.odds", event=event)
    return page.predicted if scale in ("plain", "log") else f"{scale}({page.target})"


def _amount(page: OverviewPage, effect: float) -> str:
    scale = _scale(page)
    if scale in ("log", "logit"):
        factor = math.exp(min(effect, math.log(sys.float_info.max) / 2))
        if factor >= LARGE_FACTOR:
            return page.say("overview.scale.times", factor=numbers.rounded(factor, 2))
        text = numbers.rounded(100 * (factor - 1), 2) + "%"
    else:
        text = page.amount(effect) if scale == "plain" else numbers.rounded(effect)
    return f"+{text}" if effect > 0 else text


def _axis(page: OverviewPage, comparison: EffectComparison) -> str:
    scale = _scale(page)
    of = page.titled(page.predicted) if scale == "plain" else f"{scale}({page.predicted})"
    change = _change(page, comparison)
    return page.say("overview.effects.axis", outcome=of, change=change)


def _figure(page: OverviewPage, at: int, comparison: EffectComparison) -> FigureBlock:
    effects, step = comparison.effects, comparison.step
    middle = median(each.estimate for each in effects)
    furthest = sorted(effects, key=lambda each: -abs(each.estimate - middle) / each.std_error)
    kept = {each.segment for each in furthest[:SEGMENTS_DRAWN]}
    shown = [each for each in effects if each.segment in kept]
    lows, highs = ([step * getattr(each, end) for each in shown] for end in ("low", "high"))
    layers = [
        Layer("upright", x=[step * middle], colour=GREY, style="dashed"),
        Layer("spans", lows, range(len(shown)), PALE, more=highs),
    ]
    keys = []
    looks = {
        True: LegendKey(page.say("overview.effects.apart"), WARM, "diamond"),
        False: LegendKey(page.say("overview.effects.estimate"), page.accent, "circle"),
    }
    for stands_out, key in looks.items():
        if rows := [row for row, each in enumerate(shown) if each.stands_out == stands_out]:
            x = [step * shown[row].estimate for row in rows]
            layers.append(Layer("marks", x, rows, key.colour, key.style))
            keys.append(key)
    keys.append(LegendKey(page.say("overview.effects.median"), GREY, "dashed"))
    names = Axis(categories=[page.name(each.segment) for each in shown])
    height = AXIS_HEIGHT + ROW_HEIGHT * len(shown)
    drawing = Drawing("full", height, Axis(_axis(page, comparison)), names, layers)
    note = page.say("overview.effects.note", level=_level(page))
    if len(shown) < len(effects):
        note += " " + page.say("overview.effects.furthest", shown=len(shown), count=len(effects))
    title = page.say("overview.effects.figure", term=_name(page, comparison))
    return single(page, f"difference-{at}", drawing, title, note, keys)


def _level(page: OverviewPage) -> str:
    assert page.overview.compared_model
    return numbers.percent(page.overview.compared_model.confidence)


def _tests(page: OverviewPage) -> TableBlock:
    shown, left_out = page.top(page.overview.comparisons, TERMS_LISTED)
    say, estimates = page.say, [[e.estimate for e in each.effects] for each in shown]
    p_values = [each.adjusted_p_value for each in shown]
    verdicts = [say(f"overview.effects.{'yes' if each.differs else 'no'}") for each in shown]
    columns = [
        tables.texts(say("heading.term"), [_name(page, each) for each in shown]),
        tables.counts(say("overview.heading.segments"), list(map(len, estimates))),
        tables.unlike_numbers(say("heading.min"), list(map(min, estimates))),
        tables.unlike_numbers(say("heading.median"), list(map(median, estimates))),
        tables.unlike_numbers(say("heading.max"), list(map(max, estimates))),
        tables.like_numbers(say("overview.heading.p"), p_values, numbers.p_value),
        tables.texts(say("overview.heading.differs"), verdicts),
    ]
    marked = [at for at, each in enumerate(shown) if each.differs]
    note = f"{say('overview.effects.table_note')} {left_out}"
    return TableBlock(say("overview.effects.table"), columns, note, marked)


def _every_estimate(page: OverviewPage) -> TableBlock:
    rows = [(each, effect) for each in page.overview.comparisons for effect in each.effects]
    headings = {"estimate": "estimate", "std_error": "std_error", "from": "low", "to": "high"}
    columns = [
        tables.texts(page.say("heading.term"), [_name(page, each) for each, _ in rows]),
        tables.texts(page.by, [effect.segment for _, effect in rows]),
    ]
    for heading, name in headings.items():
        values = [getattr(effect, name) for _, effect in rows]
        columns.append(tables.unlike_numbers(page.say(f"heading.{heading}"), values))
    return TableBlock(page.say("overview.effects.each"), columns)


def differences(page: OverviewPage) -> list[Block | None]:
    overview, model = page.overview, page.overview.compared_model
    if model is None:
        return []
    if page.whole:
        return [_tests(page), _every_estimate(page)]
    differing = [each for each in overview.comparisons if each.differs][:FIGURES]
    method = page.say("overview.effects.method", model=page.model(model.name), count=model.segments)
    return [
        Paragraph(method),
        *(_figure(page, at, each) for at, each in enumerate(differing)),
        _tests(page),
    ]
