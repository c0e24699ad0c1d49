"""Typing new rows: in their own formats where those are plain, else in the training table's."""

from dataclasses import replace

import numpy as np

from reportgen.config.source import Source
from reportgen.core.errors import DataError
from reportgen.core.names import find_name, suggest_column
from reportgen.core.reading import ColumnReading
from reportgen.core.record import Kind
from reportgen.core.table import Column, Columns
from reportgen.data.cells.labels import KnownLevels
from reportgen.data.cells.missing_codes import without_trained_codes
from reportgen.data.cells.request import (
    AmbiguousError,
    CellError,
    Conventions,
    Request,
    conventions_of,
    order_of,
)
from reportgen.data.cells.together import ColumnOrError, for_columns, read_or_error
from reportgen.data.raw import RawTable, place_in

PLAINLY = "Write numbers as 1234.5000 and dates as 2024-01-31."


def request_for(stored: ColumnReading, conventions: Conventions | None = None) -> Request:
    conventions = replace(conventions or Conventions(), date_format=stored.date_format)
    markers = tuple(stored.markers)
    request = Request(stored.name, stored.kind, markers, conventions=conventions, trained=stored)
    return replace(request, private=stored.private)


class NewRowReader:
    """Types one source's batches, and sees that they are all read alike."""

    def __init__(
        self,
        expected: list[ColumnReading],
        levels: dict[str, list[str]],
        source: Source,
        jobs: int | None,
    ) -> None:
        self.stored = {reading.name: reading for reading in expected}
        self.levels = {name: KnownLevels(known) for name, known in levels.items() if known}
        self.decimal, self.jobs = source.decimal, jobs
        self.positions: dict[str, int] = {}
        self.earlier: dict[str, ColumnReading] = {}  # the formats of this source's earlier batches

    def read(self, raw: RawTable) -> Columns:
        self.positions = self.positions or self._find_columns(raw)

        def read(name: str, conventions: Conventions | None = None) -> ColumnOrError:
            request = replace(request_for(self.stored[name], conventions), decimal=self.decimal)
            return read_or_error(raw, self.positions[name], request)

        by_name = for_columns(read, list(self.stored), len(raw), self.jobs)
        plain = [each.reading for each in by_name.values() if isinstance(each, Column)]
        delimiter = raw.source.delimiter if len(raw.header) > 1 else None
        own = conventions_of([*plain, *self.earlier.values()], delimiter)
        restyled = {each.kind for each in plain if _contradicts(each, self.stored[each.name])}
        columns = {}
        for name, found in by_name.items():
            if isinstance(found, AmbiguousError):
                found = read(name, self._conventions(name, own, restyled, delimiter))
            if isinstance(found, AmbiguousError):
                found = CellError(found.row, f"{found.problem} {PLAINLY}")
            if isinstance(found, CellError):
                raise found.located(raw, name)
            self._check(found, raw)
            if found.kind == "number":
                found = without_trained_codes(found, self.stored[name])
            if name in self.levels and found.kind == "category":
                found = self.levels[name].match(found)
            if self.stored[name].private:
                found = replace(found, reading=found.reading.model_copy(update={"private": True}))
            columns[name] = found
        return columns

    def _conventions(
        self, name: str, own: Conventions, restyled: set[Kind], delimiter: str | None
    ) -> Conventions:
        """How to take a column whose cells leave its format open."""
        if name in self.earlier:
            return _as_before(self.earlier[name], own, None)
        if self.stored[name].kind in restyled:
            return own  # where other columns have changed format, the stored ones are no guide
        return _as_before(self.stored[name], own, delimiter)

    def _find_columns(self, raw: RawTable) -> dict[str, int]:
        names = {name: index for index, name in enumerate(raw.names())}
        # The training table's `x` and `X` cannot both be this table's `x`.
        spare = dict.fromkeys(name for name in names if name not in self.stored)
        found = {name: name if name in names else find_name(name, spare) for name in self.stored}
        if lacking := [name for name, match in found.items() if match is None]:
            listed = ", ".join(f"'{name}'" for name in lacking[:20])
            offer = suggest_column(lacking[0], spare) if spare else ""
            raise DataError(
                f"{raw.source.name}: has no column {listed}, which the model needs. Add or rename "
                f"it. {offer}".strip()
            )
        return {name: names[match] for name, match in found.items() if match}

    def _check(self, column: Column, raw: RawTable) -> None:
        reading, stored = column.reading, self.stored[column.name]
        place = f"{raw.source.name}, column '{column.name}'"
        if _contradicts(reading, self.earlier.get(column.name, reading)):
            first = place_in(raw.source, raw.row_numbers[0])
            raise DataError(f"{place}: changes format somewhere after {first}. {PLAINLY}")
        if reading.decimal or order_of(reading.date_format):
            self.earlier[column.name] = reading
        if reading.time_of_day != stored.time_of_day and not column.missing().all():
            wanted = "clock times" if stored.time_of_day else "dates"
            raise DataError(f"{place}: should hold {wanted}, as it did in training.")
        if _changes_unit(column, stored):
            now, before = (f"in {s}" if s else "bare" for s in (reading.symbol, stored.symbol))
            raise DataError(
                f"{place}: its numbers are {now}, but were {before} in training, so they may be "
                "on another scale. Write them as the training table did."
            )


def _as_before(before: ColumnReading, own: Conventions, delimiter: str | None) -> Conventions:
    point = before.decimal or own.point
    if point == "," and own.point == "." and delimiter == "," and not before.trimmed_cells:
        point = None  # the training table says 1234, and a plain CSV says 1.234
    trimmed = own.trimmed
    if before.trimmed_cells:
        trimmed = ","
    elif before.decimal == ".":
        trimmed = "."
    return Conventions(
        point,
        comma=before.decimal or own.comma,
        trimmed=trimmed,
        order=order_of(before.date_format) or own.order,
        is_informed=True,
    )


def _contradicts(reading: ColumnReading, before: ColumnReading) -> bool:
    marks = {reading.decimal, before.decimal} - {None}
    orders = {order_of(reading.date_format), order_of(before.date_format)} - {None}
    return len(marks) > 1 or len(orders) > 1


def _changes_unit(column: Column, stored: ColumnReading) -> bool:
    now, before = column.reading.symbol, stored.symbol
    if now and before:
        return now != before
    if now == "%":
        return "%" not in column.name
    # A spreadsheet holds 58% as 0.58.
    return before == "%" and bool(0 < np.fmax.reduce(np.abs(column.values), initial=0) <= 1)
