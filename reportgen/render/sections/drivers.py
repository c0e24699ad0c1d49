"""What drives the target."""

from dataclasses import dataclass
from typing import get_args

from reportgen.core.drivers import Doubt
from reportgen.render.blocks.figures import FigureBlock, gallery
from reportgen.render.blocks.text import (
    Assessment,
    Paragraph,
    bullets,
)
from reportgen.render.blocks.view import Composition, View
from reportgen.render.figures import drivers as figures
from reportgen.render.figures.over_time import shift_of
from reportgen.render.page import Page
from reportgen.render.wording import numbers
from reportgen.render.wording.censoring import censoring_notes
from reportgen.render.wording.claims import effect_sentence
from reportgen.render.wording.phrases import Wording

LISTED_COLUMNS = 8


@dataclass(frozen=True)
class DriversView(View):
    unreliable: bool
    sentences: list[str]
    doubts: list[str]
    note: str
    figures: list[FigureBlock | None]

    def compose(self, say: Wording) -> Composition:
        if self.sentences:
            if self.unreliable:
                yield Assessment(say("drivers.unreliable"), "critical")
            yield bullets(self.sentences)
        else:
            was_tested = self.note or self.doubts
            yield Paragraph(say("drivers.none" if was_tested else "drivers.not_estimated"))
        if self.doubts:
            yield Paragraph(" ".join(self.doubts))
        if self.sentences:
            yield Paragraph(f"{say('drivers.caveat')} {self.note}", "note")
        yield gallery(*self.figures)


def drivers(page: Page) -> DriversView:
    surface = figures.surface(page)
    has_one_input = page.charts.fitted is not None
    return DriversView(
        unreliable=page.conclusions.tone == "critical",
        sentences=[effect_sentence(page, driver) for driver in page.conclusions.stated_drivers],
        doubts=_doubts(page),
        note=" ".join(filter(None, [_source(page), _averages(page)])),
        figures=[
            None if has_one_input else figures.importance(page, "half" if surface else "full"),
            figures.fitted_curves(page),
            surface,
            figures.degrees(page),
            None if has_one_input else figures.effects(page),
        ],
    )


def _doubts(page: Page) -> list[str]:
    lines = []
    for doubt in get_args(Doubt):
        if names := [d.column for d in page.conclusions.doubted_drivers if d.doubt == doubt]:
            columns = page.labels(names, LISTED_COLUMNS)
            lines.append(page.say(f"drivers.doubt_{doubt}", columns=columns, target=page.target))
    return lines


def _averages(page: Page) -> str:
    names = [each.column for each in page.conclusions.stated_drivers if each.shape == "extremes"]
    if not names:
        return ""
    return page.say("drivers.plain_averages", columns=page.labels(names, LISTED_COLUMNS))


def _source(page: Page) -> str:
    """Which regression the sentences come from."""
    model, say = page.result.effects_model, page.say
    if model is None:
        return ""
    if model.name is not None:
        parts = [say("drivers.from_table", model=page.model(model.name))]
    else:
        scale = f"{model.transform}({page.target})" if model.transform else page.target
        parts = [say("drivers.from_regression", target=scale)]
    parts += censoring_notes(page, model.censoring)
    if model.curves:
        parts.append(say("drivers.with_curves", columns=page.labels(model.curves, LISTED_COLUMNS)))
    if model.pairs:
        pairs = say.listing(" × ".join(map(page.label, pair)) for pair in model.pairs)
        parts.append(say("drivers.with_pairs", pairs=pairs))
    if (focus := page.result.focus) and focus.is_clear and focus.model != model.name:
        parts.append(say("focus.source", column=page.label(focus.column)))
    if shift_of(page) and not model.has_step:
        parts.append(say("drivers.shift_source"))
    if model.is_selected:
        parts.append(say("drivers.selected"))
    level, errors = page.result.accuracy.confidence, say(f"robust.{model.covariance}")
    return " ".join([*parts, say("drivers.intervals", level=numbers.percent(level), errors=errors)])
