"""One rendering of one overview."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from reportgen.config.schema import Config
from reportgen.core.segments import Overview, SegmentEntry, SegmentFigures
from reportgen.render.base_page import BasePage
from reportgen.render.blocks.tables import TableColumn, texts
from reportgen.render.blocks.view import Block, Composition, View
from reportgen.render.overview.naming import segment_name
from reportgen.render.wording import numbers
from reportgen.render.wording.basis import chosen_rows
from reportgen.render.wording.phrases import Wording

NAMES_LISTED = 8


class OverviewPage(BasePage):
    def __init__(self, overview: Overview, config: Config, whole: bool = False) -> None:
        super().__init__(overview, config, whole)
        self.overview = overview
        self.by = self.label(overview.by.name)

    @property
    def title(self) -> str:
        if self.config.title:
            return self.say("overview.titled", title=self.config.title, by=self.by)
        if self.overview.forecast:
            return self.say("overview.forecast.title", target=self.target, by=self.by)
        return self.say("overview.title", target=self.target, by=self.by)

    @cached_property
    def measure(self) -> str:
        """What the segments are ranked by, unless they are forecast."""
        if self.exposure:
            return self.predicted_at(None)
        if self.is_binary:
            return self.say("overview.rate", target=self.target, event=self.outcomes["event"])
        return self.say("overview.mean", target=self.target)

    @cached_property
    def predicted(self) -> str:
        """What the compared effects are on."""
        model = self.overview.compared_model
        return self.predicted_at(model.quantile if model else None)

    @property
    def basis(self) -> str:
        """Which rows the figures rest on. An overview has no data section to point to."""
        return chosen_rows(self, if_intricate="steps.where")

    @property
    def weighting_note(self) -> str:
        return (
            self.say("overview.weighted", column=self.label(self.weights)) if self.weights else ""
        )

    @cached_property
    def ranked(self) -> dict[str, SegmentFigures]:
        """By the segment's folder."""
        return {entry.dir: figures for entry, figures in self.overview.ranked}

    def status(self, entry: SegmentEntry) -> str:
        text = self.say(f"overview.status.{entry.status}")
        concerns = entry.figures.concerns if entry.figures and entry.status == "done" else []
        if concerns:
            text = self.say("overview.status.warned", count=len(concerns))
        return self.say("overview.status.new", status=text) if entry.is_new else text

    def name_column(self, entries: Sequence[SegmentEntry]) -> TableColumn:
        return texts(self.by, [e.value if self.whole else self.name(e.value) for e in entries])

    @cached_property
    def _digits(self) -> int:
        means = [figures.mean for _, figures in self.overview.ranked] or [0]
        return numbers.digits_to_tell_apart(min(means), max(means))

    def mean(self, value: float) -> str:
        if self.is_binary:
            return numbers.percent(value)
        return self.with_unit(numbers.significant(value, self._digits))

    def name(self, value: str) -> str:
        return segment_name(self.config, self.say, value)

    def names(self, entries: Iterable[SegmentEntry]) -> str:
        return self.say.listing((self.name(each.value) for each in entries), NAMES_LISTED)


@dataclass(frozen=True)
class Blocks(View):
    """A section that is no more than its blocks."""

    content: list[Block | None]

    def compose(self, say: Wording) -> Composition:
        yield from self.content
