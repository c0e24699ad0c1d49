"""The report's sections. A new one is an entry here, a template and its wording."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_args

from reportgen.config.schema import SectionName
from reportgen.render.page import Page
from reportgen.render.sections import (
    accuracy,
    changes,
    checks,
    coefficients,
    data,
    drivers,
    method,
    models,
    summary,
)

# A builder returns None where the run has nothing for its section.
BUILDERS: dict[str, Callable[[Page], dict[str, Any] | None]] = {
    "summary": summary.summary,
    "changes": changes.changes,
    "drivers": drivers.drivers,
    "scenarios": drivers.scenarios,
    "models": models.models,
    "accuracy": accuracy.accuracy,
    "checks": checks.checks,
    "coefficients": coefficients.coefficients,
    "data": data.data,
    "method": method.method,
}


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    view: dict[str, Any]


def outline(page: Page) -> list[Section]:
    sections = []
    for name in dict.fromkeys(page.config.report.sections or get_args(SectionName)):
        view = BUILDERS[name](page) if name in BUILDERS else {}
        if view is not None:
            key = f"section.{name}"
            title = page.say(key, target=page.target) if key in page.say.phrases else name
            sections.append(Section(name, title, view))
    return sections
