"""Typing every column of a table, as the config asks."""

from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.config.schema import Config
from reportgen.config.source import ColumnOptions
from reportgen.core.reading import ColumnReading, Role
from reportgen.core.table import Column, Columns
from reportgen.data.cells.request import (
    AmbiguousError,
    CellError,
    Conventions,
    Request,
    conventions_of,
)
from reportgen.data.cells.strays import too_many_outcomes
from reportgen.data.cells.together import ColumnOrError, for_columns, read_or_error
from reportgen.data.layout.tidy import blank_cells
from reportgen.data.private.births import noting_births
from reportgen.data.private.finding import is_private
from reportgen.data.raw import RawTable
from reportgen.data.roles.clocks import ISO_WEEK
from reportgen.data.roles.given import KEPT, UNDESCRIBED, given_roles
from reportgen.data.segments import read_by_column
from reportgen.data.steps.binding import names_in
from reportgen.data.too_wide import FeatureCount, can_be_counted
from reportgen.data.typed import TypedTable
from reportgen.data.values import LARGEST_WHOLE

COLUMNS_AT_ONCE = 1000
_NO_OPTIONS = ColumnOptions.model_construct()


def type_columns(
    config: Config, raw: RawTable, positions: dict[str, int], most_terms: int | None
) -> TypedTable:
    """Every column once, then the ambiguous ones again in the light of the others."""
    roles = given_roles(config, positions)

    def read(name: str, conventions: Conventions) -> ColumnOrError:
        request = _request(config, name, roles.get(name), conventions)
        found = read_or_error(raw, positions[name], request)
        if roles.get(name) == "target" and _holds_no_numbers(found):
            words = read_or_error(raw, positions[name], replace(request, kind="category"))
            if not isinstance(words, Column):
                return found
            count = len(words.levels)
            may_be_narrowed = config.where and config.target in names_in(config.where)
            if count == 2 or (count > 2 and may_be_narrowed):
                return words
            return too_many_outcomes(words) or found
        options = config.columns.get(name) or _NO_OPTIONS
        cells = partial(raw.column, positions[name])
        if roles.get(name) != "target" and is_private(name, found, cells, options):
            return _as_private(found, raw, positions[name], request)
        if options.private is None and not config.forecast and isinstance(found, Column):
            found = noting_births(found)
        if config.by and name == config.by.column:
            return read_by_column(found, raw, positions[name], request)
        is_group = roles.get(name) == "split" and config.split.method == "group"
        if (is_group and not _tells_groups_apart(found)) or (config.forecast and _are_weeks(found)):
            return read_or_error(raw, positions[name], replace(request, kind="category"))
        return found

    def read_each(names: list[str], conventions: Conventions) -> dict[str, ColumnOrError]:
        return for_columns(
            lambda name: read(name, conventions), names, len(raw), config.compute.jobs
        )

    count = None
    if most_terms and len(positions) > most_terms and can_be_counted(config):
        target = read(config.target, Conventions())
        if isinstance(target, Column):
            count = FeatureCount(config, target, most_terms, raw.source.name)
    names = list(positions)
    by_name: dict[str, ColumnOrError] = {}
    for start in range(0, len(names), COLUMNS_AT_ONCE):
        batch = read_each(names[start : start + COLUMNS_AT_ONCE], Conventions())
        by_name |= batch
        if count:
            count.add(batch.values())
    told = {name for name, options in config.columns.items() if options.decimal}
    settled = [each.reading for each in by_name.values() if isinstance(each, Column)]
    witnesses = [reading for reading in settled if reading.name not in told]
    doubtful = [name for name, each in by_name.items() if isinstance(each, AmbiguousError)]
    by_name |= read_each(doubtful, conventions_of(witnesses, raw.source.delimiter))

    columns, unreadable = {}, {}
    for name, found in by_name.items():
        if isinstance(found, Column):
            columns[name] = found
        elif roles.get(name) in UNDESCRIBED:
            unreadable[name] = found.located(raw, name)
            gaps = np.where(blank_cells(raw.column(positions[name])), np.nan, 0)
            columns[name] = Column(ColumnReading(name=name, kind=found.kind), gaps)
        else:
            raise found.located(raw, name)
    return TypedTable(columns, raw.row_numbers, raw.source, raw.file_starts, unreadable)


def labelled_for_steps(
    config: Config, typed: TypedTable, raw: RawTable, positions: dict[str, int]
) -> Columns:
    """Nearly unique text has no levels, but `where` and `derive` need them."""
    expressions = filter(None, [config.where, *config.derive.values()])
    labelled = {}
    for name in {name for each in expressions for name in names_in(each)} & set(positions):
        if typed.columns[name].kind == "text" and name not in typed.unreadable:
            request = replace(_request(config, name, None, Conventions()), kind="category")
            found = read_or_error(raw, positions[name], request)
            assert isinstance(found, Column)  # any cell is a label
            private = {"private": typed.columns[name].reading.private}
            labelled[name] = replace(found, reading=found.reading.model_copy(update=private))
    return labelled


def _request(config: Config, name: str, role: Role | None, conventions: Conventions) -> Request:
    options = config.columns.get(name) or _NO_OPTIONS
    kind = options.kind or ("date" if options.date_format else None)
    return Request(
        name,
        kind="number" if role == "target" else kind,
        markers=tuple(options.missing),
        decimal=options.decimal or config.data.decimal,
        date_format=options.date_format,
        needs_levels=role in KEPT,
        is_target=role == "target",
        conventions=conventions,
    )


def _are_weeks(found: ColumnOrError) -> bool:
    """In a single series each comes once, so they pass for identifiers and get no levels."""
    if not (isinstance(found, Column) and found.kind == "text"):
        return False
    return any(ISO_WEEK.fullmatch(each or "") for each in found.levels)


def _as_private(
    found: ColumnOrError, raw: RawTable, position: int, request: Request
) -> ColumnOrError:
    """Labels, whatever they looked like: a card number is no quantity."""
    was_number = isinstance(found, Column) and found.kind == "number"
    if not (isinstance(found, Column) and found.kind == "text"):
        found = read_or_error(raw, position, replace(request, kind="category", private=True))
    if isinstance(found, CellError):
        return found
    # A Stata or SPSS file's labels are the people's names.
    reading = found.reading.model_copy(update={"private": True, "value_labels": {}})
    column = replace(found, reading=reading)
    return _in_order_of_size(column) if was_number else column


def _in_order_of_size(column: Column) -> Column:
    """9 before 10, so that a split by groups is the same whether or not they are private."""
    levels = sorted(column.levels, key=lambda level: (len(level), level))
    position = {level: code for code, level in enumerate(levels)}
    codes = np.array([*(position[level] for level in column.levels), -1], np.int32)
    return replace(column, values=codes[column.values], levels=tuple(levels))


def _holds_no_numbers(found: ColumnOrError) -> bool:
    if isinstance(found, CellError):
        return not isinstance(found, AmbiguousError)
    return bool(found.missing().all())


def _tells_groups_apart(found: ColumnOrError) -> bool:
    """As numbers, long keys lose their last digits, and the odd key with a letter is lost."""
    if isinstance(found, CellError) or found.reading.stray_cells:
        return False
    return not (np.abs(found.values) >= LARGEST_WHOLE).any()
