"""What drives the target."""

import math
from dataclasses import dataclass

from reportgen.core.result import Driver
from reportgen.render.blocks.figures import FigureBlock, gallery
from reportgen.render.blocks.text import (
    Assessment,
    Paragraph,
    bullets,
)
from reportgen.render.blocks.view import Composition, View
from reportgen.render.figures import drivers as figures
from reportgen.render.page import Page
from reportgen.render.wording import numbers
from reportgen.render.wording.phrases import Wording


@dataclass(frozen=True)
class DriversView(View):
    unreliable: bool
    sentences: list[str]
    note: str
    figures: list[FigureBlock | None]

    def compose(self, say: Wording) -> Composition:
        if self.sentences:
            if self.unreliable:
                yield Assessment(say("drivers.unreliable"), "critical")
            yield bullets(self.sentences)
            yield Paragraph(f"{say('drivers.caveat')} {self.note}", "note")
        else:
            yield Paragraph(say("drivers.none"))
        yield gallery(*self.figures)


def drivers(page: Page) -> DriversView:
    surface = figures.surface(page)
    has_one_input = page.charts.fitted is not None
    return DriversView(
        unreliable=page.conclusions.tone == "critical",
        sentences=[effect_sentence(page, driver) for driver in page.conclusions.stated_drivers],
        note=_interval_note(page),
        figures=[
            None if has_one_input else figures.importance(page, "half" if surface else "full"),
            figures.fitted_curves(page),
            surface,
            figures.degrees(page),
            None if has_one_input else figures.effects(page),
        ],
    )


def _interval_note(page: Page) -> str:
    result = page.result
    table = next((each for each in result.inference if each.model == result.best), None)
    if table is None or not any(math.isfinite(driver.low) for driver in result.drivers):
        return ""
    errors = page.say(f"robust.{table.robust}")
    return page.say("drivers.intervals", level=numbers.percent(table.confidence), errors=errors)


def effect_sentence(page: Page, driver: Driver) -> str:
    say, column = page.say, driver.column
    if driver.shape == "matters":
        return say("drivers.matters", column=page.label(column), target=page.predicted)
    digits = numbers.digits_to_tell_apart(driver.low, driver.high)

    def size(value: float, with_unit: bool = True) -> str:
        text = numbers.rounded(value, digits)
        if driver.percent:
            return f"{text}%"
        return page.amount(value, digits) if with_unit else text

    values = {
        "column": page.label(column),
        "target": page.predicted,
        "amount": size(abs(driver.effect)),
        "direction": say("drivers.higher" if driver.effect > 0 else "drivers.lower"),
        "level": page.level(driver.level, column),
        "reference": page.level(driver.reference, column),
        "step": page.with_unit(numbers.trimmed(driver.step), column, difference=True),
        "start": page.value(driver.start, column),
        "end": page.value(driver.end, column),
    }
    text = say(f"drivers.{driver.shape}", **values)
    if len(page.result.drivers) > 1:
        text = say("drivers.others_equal", claim=text)
    if not math.isfinite(driver.low):
        return say("drivers.plain", claim=text)
    if driver in page.conclusions.unsure_drivers:
        return say(
            "drivers.unsure",
            claim=text,
            low=size(-driver.low, False),
            high=size(driver.high, False),
        )
    low, high = sorted((abs(driver.low), abs(driver.high)))
    return say("drivers.with_interval", claim=text, low=size(low, False), high=size(high, False))
