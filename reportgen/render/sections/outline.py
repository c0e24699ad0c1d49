"""The report's sections. A new one is an entry here, its name in `SectionName`, and its wording."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import get_args

from reportgen.config.schema import SectionName
from reportgen.render.blocks.view import Block, View
from reportgen.render.page import Page
from reportgen.render.sections import (
    accuracy,
    changes,
    checks,
    coefficients,
    contents,
    data,
    drivers,
    focus,
    forecast_evidence,
    forecast_review,
    forecast_summary,
    forecast_tables,
    method,
    models,
    scenarios,
    summary,
)

# A builder returns None where the run has nothing for its section.
BUILDERS: dict[str, Callable[[Page], View | None]] = {
    "summary": summary.summary,
    "contents": contents.contents,
    "changes": changes.changes,
    "focus": focus.focus,
    "drivers": drivers.drivers,
    "scenarios": scenarios.scenarios,
    "models": models.models,
    "accuracy": accuracy.accuracy,
    "checks": checks.checks,
    "coefficients": coefficients.coefficients,
    "data": data.data,
    "method": method.method,
}
FORECAST_BUILDERS: dict[str, Callable[[Page], View | None]] = {
    "summary": forecast_summary.summary,
    "forecast": forecast_tables.detail,
    "changes": forecast_review.review,
    "models": forecast_evidence.models,
    "accuracy": forecast_evidence.accuracy,
    "checks": forecast_evidence.checks,
    "data": forecast_evidence.data,
    "method": forecast_evidence.method,
}
BUILT_IN = get_args(SectionName)


@dataclass(frozen=True)
class ReportSection:
    """A section that the user added is only a template: it has no view and no blocks."""

    name: str
    title: str
    view: View | None
    blocks: list[Block]


def outline(page: Page) -> list[ReportSection]:
    builders = FORECAST_BUILDERS if page.result.forecast else BUILDERS
    sections = []
    for name in dict.fromkeys(page.config.report.sections or BUILT_IN):
        if name not in BUILT_IN:
            sections.append(ReportSection(name, _title(page, name), None, []))
        elif name in builders and (view := builders[name](page)):
            sections.append(ReportSection(name, _title(page, name), view, view.blocks(page.say)))
    return sections


def _title(page: Page, name: str) -> str:
    key = f"section.{name}"
    if page.result.forecast:
        key = page.say.first_of(f"forecast.{key}", key)
    return page.say(key, target=page.target, column=page.focus) if key in page.say.phrases else name
