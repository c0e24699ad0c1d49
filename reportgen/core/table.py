"""A typed table, held a column at a time so that no stage needs a second copy."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.dated import DatedRows
from reportgen.core.reading import ColumnReading, ColumnUse, SourceReading, Weighting
from reportgen.core.record import Kind

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]
Selection = Rows | slice
MOST_WEEKS = 53  # beside its year, a week counts as this part of one

MIN_TIMESTAMPS = 4  # with fewer, a column cannot put the rows in order of time


def count_of(rows: Selection) -> int:
    return rows.stop - rows.start if isinstance(rows, slice) else len(rows)


def count_distinct(values: NDArray[Any]) -> int:
    """Among a column's values, less the missing ones."""
    return len(np.unique(values[~_are_missing(values)]))


def _are_missing(values: NDArray[Any]) -> NDArray[np.bool_]:
    return np.isnan(values) if values.dtype.kind == "f" else values < 0


@dataclass(frozen=True, eq=False)
class Column:
    """One column. `values` is contiguous, may be read-only, and holds:

    number          float64, finite or NaN
    date            float64 days since 1970-01-01 (a time of day is a fraction of one), or NaN
    category, text  int32 positions in `levels`, or -1
    """

    reading: ColumnReading
    values: NDArray[Any]
    levels: tuple[str, ...] = ()
    # What hashed levels stand for. Only to know rows and people again, and never stored.
    plain_levels: tuple[str, ...] = field(default=(), repr=False)
    # Of times with an offset, whose `values` are local: the same moments in UTC.
    instants: Floats | None = field(default=None, repr=False)
    # Of numbers with cells such as >90: 1 where the true value lies above a limit, -1 below, or 0.
    sides: NDArray[np.int8] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for name, by_row in ("instants", self.instants), ("sides", self.sides):
            if by_row is not None and len(by_row) != len(self.values):
                object.__setattr__(self, name, None)  # `replace` has given it other rows

    @property
    def name(self) -> str:
        return self.reading.name

    @property
    def kind(self) -> Kind:
        return self.reading.kind

    def missing(self) -> NDArray[np.bool_]:
        return _are_missing(self.values)

    @cached_property
    def has_gaps(self) -> bool:
        return bool(self.missing().any())

    def level_counts(self) -> Rows:
        """A category's blank rows, then the rows of each level."""
        return np.bincount(self.values + 1, minlength=len(self.levels) + 1)

    def take(self, rows: Rows) -> "Column":
        instants = None if self.instants is None else self.instants[rows]
        sides = None if self.sides is None else self.sides[rows]
        return replace(self, values=self.values[rows], instants=instants, sides=sides)

    @property
    def was_halved(self) -> NDArray[np.bool_]:
        """The rows of cells such as <1, which are read as 0.5."""
        is_below = self.sides is not None and self.reading.halves_limits and self.sides < 0
        return is_below & (self.values > 0)

    def at_limits(self) -> "Column":
        """With each limit as it was written."""
        return replace(self, values=np.where(self.was_halved, 2, 1) * self.values)


Columns = dict[str, Column]


def file_of_row(file_starts: dict[str, int], row: int) -> str | None:
    """Which of a glob's files a row came from; None where there is one source."""
    return next((name for name, start in reversed(file_starts.items()) if start <= row), None)


@dataclass(frozen=True, eq=False)
class Table:
    columns: Columns
    row_numbers: NDArray[np.int64]  # each row's line or row in its source, from 1
    source: SourceReading
    file_starts: dict[str, int] = field(default_factory=dict)  # a glob's files: first row of each


@dataclass(frozen=True, eq=False)
class Arrangement:
    """How the rows came about, as found or as the config says."""

    time: str | None = None
    time_parts: tuple[str, ...] = ()  # the week, month or quarter, and the day, that go with a year
    times: Floats | None = None  # per row: a date's days, or years with their fractions
    series: tuple[str, ...] = ()  # the columns that, with the time, name each row
    groups: str | None = None
    group_codes: Rows | None = None  # per row, from 0
    nested: tuple[str, ...] = ()  # the features that never vary within a group
    are_blocks: bool = False  # the key is a feature, and the config did not name it

    @property
    def group_count(self) -> int:
        return 0 if self.group_codes is None else int(self.group_codes.max()) + 1


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows that have a target, and the columns that have a part to play."""

    table: Table  # also constant and (mostly) empty columns, to describe; never IDs or excluded
    target: str
    features: list[str]
    uses: list[ColumnUse]  # every column of the source, in its order
    rows_read: int
    newest_date: float | None = None  # in any date column, used or not
    newest_instant: float | None = None  # its end in UTC, where that column has offsets
    arrangement: Arrangement = field(default_factory=Arrangement)
    weighting: list[Weighting] = field(default_factory=list)
    dated: DatedRows | None = None  # for a forecast

    @property
    def columns(self) -> Columns:
        return self.table.columns

    @property
    def private(self) -> list[str]:
        return [use.reading.name for use in self.uses if use.reading.private]

    @property
    def y(self) -> Floats:
        return self.columns[self.target].values

    def weights(self, rows: Selection) -> Floats | None:
        """How much each row counts in a score."""
        named = (each.column for each in self.weighting if each.key == "weights")
        return next((self.columns[name].values[rows] for name in named), None)

    @property
    def modelled(self) -> list[Column]:
        return [self.columns[name] for name in (self.target, *self.features)]
