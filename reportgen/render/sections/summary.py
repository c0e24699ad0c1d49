"""Page one: what the reader came for, what goes with the target, and whether to trust it."""

import math
from dataclasses import dataclass, replace
from typing import Self

from reportgen.core.conclusions import Tone
from reportgen.render.blocks.figures import FigureBlock, gallery
from reportgen.render.blocks.tables import TableBlock, texts
from reportgen.render.blocks.text import (
    Advice,
    AdviceList,
    Assessment,
    Heading,
    Paragraph,
    Tile,
    Tiles,
    advice_list,
    bullets,
)
from reportgen.render.blocks.view import Block, Composition
from reportgen.render.figures.subject import page_one_figures
from reportgen.render.page import Page
from reportgen.render.sections.changes import headlines
from reportgen.render.sections.equations import table_equation
from reportgen.render.sections.first_page import FirstPage
from reportgen.render.sections.opening import opening
from reportgen.render.sections.trust import assessments, how_well
from reportgen.render.wording import numbers
from reportgen.render.wording.basis import basis
from reportgen.render.wording.claims import effect_sentence
from reportgen.render.wording.findings import advise, for_readers
from reportgen.render.wording.phrases import Wording

MOST_DRIVERS, FEW_DRIVERS = 5, 3
WARNINGS = 2
CHANGES = 3


@dataclass(frozen=True)
class SummaryView(FirstPage):
    verdict: str  # the headline
    critical: list[Advice]
    tiles: list[Tile]
    answer: str  # what qualifies the headline
    basis: str  # which rows the figures rest on, and how they count
    equation: str
    changes: list[str]
    changes_first: bool
    drivers: list[str]
    opens_with_driver: bool  # the first of them is the headline
    caveat: str
    figures: list[FigureBlock]
    model: str  # how well it predicts
    trust: str  # the three verdicts, run together
    assessments: list[Assessment]
    tone: Tone
    warnings: list[Advice]
    more_warnings: int

    def compose(self, say: Wording) -> Composition:
        yield Paragraph(self.verdict, "verdict")
        yield _without_remedies(self.critical)
        parts: list[Block | None] = [
            Tiles(self.tiles),
            Paragraph(self.answer) if self.answer else None,
        ]
        yield from reversed(parts) if self.opens_with_driver else parts
        yield Paragraph(self.equation, "equation") if self.equation else None
        yield Paragraph(self.basis, "note") if self.basis else None
        changes = [Heading(say("summary.changes")), bullets(self.changes)] if self.changes else []
        yield from changes if self.changes_first else []
        if listed := self.drivers[1:] if self.opens_with_driver else self.drivers:
            yield Heading(
                say("summary.other_drivers" if self.opens_with_driver else "summary.drivers")
            )
            yield bullets(listed)
        yield Paragraph(self.caveat, "note") if self.caveat else None
        yield from [] if self.changes_first else changes
        yield gallery(*self.figures)
        yield Heading(say("summary.trust"))
        yield Paragraph(self.model) if self.model else None
        yield from self.assessments
        yield _without_remedies(self.warnings)
        if self.more_warnings:
            yield Paragraph(say("summary.more", count=self.more_warnings), "note")

    def shorter(self, page: Page) -> Self | None:
        first_row = self.figures[: 2 if self.figures and self.figures[0].is_half else 1]
        if len(first_row) < len(self.figures):
            return replace(self, figures=first_row)
        if len(self.drivers) > FEW_DRIVERS:
            return replace(self, drivers=self.drivers[:FEW_DRIVERS])
        return replace(self, figures=[]) if self.figures else None


def _without_remedies(entries: list[Advice]) -> AdviceList | None:
    """They are the analyst's, who has them in the checks."""
    return advice_list([replace(each, remedy_label="", remedy="") for each in entries])


def summary(page: Page) -> SummaryView:
    concluded, start, answers = page.conclusions, opening(page), assessments(page)
    warnings = concluded.cautions[: 1 if concluded.critical else WARNINGS]
    is_led = concluded.lead == "drivers"
    drivers = concluded.headline_drivers[:MOST_DRIVERS]
    return SummaryView(
        verdict=start.headline,
        critical=[for_readers(page, finding) for finding in concluded.critical],
        tiles=start.tiles,
        answer=start.more,
        basis=" ".join(basis(page)),
        equation=_equation(page),
        changes=headlines(page)[:CHANGES],
        changes_first=bool(concluded.news) and not is_led,
        opens_with_driver=is_led,
        drivers=[effect_sentence(page, driver) for driver in drivers],
        caveat=_caveat(page) if concluded.headline_drivers else "",
        figures=page_one_figures(page),
        model=" ".join(how_well(page)),
        trust=" ".join(each.text for each in answers),
        assessments=answers,
        tone=concluded.tone,
        warnings=[for_readers(page, finding) for finding in warnings],
        more_warnings=len(concluded.cautions) - len(warnings),
    )


def summary_table(page: Page) -> TableBlock:
    """Page one as a column of sentences, with every finding, for a format that has only tables."""
    view = summary(page)
    figures = [f"{tile.heading}: {tile.number}. {tile.detail}" for tile in view.tiles]
    lines = [] if view.opens_with_driver else [view.verdict, view.answer]
    lines += [*view.drivers, view.basis, *figures, *view.changes, view.model, view.trust]
    advice = [advise(page, finding) for finding in page.result.findings]
    lines += [f"{each.badge}: {each.title}. {each.text} {each.remedy}" for each in advice]
    return TableBlock(page.say("section.summary"), [texts(page.title, list(filter(None, lines)))])


def _caveat(page: Page) -> str:
    text = page.say("drivers.caveat")
    model = page.result.effects_model
    if model and model.censoring and model.censoring.is_doubtful:
        return text  # a warning says that the brackets may not hold the true figure
    if any(math.isfinite(driver.low) for driver in page.conclusions.headline_drivers):
        level = numbers.percent(page.result.accuracy.confidence)
        text += " " + page.say("summary.brackets", level=level)
    return text


def _equation(page: Page) -> str:
    table = page.result.main_table
    return table_equation(page, table) if table and page.conclusions.equation_is_the_answer else ""
