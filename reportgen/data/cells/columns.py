"""From one column's raw cells to a typed column."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.core.reading import ColumnReading
from reportgen.core.record import Kind
from reportgen.core.table import Column, Floats
from reportgen.data.arrays import (
    MIXED,
    Cells,
    among,
    as_digits,
    as_text,
    blanked,
    decoded,
    from_texts,
    is_numeric,
    to_floats,
)
from reportgen.data.cells.date_forms import date_form_of
from reportgen.data.cells.dates import read_dates, read_formatted
from reportgen.data.cells.days import TICKS, Dates, dates_from_numbers, native_dates
from reportgen.data.cells.distinct import Distinct, Shapes
from reportgen.data.cells.durations import read_durations
from reportgen.data.cells.labels import read_labels
from reportgen.data.cells.numerals import numeral_of
from reportgen.data.cells.plain_numbers import PLAIN, read_plain
from reportgen.data.cells.quantities import Quantities, read_quantities
from reportgen.data.cells.request import PLAIN_CONVENTIONS, CellError, Request, are_few
from reportgen.data.cells.strays import check_strays
from reportgen.data.cells.zones import clock_of, on_trained_clock

NUMERIC_DATES = (None, "%Y", "%Y.%m", "%Y%m", "%Y%m%d")
QUARTERS = ("Q1", "Q2", "Q3", "Q4")
SLIPS = 3  # so few cells say nothing about their column, even if none can be read


def read_column(cells: Cells, request: Request) -> Column:
    """Raises CellError where the cells are ambiguous or contradict the request."""
    cells = as_digits(decoded(cells)) if request.private else decoded(cells)
    cells, marked = _without_markers(cells, request.markers)
    found = _interpret(cells, request)
    if isinstance(found, Dates) and request.trained:
        found = on_trained_clock(found, request.trained)
    if isinstance(found, Column):
        column = found
    else:
        values, changes = _without_marked_values(found, request)
        column, marked = Column(_reading(found, request), values), marked + changes
        if isinstance(found, Dates) and found.instants is not None:
            column = replace(column, instants=np.where(np.isnan(values), np.nan, found.instants))
        if isinstance(found, Quantities) and found.sides is not None:
            column = replace(column, sides=found.sides * np.isfinite(values))
        if (infinite := np.isinf(values)).any():
            reading = column.reading.model_copy(update={"infinite_cells": int(infinite.sum())})
            column = replace(column, reading=reading, values=np.where(infinite, np.nan, values))
    if request.markers:
        update = {"markers": list(request.markers), "marked_cells": marked}
        column = replace(column, reading=column.reading.model_copy(update=update))
    if label := request.variable.label:
        column = replace(column, reading=column.reading.model_copy(update={"label": label}))
    return column


def _interpret(cells: Cells, request: Request) -> Quantities | Dates | Column:
    kind = cells.type
    if request.kind in ("category", "text"):
        return read_labels(Distinct.of(as_text(cells)), request)
    if cells.null_count == len(cells):
        nothing = np.full(len(cells), np.nan)
        return Dates(nothing) if request.kind == "date" else Quantities(nothing)
    if pa.types.is_duration(kind):
        numbers = Quantities(to_floats(cells.cast(pa.int64())) / TICKS[kind.unit], symbol="s")
    elif is_numeric(kind) or pa.types.is_boolean(kind):
        # Through text, a decimal becomes the nearest float; Arrow's direct cast may miss it.
        numbers = Quantities(to_floats(as_text(cells) if pa.types.is_decimal(kind) else cells))
    elif (pa.types.is_temporal(kind) and hasattr(kind, "unit")) or pa.types.is_date(kind):
        if request.kind != "number":
            return _native_dates(cells)
        return _from_text(cells, request)
    else:
        return _from_text(cells, request)
    return _number_or_date(numbers, request) or _from_text(cells, request)


def _native_dates(cells: Cells) -> Dates:
    try:
        return native_dates(cells)
    except pa.ArrowInvalid:
        problem = "its time zone is not known here. Install the system's tzdata, or export offsets."
        raise CellError(0, problem, "date") from None


def _number_or_date(numbers: Quantities, request: Request) -> Quantities | Dates | None:
    if request.kind == "number":
        return numbers
    dates = None
    if numbers.symbol is None and request.date_format in NUMERIC_DATES:
        hint = request.date_format or request.conventions.date_format
        values, _ = _without_marked_values(numbers, request)
        dates = dates_from_numbers(values, request.name, request.kind == "date", hint)
    if dates is None:
        return None if request.kind == "date" else numbers
    return replace(dates, strays=numbers.strays)


def _from_text(cells: Cells, request: Request) -> Quantities | Dates | Column:
    texts = as_text(cells)
    known = to_floats(pc.struct_field(cells, "number")) if cells.type == MIXED else None
    plain = read_plain(texts, request) if known is None else None
    if plain and (found := _number_or_date(plain, request)):
        return found
    shapes = Shapes(Distinct.of(texts))
    if shapes.is_prose and request.kind is None:
        return read_labels(shapes.distinct, request)
    if known is None and (lengths := read_durations(shapes, request)):
        return _checked(lengths, shapes, request)
    numbers = _numbers(texts, shapes, known, request)
    if numbers and (numbers.symbol or "").upper() in QUARTERS and request.kind != "number":
        numbers = None  # 2024 Q1 is a date, and no number with a unit
    if numbers and (found := _number_or_date(numbers, request)):
        return _checked(found, shapes, request)
    if dates := _dates(shapes, request):
        return _checked(dates, shapes, request)
    return read_labels(shapes.distinct, request)


def _numbers(
    texts: Cells, shapes: Shapes, known: Floats | None, request: Request
) -> Quantities | None:
    if request.kind == "date":  # then only such numbers as 20240131 are of interest
        with suppress(CellError):
            return _numbers(texts, shapes, known, replace(request, kind=None))
        return None
    if known is None:
        return read_quantities(shapes, request, np.empty(0))
    is_known = ~np.isnan(known)
    rest = Shapes(Distinct.of(blanked(texts, is_known)))
    if (numbers := read_quantities(rest, request, known[is_known])) is None:
        return None
    if numbers.symbol == "%" and is_known.any():
        row, text = rest.distinct.example(rest.filled[rest.ids])
        problem = f"'{text}' is text among true numbers, which hold 5% as 0.05. Retype it."
        raise CellError(row, problem, "number")
    return replace(numbers, values=np.where(is_known, known, numbers.values))


def _dates(shapes: Shapes, request: Request) -> Dates | None:
    if request.date_format:
        return read_formatted(shapes, request.date_format, request)
    dates = read_dates(shapes, request)
    if dates is None and request.kind == "date":
        # A training table may have needed a format of its own. Otherwise, nothing is readable.
        return read_formatted(shapes, request.conventions.date_format or "%Y-%m-%d", request)
    return dates


def _checked(found: Quantities | Dates, shapes: Shapes, request: Request) -> Quantities | Dates:
    """Refuses a column that has lost more than a few scattered cells."""
    if not found.strays:
        return found
    is_unread = np.isnan(found.values)
    read = len(is_unread) - int(is_unread.sum())
    codes = shapes.distinct.codes
    unread = np.zeros(len(shapes.ids), bool)
    unread[codes[is_unread & (codes >= 0)]] = True
    unread &= shapes.filled[shapes.ids]
    row, text = shapes.distinct.example(unread)
    is_hopeless = found.strays > SLIPS and not read
    if isinstance(found, Quantities):
        if is_hopeless:
            raise CellError(row, f"'{text}' is not a number, and this column must hold numbers.")
        check_strays(shapes, unread, request, "number")
        return found
    remedy = f"Set columns.{request.name}.date_format to fit."
    if request.date_format and not are_few(found.strays, found.strays + read):
        raise CellError(
            row, f"'{text}' is not a date in the format {request.date_format}. {remedy}"
        )
    if is_hopeless:
        raise CellError(row, f"'{text}' is not a date in a known format. {remedy}")
    if not request.date_format:  # 0000-00-00 and 9999-12-31 stand for no date, however often
        unread &= ~shapes.texts_in(list(shapes.judge(date_form_of)))
    check_strays(shapes, unread, request, "date")
    return found


def _reading(found: Quantities | Dates, request: Request) -> ColumnReading:
    details: dict[str, Any]
    if isinstance(found, Quantities):
        details = {"kind": "number", "decimal": found.decimal, "symbol": found.symbol}
        details |= found.notes
    else:
        details = {"kind": "date", "date_format": found.date_format}
        details |= {"time_of_day": found.time_of_day, "last_year": found.last_year}
        details |= clock_of(found)
    if found.strays:
        read = np.count_nonzero(~np.isnan(found.values))
        details["stray_share"] = found.strays / (found.strays + read)
    return ColumnReading(name=request.name, stray_cells=found.strays, **details)


def _without_markers(cells: Cells, markers: tuple[str, ...]) -> tuple[Cells, int]:
    """Blanks the cells that are written as a marker is, before they can sway the column's kind."""
    if not markers or not len(cells):
        return cells, 0
    spellings = [spelling for each in markers for spelling in (each.strip(), f"{each}.0")]
    texts = pc.utf8_trim_whitespace(as_text(cells))
    marked = among(texts, spellings)
    return blanked(cells, marked), int(marked.sum())


def _without_marked_values(found: Quantities | Dates, request: Request) -> tuple[Floats, int]:
    """Blanks the cells that equal a marker in value, as -200,0 does -200."""
    if not request.markers:
        return found.values, 0
    kind: Kind = "number" if isinstance(found, Quantities) else "date"
    marked = np.isin(found.values, marker_values(request.markers, request.name, kind))
    return np.where(marked, np.nan, found.values), int(marked.sum())


@lru_cache(maxsize=64)  # asked at each reading of the column, and for each batch of new rows
def marker_values(markers: tuple[str, ...], name: str, kind: Kind) -> Floats:
    """Each is read by itself, since one marker's format says nothing of the next one's."""
    request = Request(name, kind, conventions=PLAIN_CONVENTIONS)
    values = []
    for marker in markers:
        if kind == "number" and marker.isascii() and PLAIN["."].fullmatch(marker):
            values.append(float(marker))
        elif any(map(str.isdigit, marker)) or numeral_of(marker):
            with suppress(CellError):
                values.append(read_column(from_texts([marker]), request).values[0])
    return np.array(values)
