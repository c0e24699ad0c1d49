"""Reading each column as the config asks, and giving it its role."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.config.schema import Config
from reportgen.config.source import ColumnOptions
from reportgen.core.errors import DataError
from reportgen.core.reading import ColumnReading, ColumnUse, Role
from reportgen.core.table import Column, Rows
from reportgen.data.cells.labels import without_unused_levels
from reportgen.data.cells.request import (
    AmbiguousError,
    CellError,
    Conventions,
    Request,
    conventions_of,
)
from reportgen.data.cells.together import ColumnOrError, attempt, for_columns
from reportgen.data.layout.tidy import blank_cells
from reportgen.data.raw import RawTable
from reportgen.data.roles import reason_to_set_aside
from reportgen.data.values import LARGEST_WHOLE

KEPT: tuple[Role, ...] = ("target", "feature", "split")
# Nothing of these columns' cells, not even a unit, may reach a report.
PRIVATE: tuple[Role, ...] = ("excluded", "not_listed", "identifier", "free_text")
_NO_OPTIONS = ColumnOptions.model_construct()


@dataclass(frozen=True)
class ColumnPlan:
    """What the config asks of each of a table's columns."""

    config: Config
    raw: RawTable
    positions: dict[str, int]
    in_models: set[str]
    listed: set[str]
    excluded: set[str]

    def given_role(self, name: str) -> Role | None:
        """None where the column's own cells decide."""
        config = self.config
        if name == config.target:
            return "target"
        if name in self.listed or name in self.in_models:
            return "feature"
        unwanted: Role | None = "not_listed" if self.listed else None
        unwanted = "excluded" if name in self.excluded else unwanted
        if name == config.split.column:
            return "split" if unwanted or config.split.method == "group" else "feature"
        return unwanted

    def read(self, name: str, conventions: Conventions) -> ColumnOrError:
        options = self.config.columns.get(name) or _NO_OPTIONS
        role = self.given_role(name)
        kind = options.kind or ("date" if options.date_format else None)
        request = Request(
            name,
            kind="number" if role == "target" else kind,
            markers=tuple(options.missing),
            decimal=options.decimal or self.config.data.decimal,
            date_format=options.date_format,
            needs_levels=role in KEPT,
            conventions=conventions,
        )
        outcome = attempt(self.raw, self.positions[name], request)
        is_group = role == "split" and self.config.split.method == "group"
        if is_group and not _tells_groups_apart(outcome):
            return attempt(self.raw, self.positions[name], replace(request, kind="category"))
        return outcome

    def read_all(self) -> dict[str, ColumnOrError]:
        """Every column once, then the ambiguous ones again in the light of the others."""
        config, rows = self.config, len(self.raw)

        def read(names: list[str], conventions: Conventions) -> dict[str, ColumnOrError]:
            return for_columns(
                lambda name: self.read(name, conventions), names, rows, config.compute.jobs
            )

        outcomes = read(list(self.positions), Conventions())
        told = {name for name, each in config.columns.items() if each.decimal}
        plain = (
            each.reading
            for name, each in outcomes.items()
            if isinstance(each, Column) and name not in told
        )
        doubtful = [name for name, each in outcomes.items() if isinstance(each, AmbiguousError)]
        outcomes |= read(doubtful, conventions_of(plain, self.raw.source.delimiter))
        for name, outcome in outcomes.items():
            if isinstance(outcome, CellError) and self.given_role(name) not in PRIVATE:
                raise outcome.located(self.raw, name)
        return outcomes

    def settle(
        self, name: str, outcome: ColumnOrError, rows: Rows | None
    ) -> tuple[Column | None, ColumnUse]:
        """The column on the used rows, and what becomes of it."""
        role = self.given_role(name)
        if isinstance(outcome, CellError):
            blank = blank_cells(self.raw.column(self.positions[name]))
            missing = int((blank if rows is None else blank[rows]).sum())
            reading = ColumnReading(name=name, kind=outcome.kind)
            return None, ColumnUse(reading=reading, role=role or "excluded", missing=missing)
        column = outcome if rows is None else without_unused_levels(outcome.take(rows))
        missing = int(np.count_nonzero(column.missing()))
        if role in KEPT and missing == len(column.values):
            if name in self.in_models or name == self.config.split.column:
                raise DataError(
                    f"{self.raw.source.name}, column '{name}': has no values, but the config "
                    "relies on it. Fill it, or use another column."
                )
            role = "empty"
        role = role or reason_to_set_aside(column, missing) or "feature"
        reading = ColumnReading(name=name, kind=column.kind) if role in PRIVATE else column.reading
        return column, ColumnUse(reading=reading, role=role, missing=missing)


def _tells_groups_apart(outcome: ColumnOrError) -> bool:
    """As numbers, long keys lose their last digits, and the odd key with a letter is lost."""
    if isinstance(outcome, CellError) or outcome.reading.stray_cells:
        return False
    return not (np.abs(outcome.values) >= LARGEST_WHOLE).any()
