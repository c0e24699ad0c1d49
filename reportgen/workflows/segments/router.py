"""New rows, each through its own segment's model."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from reportgen.core.segments import Overview
from reportgen.core.table import Columns, Rows
from reportgen.data.cells.labels import KnownLevels, without_unused_levels
from reportgen.data.segments import segments_of
from reportgen.models.predictor import Flags
from reportgen.models.reasons import Added, blank_reasons
from reportgen.workflows.new_rows import Needs, OneModel

UNKNOWN = "no prediction: this segment was not in the table"
OTHER_COLUMNS = "no prediction: this segment's model read other columns"


@dataclass(frozen=True)
class Route:
    model: OneModel | None
    caution: str = ""  # for all its rows


@dataclass(frozen=True)
class Router:
    """A `RowModel`, so that rows are read and derived from once, and keep their order."""

    overview: Overview
    routes: dict[str, Route]  # by value; at least one has a model
    key: bytes | None
    unserved: Counter[str] = field(default_factory=Counter)  # rows left without a prediction

    @cached_property
    def _models(self) -> list[OneModel]:
        return [route.model for route in self.routes.values() if route.model]

    @property
    def target(self) -> str:
        return self.overview.data.target

    @property
    def subject(self) -> str:
        return " or ".join(dict.fromkeys(model.subject for model in self._models))

    @property
    def needs(self) -> Needs:
        """As the whole table was read. Levels are each segment's own, so they are matched later."""
        overview = self.overview
        own = {each.name: each for model in self._models for each in model.needs.wanted}
        whole = {each.name: each.reading for each in overview.data.columns if each.used}
        whole[overview.by.name] = overview.by
        wanted = [overview.by, *(whole.get(name, each) for name, each in own.items())]
        inputs = [name for model in self._models for name in model.needs.inputs]
        inverse = self._models[0].inverse
        return Needs(wanted, inputs, {}, overview.data.source.steps, self.key, inverse)

    def answer(
        self, columns: Columns, count: int, cautions: dict[str, Flags], reasons: int = 0
    ) -> Added:
        added: Added = {name: np.full(count, np.nan) for name in ("prediction", "lower", "upper")}
        added["caution"] = np.full(count, "", object)
        added |= blank_reasons(count, reasons)
        for value, rows in self._rows_by_segment(columns).items():
            route = self.routes.get(value, Route(None, UNKNOWN))
            if route.model and not _can_read(route.model, columns):
                route = Route(None, OTHER_COLUMNS)
            if route.model:
                names = (each.name for each in route.model.needs.wanted)
                own = {name: without_unused_levels(columns[name].take(rows)) for name in names}
                flags = {text: each[rows] for text, each in cautions.items()}
                for name, values in route.model.answer(own, len(rows), flags, reasons).items():
                    added[name][rows] = values
            else:
                self.unserved[value] += len(rows)
            if route.caution:
                notes = added["caution"][rows]
                joined = notes + f"; {route.caution}"
                added["caution"][rows] = np.where(notes == "", route.caution, joined)
        return added

    def _rows_by_segment(self, columns: Columns) -> dict[str, Rows]:
        labels = KnownLevels(list(self.routes)).match(segments_of(columns[self.overview.by.name]))
        order = np.argsort(labels.values, kind="stable")
        groups = np.split(order, np.cumsum(labels.level_counts()[1:]))
        return {
            value: rows for value, rows in zip(labels.levels, groups, strict=False) if len(rows)
        }


def _can_read(model: OneModel, columns: Columns) -> bool:
    """A segment may have taken a column of numbers for labels."""
    kinds = ((columns[each.name].kind, each.kind) for each in model.needs.wanted)
    return all(given == own or (given, own) == ("number", "category") for given, own in kinds)
