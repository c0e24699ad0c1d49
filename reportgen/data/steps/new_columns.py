"""Derived columns, made in the same way for the training table, new rows and scenarios."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.core.days import SECONDS_IN_A_DAY
from reportgen.core.errors import DataError
from reportgen.core.expression import parse_expression
from reportgen.core.personal import mask_personal
from reportgen.core.reading import ColumnReading, Step, Steps
from reportgen.core.record import Kind
from reportgen.core.syntax import ExpressionError
from reportgen.core.table import Column, Columns
from reportgen.data.arrays import Cells, Mask, from_numpy, from_texts
from reportgen.data.cells.columns import marker_values, read_column
from reportgen.data.cells.labels import KnownLevels, without_unused_levels
from reportgen.data.cells.request import CellError, Request
from reportgen.data.steps.operands import Operand
from reportgen.data.steps.walker import Walker

HashOf = Callable[[str], str] | None


def as_column(found: Operand, request: Request, rows: int) -> Column:
    """The values become what `request` asks, as a source's would."""
    found = replace(found, values=np.ascontiguousarray(np.broadcast_to(found.values, rows)))
    kind = "category" if request.private else request.kind
    is_time = found.type in ("date", "clock") and not request.private
    if found.type == "text" and kind in (None, "category"):
        column = _as_labels(found, request)
    elif is_time and kind in (None, "date"):
        column = _as_times(found, request)
    elif is_time or found.type == "text":
        column = read_column(_as_cells(found), request)
    else:
        column = read_column(
            from_numpy(found.values + 0.0), replace(request, kind=kind or "number")
        )
    return replace(column, reading=column.reading.model_copy(update={"private": request.private}))


def _as_labels(found: Operand, request: Request) -> Column:
    """They stay as the config spells them, so 'none' is a level unless `missing` lists it."""
    markers = {each.strip() for each in request.markers}
    marked = np.array([*(level in markers for level in found.levels), False])[found.values]
    codes = np.where(marked, -1, found.values).astype(np.int32)
    return without_unused_levels(Column(_reading(request, "category", marked), codes, found.levels))


def _as_times(found: Operand, request: Request) -> Column:
    marked = np.isin(found.values, marker_values(request.markers, request.name, "date"))
    reading = _reading(request, "date", marked, time_of_day=found.type == "clock")
    return Column(reading, np.where(marked, np.nan, found.values))


def _reading(request: Request, kind: Kind, marked: Mask, **more: Any) -> ColumnReading:
    markers, count = list(request.markers), int(marked.sum())
    return ColumnReading(name=request.name, kind=kind, markers=markers, marked_cells=count, **more)


def _as_cells(found: Operand) -> Cells:
    if found.type == "text":
        return from_texts([*found.levels, ""]).take(
            from_numpy(found.values % (len(found.levels) + 1))
        )
    seconds = np.round(found.values * SECONDS_IN_A_DAY).astype("M8[s]")
    texts = np.where(found.missing(), "", np.datetime_as_string(seconds, unit="auto"))
    return from_texts(texts.tolist())


def with_derived(steps: Steps, columns: Columns, rows: int, hash_of: HashOf) -> Columns:
    """Adds each derived column that is not given, and whose ingredients are."""
    columns = dict(columns)
    for step in steps.derive:
        reading = step.reading
        assert reading
        if reading.name not in columns and all(name in columns for name in step.inputs):
            found = _value(step, Walker(columns, hash_of))
            request = Request(
                reading.name,
                reading.kind,
                tuple(reading.markers),
                decimal=reading.decimal,
                date_format=reading.date_format,
                private=reading.private,
            )
            try:
                columns[reading.name] = as_column(found, request, rows)
            except CellError as error:
                raise _unsuited(step, error) from None
    return columns


def doubtful_sources(steps: Steps, names: list[str], columns: Columns) -> dict[str, Mask]:
    """Cautions for the cells that `names` are derived from, since a test hides a bad one."""
    cautions, needed = {}, steps.behind(names)
    for step in (step for name, step in steps.derived.items() if name in needed):
        for name in (name for name in step.inputs if name not in steps.derived):
            column = columns[name]
            cautions[f"missing or unreadable: {name}"] = column.missing()
            if name in step.seen:
                known = step.seen[name]
                codes = KnownLevels(known).match(column).values
                cautions[f"unseen level: {name}"] = codes >= len(known)
    return cautions


def outside_where(steps: Steps, columns: Columns, rows: int, hash_of: HashOf) -> Mask:
    """The rows that are known to fail it. New rows may lack its columns, the target above all."""
    if steps.where is None:
        return np.zeros(rows, bool)
    filled = {name: column for name, column in columns.items() if not _is_awaited(column, steps)}
    found = _value(steps.where, Walker(filled, hash_of, blank_is_unknown=False))
    return np.broadcast_to(found.values == 0, rows)


def _value(step: Step, walker: Walker) -> Operand:
    try:
        return walker.value(parse_expression(step.expression))
    except ExpressionError as error:  # a column of 0 and 1 may now hold other numbers
        raise _unsuited(step, error) from None


def _unsuited(step: Step, error: Exception) -> DataError:
    return DataError(f"The new rows do not suit `{step.shown}`: {mask_personal(str(error))}")


def _is_awaited(column: Column, steps: Steps) -> bool:
    return column.name in steps.telling and bool(column.missing().all())
