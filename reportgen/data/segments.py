"""Dividing a typed table by the values of one column."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from reportgen.core.reading import ColumnReading, SourceReading
from reportgen.core.table import Column
from reportgen.core.terms import MISSING_LEVEL
from reportgen.data.arrays import Mask
from reportgen.data.cells.labels import label_key
from reportgen.data.cells.request import Request
from reportgen.data.cells.together import ColumnOrError, read_or_error
from reportgen.data.raw import RawTable
from reportgen.data.typed import TypedTable

# These count cells of the whole table, so they are neither true of a segment nor its business.
_CELL_COUNTS = [
    name for name in ColumnReading.model_fields if "cells" in name or name == "stray_share"
]
_ROW_COUNTS = ("empty_rows", "note_rows", "hidden_rows", "pages")


def read_by_column(
    found: ColumnOrError, raw: RawTable, position: int, request: Request
) -> ColumnOrError:
    """Numbers and dates stay so, unless that would lose a value, as it would 007 or 12b."""
    if isinstance(found, Column) and found.kind == "date" and not found.reading.stray_cells:
        return found
    labels = read_or_error(raw, position, replace(request, kind="category"))
    if isinstance(found, Column) and found.kind == "number" and isinstance(labels, Column):
        return found if set(as_labels(found).levels) == set(labels.levels) else labels
    return labels


def as_labels(column: Column) -> Column:
    """Any column as a category."""
    if column.kind == "category":
        return column
    known = ~column.missing()
    distinct, codes = np.unique(column.values[known], return_inverse=True)
    values = np.full(len(known), -1, np.int32)
    values[known] = codes
    levels = tuple(_written(value, column.reading) for value in distinct.tolist())
    return Column(ColumnReading(name=column.name, kind="category"), values, levels)


def segments_of(column: Column) -> Column:
    """A level for each segment. Rows without a value are a segment too, so none is lost."""
    labels = as_labels(column)
    if not labels.has_gaps:
        return labels
    levels = list(labels.levels)
    keys = list(map(label_key, levels))
    if MISSING_LEVEL not in keys:
        keys.append(MISSING_LEVEL)
        levels.append(MISSING_LEVEL)
    values = np.where(labels.missing(), keys.index(MISSING_LEVEL), labels.values)
    return Column(labels.reading, values.astype(np.int32), tuple(levels))


def segment_table(typed: TypedTable, rows: Mask) -> TypedTable:
    """Some of the rows, with no trace of the others but the gaps in their line numbers."""
    table = typed.take(rows)
    ends = [*table.file_starts.values(), len(table)][1:]
    spans = zip(table.file_starts.items(), ends, strict=False)
    starts = {file: start for (file, start), end in spans if start < end}
    counts = {name: SourceReading.model_fields[name].default for name in _ROW_COUNTS}
    source = table.source.model_copy(update={**counts, "files": len(starts) or 1})
    columns = {name: _on_its_own(column) for name, column in table.columns.items()}
    return replace(table, columns=columns, source=source, file_starts=starts)


def _on_its_own(column: Column) -> Column:
    levels = set(column.levels)
    labels = {code: name for code, name in column.reading.value_labels.items() if name in levels}
    changes = {**dict.fromkeys(_CELL_COUNTS, 0), "value_labels": labels}
    return replace(column, reading=column.reading.model_copy(update=changes))


def _written(value: float, reading: ColumnReading) -> str:
    if reading.kind == "number":
        return str(int(value)) if value.is_integer() else repr(value)
    moment = datetime(1970, 1, 1) + timedelta(days=value)
    if reading.time_of_day:
        return moment.time().isoformat()
    return moment.isoformat(" ").removesuffix(" 00:00:00")
