"""The report card."""

from typing import Any

from reportgen.render.blocks import Table, numbers, texts
from reportgen.render.figures import errors
from reportgen.render.page import Page
from reportgen.render.wording import numbers as formats
from reportgen.render.wording.findings import advise, evidence


def checks(page: Page) -> dict[str, Any]:
    result, say = page.result, page.say
    advice = [advise(page, finding) for finding in result.findings]
    worst = {each.code: each for each in reversed(advice)}
    card = [
        texts(
            say("heading.check"), [say(f"finding.{check.code}.check") for check in result.checks]
        ),
        texts(
            say("heading.outcome"),
            [
                worst[c.code].badge if c.code in worst else say(f"status.{c.status}")
                for c in result.checks
            ],
        ),
        texts(
            say("heading.evidence"),
            [worst[c.code].title if c.code in worst else evidence(page, c) for c in result.checks],
        ),
    ]
    flagged = [at for at, check in enumerate(result.checks) if check.status == "flagged"]
    return {
        "advice": advice,
        "card": Table(say("table.card.title"), card, marked=flagged),
        "leverage": errors.leverage(page),
        "influential": _influential(page),
    }


def _influential(page: Page) -> Table | None:
    table, say = page.result.main_table, page.say
    if table is None:
        return None
    rows = table.influential
    columns = [
        texts(say("heading.source_row"), [page.place(row.row, row.file) for row in rows]),
        numbers(
            say("axis.leverage"), [row.leverage for row in rows], lambda v: formats.fixed(v, 4)
        ),
        numbers(
            say("heading.residual"), [row.residual for row in rows], lambda v: formats.fixed(v, 1)
        ),
        numbers(
            say("heading.cook"), [row.cooks_distance for row in rows], lambda v: formats.fixed(v, 3)
        ),
    ]
    return Table(say("table.influential.title"), columns, say("table.influential.note"))
