"""What a report and an overview are both written with: their heading, models and figures."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TypeVar

from reportgen.config.schema import Config
from reportgen.core.result import Result
from reportgen.core.segments import Overview
from reportgen.render.blocks.figures import Panel
from reportgen.render.painting.base_units import in_base_units
from reportgen.render.painting.drawing import SERIES, Drawing
from reportgen.render.wording.columns import ColumnWording

T = TypeVar("T")
ASSET_SCHEME = "reportgen:"
LONGEST_LEVEL, KEPT_START, KEPT_END = 100, 50, 25  # characters


def _shortened(name: str) -> str:
    return f"{name[:KEPT_START]}…{name[-KEPT_END:]}"


class BasePage(ColumnWording, ABC):
    def __init__(self, record: Result | Overview, config: Config, whole: bool) -> None:
        """With `whole`, tables leave nothing out: the workbook has room."""
        super().__init__(record, config)
        self.config, self.whole = config, whole
        self.accent = config.report.accent
        self.colours = (self.accent, *SERIES)
        self.drawings: dict[str, Drawing] = {}  # by address
        weighting = {each.key: each.column for each in record.data.weighting}
        self.weights, self.exposure = weighting.get("weights"), weighting.get("exposure")

    @property
    @abstractmethod
    def title(self) -> str: ...

    def level(self, level: str | None, column: str | None = None) -> str:
        """A very long name loses its middle, unless that is what tells it from another."""
        text = super().level(level, column)
        if self.whole or len(text) <= LONGEST_LEVEL:
            return text
        known = self.columns[column].levels if column in self.columns else None
        others = {_shortened(each) for each in known or () if each != level}
        return text if _shortened(text) in others else _shortened(text)

    def predicted_at(self, quantile: float | None) -> str:
        """What a prediction is of: the target, its quantile or rate, or its event's chance."""
        if quantile:
            return self.say("quantile.target", target=self.target, aim=self.share(quantile))
        if self.exposure:
            return self.say("target.rate", target=self.target, column=self.label(self.exposure))
        if not self.is_binary:
            return self.target
        return self.say("target.chance", target=self.target, event=self.outcomes["event"])

    @property
    def prediction_heading(self) -> str:
        return self.titled(self.say("axis.chance" if self.is_binary else "axis.prediction"))

    @cached_property
    def date(self) -> str:
        return f"{self.record.created:%Y-%m-%d}"

    @cached_property
    def byline(self) -> str:
        data = self.record.data
        source = self.say("report.source", source=data.source.name, rows=data.rows_used)
        return " · ".join(filter(None, [self.config.report.author, self.date, source]))

    def panel(self, name: str, drawing: Drawing, alt: str, heading: str = "") -> Panel:
        """Files the drawing to be painted."""
        address = ASSET_SCHEME + name
        self.drawings[address] = in_base_units(drawing, self._multiples)
        return Panel(address, alt, drawing.size, heading)

    def top(self, items: Sequence[T], most: int) -> tuple[Sequence[T], str]:
        """The first items, and a sentence that says how many were left out."""
        if self.whole or len(items) <= most:
            return items, ""
        return items[:most], self.say("list.left_out", shown=most, count=len(items) - most)

    def share(self, share: float) -> str:
        """With all the digits that the config gave it."""
        return f"{100 * share:.10g}%"

    def model(self, name: str) -> str:
        """A default name in the report's language; the user's own as typed."""
        kind = re.sub(r" \d+\Z", "", name)  # the second of a kind is numbered
        if f"model.{kind}" not in self.say.phrases:
            return name
        return self.say(f"model.{kind}") + name.removeprefix(kind)

    def models(self, names: Sequence[str]) -> str:
        return self.say.listing(map(self.model, names))

    def metric(self, name: str, with_unit: bool = False) -> str:
        text = self.say(f"metric.{name}")
        return self.titled(text) if with_unit and name in ("rmse", "mae", "pinball") else text
