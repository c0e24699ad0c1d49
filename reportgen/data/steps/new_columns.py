"""Derived columns, made in the same way for the training table, new rows and scenarios."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from reportgen.core.errors import DataError
from reportgen.core.expression import parse_expression
from reportgen.core.reading import ColumnReading, Step, Steps
from reportgen.core.syntax import ExpressionError
from reportgen.core.table import Column, Columns
from reportgen.data.arrays import Mask, from_numpy
from reportgen.data.cells.columns import read_column
from reportgen.data.cells.labels import KnownLevels, without_unused_levels
from reportgen.data.cells.request import Request
from reportgen.data.steps.operands import Operand
from reportgen.data.steps.walker import Walker

HashOf = Callable[[str], str] | None


def as_column(found: Operand, request: Request, rows: int) -> Column:
    """Numbers become what `request` asks, as a source's numbers would."""
    values = np.ascontiguousarray(np.broadcast_to(found.values, rows))
    if found.type == "text":
        reading = ColumnReading(name=request.name, kind="category")
        column = without_unused_levels(Column(reading, values.astype(np.int32), found.levels))
    elif found.type in ("date", "clock") and not request.private:
        reading = ColumnReading(name=request.name, kind="date", time_of_day=found.type == "clock")
        column = Column(reading, values)
    else:
        kind = "category" if request.private else request.kind or "number"
        column = read_column(from_numpy(values + 0.0), replace(request, kind=kind))
    return replace(column, reading=column.reading.model_copy(update={"private": request.private}))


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
                date_format=reading.date_format,
                private=reading.private,
            )
            columns[reading.name] = as_column(found, request, rows)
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
        raise DataError(f"The new rows do not suit `{step.shown}`: {error}") from None


def _is_awaited(column: Column, steps: Steps) -> bool:
    return column.name in steps.telling and bool(column.missing().all())
