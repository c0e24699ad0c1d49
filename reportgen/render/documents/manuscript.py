"""What a writer is given, and what it hands back."""

from dataclasses import dataclass, field
from functools import cached_property

from reportgen.render.base_page import BasePage
from reportgen.render.documents.markup import markup
from reportgen.render.painting.background import Painting
from reportgen.render.processes import RenderProcesses
from reportgen.render.sections.outline import ReportSection


@dataclass(frozen=True)
class Manuscript:
    """The whole report is the page's `title` and `byline`, the sections, and the pictures."""

    page: BasePage
    sections: list[ReportSection]
    painting: Painting
    processes: RenderProcesses

    def pictures(self) -> dict[str, bytes]:
        """A PNG for each panel's `src`. It waits for the painter, so ask as late as possible."""
        return self.painting.result()[0]

    @cached_property
    def markup(self) -> str:
        """The HTML without its pictures, made once for the two formats that start from it."""
        return markup(self.page, self.sections)


@dataclass(frozen=True)
class Written:
    content: bytes
    missing_glyphs: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)
