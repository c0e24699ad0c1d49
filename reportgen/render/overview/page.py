"""One rendering of one overview."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from reportgen.config.schema import Config
from reportgen.core.segments import Overview, SegmentEntry
from reportgen.render.blocks.view import Block, Composition, View
from reportgen.render.overview.naming import segment_name
from reportgen.render.page import Page
from reportgen.render.wording import numbers
from reportgen.render.wording.phrases import Wording

NAMES_LISTED = 8


class OverviewPage(Page):
    def __init__(self, overview: Overview, config: Config, whole: bool = False) -> None:
        # Labels, units and the frame need only the parts that an overview shares with a result.
        nothing: Any = None
        super().__init__(cast(Any, overview), nothing, nothing, config, whole)
        self.overview = overview
        self.by = self.label(overview.by.name)

    @cached_property
    def title(self) -> str:
        if self.config.title:
            return self.say("overview.titled", title=self.config.title, by=self.by)
        return self.say("overview.title", target=self.target, by=self.by)

    @cached_property
    def measure(self) -> str:
        """What the segments are ranked by."""
        if self.is_binary:
            return self.say("overview.rate", target=self.target, event=self.outcomes["event"])
        return self.say("overview.mean", target=self.target)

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
