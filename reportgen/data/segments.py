"""Dividing a typed table by the values of one column."""

import hmac
from dataclasses import replace

import numpy as np

from reportgen.core.days import moment_of
from reportgen.core.reading import ColumnReading, SourceReading, Step, Steps
from reportgen.core.table import Column
from reportgen.core.terms import MISSING_LEVEL
from reportgen.data.arrays import Mask
from reportgen.data.cells.labels import label_key
from reportgen.data.cells.request import Request
from reportgen.data.cells.together import ColumnOrError, read_or_error
from reportgen.data.private.hashes import hashed_step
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
    steps = table.source.steps and _withheld(table.source.steps, table)
    source = table.source.model_copy(update={**counts, "files": len(starts) or 1, "steps": steps})
    columns = {
        name: replace(column, reading=_on_its_own(column.reading, column.levels))
        for name, column in table.columns.items()
    }
    return replace(table, columns=columns, source=source, file_starts=starts)


def with_digests(typed: TypedTable, key: bytes) -> TypedTable:
    """So that a segment can tell that a step has changed, without holding its words."""

    def marked(step: Step) -> Step:
        words = hashed_step(step, key).expression.encode(errors="replace")
        digest = hmac.new(key, b" ".join(words.split()), "sha256").hexdigest()
        return step.model_copy(update={"digest": digest})

    steps = typed.source.steps and typed.source.steps.with_each(marked)
    return replace(typed, source=typed.source.model_copy(update={"steps": steps}))


def _withheld(steps: Steps, table: TypedTable) -> Steps:
    """Any expression may quote another segment's values, and every count is of the whole table."""

    def own(reading: ColumnReading) -> ColumnReading:
        return _on_its_own(reading, table.columns[reading.name].levels)

    def unspoken(step: Step) -> Step:
        silence = {"shown": "", "unmatched": [], "blank_rows": 0, "undefined_rows": 0}
        silence |= {"seen": {}}
        return step.model_copy(update={**silence, "reading": step.reading and own(step.reading)})

    rows = dict.fromkeys(("rows_before", "rows_kept"), len(table))
    readings = list(map(own, steps.readings))
    return steps.with_each(unspoken).model_copy(update={**rows, "readings": readings})


def _on_its_own(reading: ColumnReading, levels: tuple[str, ...]) -> ColumnReading:
    present = set(levels)
    labels = {code: name for code, name in reading.value_labels.items() if name in present}
    return reading.model_copy(update={**dict.fromkeys(_CELL_COUNTS, 0), "value_labels": labels})


def _written(value: float, reading: ColumnReading) -> str:
    if reading.kind == "number":
        return str(int(value)) if value.is_integer() else repr(value)
    moment = moment_of(value)
    if reading.time_of_day:
        return moment.time().isoformat()
    return moment.isoformat(" ").removesuffix(" 00:00:00")
