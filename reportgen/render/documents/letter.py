"""The mail that carries a report: its subject, its body and what the analyst must hear."""

import re
from typing import Any

from reportgen.core.letter import CHART_CONTENT_ID, Letter
from reportgen.render.blocks import Figure
from reportgen.render.documents.markup import fill
from reportgen.render.page import Page
from reportgen.render.sections.changes import news
from reportgen.render.sections.summary import missed_thresholds, summary
from reportgen.render.wording import numbers
from reportgen.render.wording.findings import advise


def write_letter(page: Page, chart: Figure, notices: list[str]) -> Letter:
    result, config = page.result, page.config
    view, date = summary(page), f"{result.created:%Y-%m-%d}"
    values: dict[str, Any] = {
        "title": page.title,
        "date": date,
        "language": config.language,
        "accent": page.accent,
        "t": page.say,
        "view": view,
        "chart": chart,
        "chart_src": f"cid:{CHART_CONTENT_ID}",
    }
    subject = (config.email.subject if config.email else "{title}").format_map(
        {
            "title": page.title,
            "date": date,
            "target": page.target,
            "best": page.model(result.best),
            "rmse": numbers.significant(result.accuracy.scores.rmse),
            "r2": numbers.r_squared(result.accuracy.scores.r2),
            "verdict": view["verdict"],
            "run_id": result.run_id,
        }
    )

    def told(*codes: str, severity: str | None = None) -> list[str]:
        chosen = (f for f in result.findings if f.code in codes and severity in (None, f.severity))
        return [
            f"{a.title} [{a.code}]: {a.text} {a.remedy}" for a in (advise(page, f) for f in chosen)
        ]

    holds = told(*result.gate.critical, severity="critical") + missed_thresholds(page)
    stem = re.sub(r"[^\w.-]+", "-", page.title).strip("-.")[:60] or "report"
    return Letter(
        title=page.title,
        subject=" ".join(subject.split()),
        text=fill("email/body.txt.j2", config.report.templates, values),
        html=fill("email/body.html.j2", config.report.templates, values),
        attachment_stem=f"{stem}-{date}",
        changed=result.changes is None or bool(news(page)),
        hold_reasons=holds,
        notices=[line for line in told("stale_data") if line not in holds] + notices,
    )
