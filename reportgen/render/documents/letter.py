"""The mail that carries a report: its subject, its body and what the analyst must hear."""

import re

from reportgen.core.findings import Finding
from reportgen.core.letter import CHART_CONTENT_ID, Letter
from reportgen.render.base_page import BasePage
from reportgen.render.blocks.figures import FigureBlock
from reportgen.render.blocks.text import Paragraph
from reportgen.render.blocks.view import Composition, View
from reportgen.render.documents.templating import fill
from reportgen.render.page import Page
from reportgen.render.sections import forecast_summary
from reportgen.render.sections.summary import SummaryView, summary
from reportgen.render.sections.trust import missed_thresholds
from reportgen.render.wording import numbers
from reportgen.render.wording.findings import advise
from reportgen.render.wording.phrases import Wording

LONGEST_FILE_STEM = 60


def write_letter(page: Page, chart: FigureBlock, notices: list[str]) -> Letter:
    concluded, own = page.conclusions, page.config.report.templates
    view = forecast_summary.summary(page) if page.result.forecast else summary(page)
    values = {
        "title": page.title,
        "date": page.date,
        "language": page.config.language,
        "accent": page.accent,
        "t": page.say,
        "blocks": [block for block in _body(view, chart, page.say) if block],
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


def _body(view: View, chart: FigureBlock, say: Wording) -> Composition:
    if isinstance(view, SummaryView):
        yield from view.opening()
        yield from view.changes_and_drivers(say)
        yield chart
        yield from view.whether_to_trust(say)
    else:
        yield from view.compose(say)
    yield Paragraph(say("mail.attached"), "colophon")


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
