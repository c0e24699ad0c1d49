"""The mail that carries a report: its subject, its body and what the analyst must hear."""

import re

from reportgen.core.findings import Finding
from reportgen.core.letter import CHART_CONTENT_ID, Letter
from reportgen.render.base_page import BasePage
from reportgen.render.blocks.figures import FigureBlock, Gallery
from reportgen.render.blocks.text import Paragraph
from reportgen.render.blocks.view import Composition, View
from reportgen.render.documents.templating import fill
from reportgen.render.page import Page
from reportgen.render.sections.forecast_summary import ForecastSummaryView
from reportgen.render.sections.summary import SummaryView
from reportgen.render.sections.trust import missed_thresholds
from reportgen.render.wording import numbers
from reportgen.render.wording.findings import advise

LONGEST_FILE_STEM = 60

Summary = SummaryView | ForecastSummaryView


def write_letter(page: Page, view: Summary, chart: FigureBlock, notices: list[str]) -> Letter:
    concluded, own = page.conclusions, page.config.report.templates
    values = {
        "title": page.title,
        "date": page.date,
        "language": page.config.language,
        "accent": page.accent,
        "t": page.say,
        "blocks": [block for block in _body(view, chart, page) if block],
        "view": view,
        "chart": chart,
        "chart_src": f"cid:{CHART_CONTENT_ID}",
    }
    return Letter(
        title=page.title,
        subject=_subject(page, view.verdict),
        text=fill("email/body.txt.j2", own, values),
        html=fill("email/body.html.j2", own, values),
        attachment_stem=attachment_stem(page),
        changed=concluded.worth_mailing,
        hold_reasons=_for_alert(page, concluded.holding) + missed_thresholds(page),
        notices=_for_alert(page, concluded.for_the_analyst) + notices,
    )


def attachment_stem(page: BasePage) -> str:
    stem = re.sub(r"[^\w.-]+", "-", page.title).strip("-.")[:LONGEST_FILE_STEM] or "report"
    return f"{stem}-{page.date}"


def _body(view: View, chart: FigureBlock, page: Page) -> Composition:
    """Page one, with only the first of its figures."""
    for block in view.blocks(page.say):
        yield chart if isinstance(block, Gallery) else block
    if page.config.email is None or page.config.email.attach:
        yield Paragraph(page.say("mail.attached"), "colophon")


def _subject(page: Page, verdict: str) -> str:
    result, email = page.result, page.config.email
    subject = (email.subject if email else "{title}").format(
        title=page.title,
        date=page.date,
        target=page.target,
        best=page.model(result.best),
        rmse=numbers.significant(result.accuracy.scores.rmse),
        r2=numbers.r_squared(result.accuracy.scores.r2),
        verdict=verdict,
        run_id=result.run_id,
    )
    return " ".join(subject.split())


def _for_alert(page: Page, findings: list[Finding]) -> list[str]:
    advice = [advise(page, finding) for finding in findings]
    return [f"{each.title} [{each.code}]: {each.text} {each.remedy}" for each in advice]
