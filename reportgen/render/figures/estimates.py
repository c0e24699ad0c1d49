"""The coefficient plot: estimates with their intervals."""

import math
from collections.abc import Sequence

from reportgen.core.inference import Inference, TermEstimate
from reportgen.core.terms import INTERCEPT
from reportgen.render.blocks.figures import FigureBlock, LegendKey
from reportgen.render.figures.common import single
from reportgen.render.figures.models import MARKS_SPREAD, TERM_AXIS_HEIGHT, TERM_ROW_HEIGHT
from reportgen.render.page import Page
from reportgen.render.painting.drawing import GREY, MARKERS, PALE, Axis, Drawing, Layer
from reportgen.render.sections.families import left_side
from reportgen.render.wording import numbers

MOST_TERMS, MOST_MODELS = 12, 4
HEIGHT_PER_MODEL = 0.09  # inches


def estimates(page: Page, lead: Inference, tables: Sequence[Inference]) -> FigureBlock | None:
    """Of the tables on the scale of `lead`, since only those share an axis."""
    alike = [
        t for t in tables if (t.link, t.target_transform) == (lead.link, lead.target_transform)
    ]
    kept = sorted(alike, key=lambda each: each is not lead)[:MOST_MODELS]
    alike = [each for each in alike if each in kept]
    own = [term for term in lead.terms if term.name != INTERCEPT and not term.open_side]
    clearest = sorted(own, key=lambda term: term.robust_p_value)[:MOST_TERMS]
    names = [term.name for term in own if term in clearest]
    if len(names) < 2:
        return None
    shown = [
        [term for term in table.terms if term.name in names and not term.open_side]
        for table in alike
    ]
    is_standardised = all(math.isfinite(t.standardised) and t.estimate for e in shown for t in e)

    def unit(term: TermEstimate) -> float:
        if is_standardised:
            return term.standardised / term.estimate
        return page.columns[term.name].std if term.name in page.columns else 1.0

    keys, layers = [], [Layer("upright", x=[0], colour=GREY)]
    for at, (table, terms) in enumerate(zip(alike, shown, strict=True)):
        key = LegendKey(page.model(table.model), page.colours[at], MARKERS[at])
        shift = MARKS_SPREAD * ((at + 0.5) / len(alike) - 0.5)
        places = [names.index(term.name) + shift for term in terms]
        middles, lows, highs = (
            [getattr(term, field) * unit(term) for term in terms]
            for field in ("estimate", "robust_ci_low", "robust_ci_high")
        )
        layers.append(Layer("spans", lows, places, PALE, more=highs))
        layers.append(Layer("marks", middles, places, key.colour, key.style))
        keys.append(key)
    say, target = page.say, left_side(page, lead)
    label = say("axis.standardised" if is_standardised else "figure.estimates.axis", target=target)
    height = TERM_AXIS_HEIGHT + max(TERM_ROW_HEIGHT, HEIGHT_PER_MODEL * len(alike)) * len(names)
    drawing = Drawing(
        "full", height, Axis(label), Axis(categories=[*map(page.term, names)]), layers
    )
    note = say(f"figure.estimates.{'standardised' if is_standardised else 'scaled'}", target=target)
    if len(own) > len(names):
        note += " " + say("list.left_out", shown=len(names), count=len(own) - len(names))
    title = say("figure.estimates.title", level=numbers.percent(lead.confidence))
    return single(page, "estimates", drawing, title, note, keys)
