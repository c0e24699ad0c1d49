"""The table in segments, and the choices that they must share to be compared."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.config.document import Mistake, noting
from reportgen.config.schema import Config
from reportgen.config.segment_config import by_mistakes, segment_config
from reportgen.config.segments import By
from reportgen.config.source import ColumnOptions
from reportgen.core.errors import ConfigError
from reportgen.core.hash_key import new_key
from reportgen.core.result import Structure
from reportgen.core.table import Column, Dataset, Table
from reportgen.data.roles.dataset import give_roles
from reportgen.data.roles.target import check_target
from reportgen.data.roles.weighting import weighted_rows
from reportgen.data.segments import segment_table, segments_of, with_digests
from reportgen.data.steps.binding import ingredients
from reportgen.data.typed import TypedTable
from reportgen.features.expressions import possible_levels
from reportgen.render.overview.naming import segment_title
from reportgen.search.target import settle_target_noting
from reportgen.store.segments import SegmentFolder
from reportgen.workflows.scenarios import read_scenarios
from reportgen.workflows.segments.forecasts import Shared, with_shared_series
from reportgen.workflows.segments.stored import folder_for

COMMON_ENOUGH = 0.5  # of the rows of a segment's own most common level


@dataclass(frozen=True)
class Segment:
    """All that one report is made from."""

    config: Config  # of the whole table
    folder: SegmentFolder
    table: TypedTable
    title: str
    structure: Structure  # of the whole table's target
    usual_levels: dict[str, str]  # each category's most common level in the whole table
    shared: Shared | None  # for a forecast

    def ready(self) -> tuple[Config, Dataset]:
        dataset = give_roles(self.config, self.table)
        if dataset.dated and self.shared:
            dataset = replace(dataset, dated=self.shared.given_to(dataset.dated))
        config = self._comparable(dataset)
        scenarios = [name for name in config.scenarios if _can_answer(config, dataset, name)]
        own = segment_config(config, self.title, self.folder.path, dataset.columns, scenarios)
        return own, dataset

    def _comparable(self, dataset: Dataset) -> Config:
        """Left alone, each segment would choose its own event and its own reference levels."""
        config, columns = self.config, dict(self.config.columns)
        if config.forecast:
            return config

        def unless_given(name: str, key: str, value: str) -> None:
            options = columns.get(name) or ColumnOptions()
            columns[name] = options.model_copy(update={key: getattr(options, key) or value})

        changes: dict[str, Any] = {"columns": columns}
        if self.structure.event:
            unless_given(config.target, "event", self.structure.event)
            changes["target_kind"] = "binary"
        elif not (config.target_kind or config.exposure) and len(np.unique(dataset.y)) == 2:
            changes["target_kind"] = "number" if self.structure.lower is None else "amount"
        for name, level in self.usual_levels.items():
            if name in dataset.features and _is_common(dataset.columns[name], level):
                unless_given(name, "reference", level)
        return config.model_copy(update=changes)


@dataclass(frozen=True)
class Division:
    config: Config
    by: By
    typed: TypedTable
    labels: Column  # a level for each segment
    structure: Structure
    target_mean: float
    shared: Shared | None
    key: bytes = field(repr=False)  # of the whole table's `where` and `derive`

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each segment's rows that have a target, and count for something."""
        has_target = ~self.typed.columns[self.config.target].missing()
        known, _ = weighted_rows(self.config, self.typed, has_target)
        counts = np.bincount(self.labels.values[known], minlength=len(self.labels.levels))
        return dict(zip(self.labels.levels, counts.tolist(), strict=True))

    @cached_property
    def large_enough(self) -> list[str]:
        """The largest first, so that none is left to run alone at the end."""
        values = [value for value, rows in self.rows.items() if rows >= self.by.min_rows]
        return sorted(values, key=lambda value: -self.rows[value])

    @cached_property
    def _usual_levels(self) -> dict[str, str]:
        return {
            name: column.levels[int(column.level_counts()[1:].argmax())]
            for name, column in self.typed.columns.items()
            if column.kind == "category" and column.levels and not column.reading.private
        }

    def segment(self, value: str) -> Segment:
        config = self.config
        table = segment_table(self.typed, self.labels.values == self.labels.levels.index(value))
        title = segment_title(config, self.typed.columns, value)
        folder = folder_for(config, self.by.column, value)
        return Segment(
            config, folder, table, title, self.structure, self._usual_levels, self.shared
        )

    def shortfall(self, value: str) -> str:
        rows = self.rows[value]
        return (
            f"It has {rows:,} {'row' if rows == 1 else 'rows'} with a target, and a report needs "
            f"{self.by.min_rows:,} (by.min_rows)."
        )


def divide(
    config: Config, typed: TypedTable, former_event: str | None = None, key: bytes | None = None
) -> Division:
    """Refuses here, once, what would be wrong with every segment."""
    by = config.by
    assert by
    if mistakes := list(by_mistakes(config, typed.columns)):
        raise config.document.error(mistakes)
    if by.column in typed.unreadable:
        raise typed.unreadable[by.column]
    if config.target in ingredients(by.column, config.derive):
        problem = "is made of the target, which new rows lack. Segment by another column."
        raise _mistake(config, f"'{by.column}' {problem}")
    labels = segments_of(typed.columns[by.column])
    if len(labels.levels) > by.limit:
        raise _mistake(
            config,
            f"'{by.column}' has {len(labels.levels):,} values, and the limit is {by.limit:,}. "
            "Choose a column with fewer, or raise it with "
            f"by: {{column: {by.column}, limit: {len(labels.levels)}}}.",
        )
    shared = None
    if config.forecast:
        config, shared = with_shared_series(config, typed, labels)
    elif config.features:
        features = [name for name in config.features if name != by.column]
        config = config.model_copy(update={"features": features})
    mistakes = list(_reference_mistakes(config, typed))
    if config.scenarios:
        with noting(mistakes):
            read_scenarios(config, give_roles(config, typed))
    target, structure = _target_alone(config, typed), Structure()
    if not config.forecast:
        target, structure = settle_target_noting(config, target, former_event, mistakes)
    if mistakes:
        raise config.document.error(mistakes)
    key, by = key or new_key(), config.by or by
    typed = with_digests(typed, key)
    division = Division(config, by, typed, labels, structure, float(target.y.mean()), shared, key)
    if not division.large_enough:
        raise _mistake(
            config,
            f"no value of '{by.column}' has the {by.min_rows:,} rows that a report needs; the "
            f"most is {max(division.rows.values()):,}. Choose another column, or lower "
            "by.min_rows.",
        )
    return division


def _mistake(config: Config, problem: str) -> ConfigError:
    return config.document.error([(("by",), problem)])


def _reference_mistakes(config: Config, typed: TypedTable) -> Iterator[Mistake]:
    """A segment may lack the reference level, but a level that all lack is a slip."""
    for name, options in config.columns.items():
        column = typed.columns[name]
        is_checked = options.reference and column.kind != "text" and not column.reading.private
        if is_checked and options.reference not in possible_levels(name, typed.columns):
            problem = f"'{options.reference}' is not a level. Check its spelling."
            yield ("columns", name, "reference"), problem


def _target_alone(config: Config, typed: TypedTable) -> Dataset:
    alone = replace(typed, columns={config.target: typed.columns[config.target]})
    known = alone.take(~alone.columns[config.target].missing())
    check_target(known.columns[config.target], typed.source.name, bool(config.forecast))
    table = Table(known.columns, known.row_numbers, known.source)
    return Dataset(table, config.target, [], [], len(typed))


def _is_common(column: Column, level: str) -> bool:
    if level not in column.levels:
        return False
    counts = column.level_counts()[1:]
    return bool(counts[column.levels.index(level)] >= COMMON_ENOUGH * counts.max())


def _can_answer(config: Config, dataset: Dataset, scenario: str) -> bool:
    """Not where it names a level, or a varying column, that the segment lacks."""
    alone = config.model_copy(update={"scenarios": {scenario: config.scenarios[scenario]}})
    try:
        read_scenarios(alone, dataset)
    except ConfigError:
        return False
    return True
