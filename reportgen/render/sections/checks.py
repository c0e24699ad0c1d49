"""The report card."""

from dataclasses import dataclass

from reportgen.render.blocks.figures import FigureBlock, gallery
from reportgen.render.blocks.tables import (
    TableBlock,
    fixed_numbers,
    texts,
)
from reportgen.render.blocks.text import (
    Advice,
    Paragraph,
    advice_list,
)
from reportgen.render.blocks.view import Composition, View
from reportgen.render.figures import errors
from reportgen.render.page import Page
from reportgen.render.wording.censoring import scores_note
from reportgen.render.wording.findings import advise, check_phrase, evidence
from reportgen.render.wording.phrases import Wording


@dataclass(frozen=True)
class ChecksView(View):
    advice: list[Advice]
    card: TableBlock
    leverage: FigureBlock | None
    influential: TableBlock | None

    def compose(self, say: Wording) -> Composition:
        yield Paragraph(say("checks.intro"))
        yield advice_list(self.advice)
        yield self.card
        yield gallery(self.leverage, self.influential)


def checks(page: Page) -> ChecksView:
    advice = [advise(page, finding) for finding in page.result.findings]
    return ChecksView(
        advice=advice,
        card=report_card(page, advice),
        leverage=errors.leverage(page),
        influential=_influential(page),
    )


def report_card(page: Page, advice: list[Advice]) -> TableBlock:
    every, say = page.result.checks, page.say
    worst = {each.code: each for each in reversed(advice)}
    outcomes, reasons = [], []
    for check in every:
        found = worst.get(check.code)
        outcomes.append(found.badge if found else say(f"status.{check.status}"))
        reasons.append(found.title if found else evidence(page, check))
    columns = [
        texts(say("heading.check"), [say(check_phrase(page, check, "check")) for check in every]),
        texts(say("heading.outcome"), outcomes),
        texts(say("heading.evidence"), reasons),
    ]
    flagged = [at for at, check in enumerate(every) if check.status == "flagged"]
    title = say("table.card.title")
    return TableBlock(title, columns, scores_note(page), marked=flagged, marks_warn=True)


def _influential(page: Page) -> TableBlock | None:
    table, say = page.result.main_table, page.say
    if table is None or not table.influential:
        return None
    rows = table.influential
    columns = [
        texts(say("heading.source_row"), [page.place(row.row, row.file) for row in rows]),
        fixed_numbers(say("axis.leverage"), [row.leverage for row in rows], decimals=4),
        fixed_numbers(say("heading.residual"), [row.residual for row in rows], decimals=1),
        fixed_numbers(say("heading.cook"), [row.cooks_distance for row in rows], decimals=3),
    ]
    return TableBlock(say("table.influential.title"), columns, say("table.influential.note"))
