"""Page one: what was predicted, how well, what drives it and whether to trust it."""

import math
from dataclasses import dataclass, replace

from reportgen.core.conclusions import Tone
from reportgen.render.blocks.figures import FigureBlock, gallery
from reportgen.render.blocks.tables import (
    TableBlock,
    texts,
)
from reportgen.render.blocks.text import (
    Advice,
    Assessment,
    Heading,
    Paragraph,
    Tile,
    Tiles,
    advice_list,
    bullets,
)
from reportgen.render.blocks.view import Composition, View
from reportgen.render.figures import drivers as driver_figures
from reportgen.render.figures import errors
from reportgen.render.figures import focus as focus_figures
from reportgen.render.figures.common import HALF_HEIGHT
from reportgen.render.page import Page
from reportgen.render.sections.changes import headlines
from reportgen.render.sections.coefficients import table_equation
from reportgen.render.sections.focus_tiles import focus_tiles
from reportgen.render.sections.models import chosen_model
from reportgen.render.sections.quantiles import quantile_verdict
from reportgen.render.sections.tiles import tiles
from reportgen.render.sections.trust import assessments, structure_sentences
from reportgen.render.wording import numbers
from reportgen.render.wording.basis import basis
from reportgen.render.wording.claims import effect_sentence
from reportgen.render.wording.findings import advise, rule_name
from reportgen.render.wording.focus import answer, qualifications, which_models
from reportgen.render.wording.phrases import Wording

DRIVERS = 3
DRIVERS_WITHOUT_WARNINGS = 5
WARNINGS = 3
CHANGES = 3
LINES_THAT_LEAVE_ROOM_FOR_FIGURES = 23
LINE_WIDTH = 115  # in Latin letters
LINES_PER_PART = 2  # for the heading of the changes, or for the equation
NAME_LETTERS_PER_LINE = 12
INCHES_PER_SPARE_LINE = 0.1
TALLEST_FIGURE = 3.3  # inches


@dataclass(frozen=True)
class SummaryView(View):
    verdict: str
    critical: list[Advice]
    tiles: list[Tile]
    model: str
    equation: str
    changes: list[str]
    drivers: list[str]
    caveat: str
    trust: str  # the three verdicts, run together
    assessments: list[Assessment]
    tone: Tone
    warnings: list[Advice]
    more_warnings: int
    figures: list[FigureBlock]
    answer: str = ""  # what qualifies the answer to a focus, which is then the verdict
    basis: str = ""  # which rows the figures rest on, and how they count

    def compose(self, say: Wording) -> Composition:
        yield from self.opening()
        yield Paragraph(self.model) if self.model else None
        if self.equation:
            yield Paragraph(self.equation, "equation")
        yield from self.changes_and_drivers(say)
        yield from self.whether_to_trust(say)
        yield gallery(*self.figures)

    def opening(self) -> Composition:
        yield Paragraph(self.verdict, "verdict")
        yield advice_list(self.critical)
        yield Tiles(self.tiles)
        if self.answer:
            yield Paragraph(self.answer)
        if self.basis:
            yield Paragraph(self.basis, "note")

    def changes_and_drivers(self, say: Wording) -> Composition:
        if self.changes:
            yield Heading(say("summary.changes"))
            yield bullets(self.changes)
        if self.drivers:
            yield Heading(say("summary.drivers"))
            yield bullets(self.drivers)
            yield Paragraph(self.caveat, "note")

    def whether_to_trust(self, say: Wording) -> Composition:
        yield Heading(say("summary.trust"))
        yield from self.assessments
        if self.more_warnings:
            yield Paragraph(say("summary.more", count=self.more_warnings), "note")
        yield advice_list(self.warnings)


def summary(page: Page) -> SummaryView:
    concluded = page.conclusions
    room_for_warnings = max(1, WARNINGS - len(concluded.critical))
    warnings = concluded.warnings[:room_for_warnings]
    drivers = concluded.headline_drivers[: DRIVERS if warnings else DRIVERS_WITHOUT_WARNINGS]
    answers = assessments(page)
    view = SummaryView(
        verdict=_verdict(page),
        critical=[advise(page, finding) for finding in concluded.critical],
        tiles=tiles(page),
        model=" ".join([chosen_model(page), *structure_sentences(page)]),
        equation=_equation(page),
        changes=headlines(page)[:CHANGES],
        drivers=[effect_sentence(page, driver) for driver in drivers],
        caveat=_caveat(page),
        trust=" ".join(each.text for each in answers),
        assessments=answers,
        tone=concluded.tone,
        warnings=[advise(page, finding) for finding in warnings],
        more_warnings=len(concluded.warnings) - len(warnings),
        figures=[],
        basis=" ".join(basis(page)),
    )
    if (focus := page.result.focus) and not concluded.critical:
        predicts = [] if concluded.strength == "effects_only" else [view.verdict]
        view = replace(
            view,
            verdict=answer(page, focus),
            tiles=focus_tiles(page, focus),
            answer=" ".join(qualifications(page, focus) + which_models(page, focus)),
            model=" ".join([*predicts, *structure_sentences(page)]),
            drivers=view.drivers[:DRIVERS],
        )
    return replace(view, figures=_figures(page, _spare_lines(page, view)))


def summary_table(page: Page) -> TableBlock:
    """Page one as a column of sentences, with every finding, for a format that has only tables."""
    view = summary(page)
    figures = [f"{tile.heading}: {tile.number}. {tile.detail}" for tile in view.tiles]
    lines = [view.verdict, view.trust, *figures, view.model, *view.drivers, *view.changes]
    lines[1:1] = filter(None, [view.answer, view.basis])
    advice = [advise(page, finding) for finding in page.result.findings]
    lines += [f"{each.badge}: {each.title}. {each.text} {each.remedy}" for each in advice]
    return TableBlock(page.say("section.summary"), [texts(page.title, lines)])


def _spare_lines(page: Page, view: SummaryView) -> int:
    prose = [*view.drivers, *view.changes, view.model, *(each.text for each in view.assessments)]
    for advice in view.critical + view.warnings:
        prose += [advice.title + advice.text, advice.remedy]
    used = sum(map(_lines, prose))
    used += _lines(view.answer) + _lines(2 * view.verdict) if view.answer else 0
    used += _lines(view.basis) if view.basis else 0
    used += LINES_PER_PART * (bool(view.changes) + bool(view.equation))
    # Long names add lines to the verdict and the figures' titles.
    names = [page.target, *(page.label(each.column) for each in page.result.drivers[:1])]
    used += sum(len(name) // NAME_LETTERS_PER_LINE for name in names)
    return LINES_THAT_LEAVE_ROOM_FOR_FIGURES - used


def _lines(text: str) -> int:
    width = (len(text) + len(text.encode())) // 2  # Hangul is twice as wide, and takes three bytes
    return 1 + width // LINE_WIDTH


def _figures(page: Page, spare_lines: int) -> list[FigureBlock]:
    if spare_lines < 0:
        return []
    height = min(HALF_HEIGHT + INCHES_PER_SPARE_LINE * spare_lines, TALLEST_FIGURE)
    figures = [lead_figure(page), errors.against_outcomes(page)]
    if page.result.focus and not page.conclusions.critical:
        figures[1] = driver_figures.importance(page)
    return [page.resized(figure, height) for figure in figures if figure]


def _caveat(page: Page) -> str:
    text = page.say("drivers.caveat")
    if any(math.isfinite(driver.low) for driver in page.result.drivers):
        level = numbers.percent(page.result.accuracy.confidence)
        text += " " + page.say("summary.brackets", level=level)
    return text


def _equation(page: Page) -> str:
    table = page.result.main_table
    return table_equation(page, table) if table and page.conclusions.equation_is_the_answer else ""


def lead_figure(page: Page) -> FigureBlock | None:
    if page.result.focus and not page.conclusions.critical:
        return focus_figures.lead(page, page.result.focus)
    if page.charts.fitted and page.conclusions.has_model:
        return driver_figures.fitted_curves(page, "half")
    return driver_figures.importance(page)


def _verdict(page: Page) -> str:
    found, strength = page.result.tested, page.conclusions.strength
    if page.conclusions.critical:
        finding = page.conclusions.critical[0]
        stem = f"verdict.{finding.code}"
        key = page.say.first_of(f"{stem}_{finding.variant}", stem)
        return page.say(key, target=page.target, columns=page.labels(finding.columns))
    if strength == "effects_only":
        columns = page.labels([each.column for each in page.conclusions.stated_drivers], DRIVERS)
        return page.say("verdict.effects_only", target=page.target, columns=columns)
    if page.quantile:
        return quantile_verdict(page, page.quantile)
    if page.is_binary:
        share = numbers.percent(found.auc)
        return page.say(
            f"verdict.binary_{strength}", target=page.target, share=share, **page.outcomes
        )
    return page.say(
        f"verdict.{strength}",
        target=page.target,
        error=page.amount(found.mae),
        baseline=page.amount(found.rule_mae),
        rule=rule_name(page, found.rule),
    )
