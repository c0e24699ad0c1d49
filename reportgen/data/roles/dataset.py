"""From a typed table to the rows and columns that one report's models use."""

from dataclasses import replace

import numpy as np

from reportgen.config.schema import Config
from reportgen.core.errors import DataError
from reportgen.core.reading import ColumnReading, ColumnUse, Role
from reportgen.core.table import Arrangement, Column, Columns, Dataset, Table
from reportgen.data.newest import newest_dates
from reportgen.data.roles.dated import with_dates
from reportgen.data.roles.given import (
    KEPT,
    UNDESCRIBED,
    computed_with,
    given_roles,
    has_only_formulas,
    is_automatic,
    named_by_models,
)
from reportgen.data.roles.keys import as_category
from reportgen.data.roles.same_people import repeats_of
from reportgen.data.roles.set_aside import reason_to_set_aside
from reportgen.data.roles.structure import find_arrangement, numbered_labels
from reportgen.data.roles.target import check_target
from reportgen.data.roles.weighting import weighted_rows
from reportgen.data.roles.year_fractions import as_date
from reportgen.data.typed import TypedTable


def give_roles(config: Config, typed: TypedTable, spend: bool = False) -> Dataset:
    """`spend` saves memory where no other report needs `typed`, and may leave it empty."""
    rows_read, source_name = len(typed), typed.source.name
    has_target = ~typed.columns[config.target].missing()
    counted, weighting = weighted_rows(config, typed, has_target)
    used = typed.take(counted, spend and not config.forecast)
    check_target(used.columns[config.target], source_name, bool(config.forecast))
    given = given_roles(config, used.columns)
    relied_on = named_by_models(config, used.columns) | {config.split.column}

    columns, uses, only_formulas = {}, [], has_only_formulas(config)
    for name, column in used.columns.items():
        missing = int(np.count_nonzero(column.missing()))
        if missing == len(used) and name in relied_on:
            raise DataError(
                f"{source_name}, column '{name}': has no values, but the config relies on it. "
                "Fill it, or use another column."
            )
        role = _role(column, given.get(name), missing, used.columns[config.target])
        # A date still orders the rows.
        if only_formulas and role == "feature" and name not in given and column.kind != "date":
            role = "not_in_formula"
        if role == "target":
            missing = rows_read - int(has_target.sum())
        if role in UNDESCRIBED:
            reading = ColumnReading(name=name, kind=column.kind, private=column.reading.private)
        else:
            reading = column.reading
            columns[name] = column
        uses.append(ColumnUse(reading=reading, role=role, missing=missing))

    people = [columns[u.reading.name] for u in uses if u.role == "feature" and u.reading.private]
    repeats = repeats_of(people, set(given))
    uses = [
        use.model_copy(update={"role": "same_people"}) if use.reading.name in repeats else use
        for use in uses
    ]
    features = [use.reading.name for use in uses if use.role == "feature"]
    if not (features or config.forecast):
        raise _no_features(uses, source_name)
    unused = [use.reading.name for use in uses if use.role == "not_in_formula"]
    readable = {name: each for name, each in used.columns.items() if name not in used.unreadable}
    arrangement = find_arrangement(config, readable, [*features, *unused])
    if arrangement.nested and arrangement.groups in features:
        # Else a straight fit would give such a column the difference between two of the groups.
        features.sort(key=lambda name: name != arrangement.groups)
    retyped = _keys_as_labels(config, columns, arrangement)
    steps = used.source.steps
    stepped = (
        {name for step in steps.in_order for name in step.inputs} | {*config.derive}
        if steps
        else set()
    )
    if date := as_date(config, columns, arrangement, arrangement.time in stepped):
        retyped[date.name], arrangement = date, replace(arrangement, times=date.values)
    columns |= retyped
    uses = [
        use.model_copy(update={"reading": retyped[use.reading.name].reading})
        if use.reading.name in retyped
        else use
        for use in uses
    ]
    table = Table(columns, used.row_numbers, used.source, used.file_starts)
    newest = newest_dates(used, config.split.column)
    dataset = Dataset(
        table, config.target, features, uses, rows_read, *newest, arrangement, weighting
    )
    return with_dates(config, typed, dataset) if config.forecast else dataset


def _keys_as_labels(config: Config, columns: Columns, arrangement: Arrangement) -> Columns:
    """A number stays one where the config says so, or where a formula computes with it."""
    numbers = {name for name, options in config.columns.items() if options.kind == "number"}
    numbers |= computed_with(config, columns)
    numbers |= set(filter(None, [config.weights, config.exposure]))
    keys = numbered_labels(columns, config.target, arrangement, is_automatic(config))
    return {each.name: as_category(each) for each in keys if each.name not in numbers}


def _role(column: Column, given: Role | None, missing: int, target: Column) -> Role:
    if given in KEPT and missing == len(column.values):
        return "empty"
    return given or reason_to_set_aside(column, missing, target.values) or "feature"


def _no_features(uses: list[ColumnUse], source_name: str) -> DataError:
    others = [use for use in uses if use.role != "target"]
    reasons = [f"'{use.reading.name}' ({use.role.replace('_', ' ')})" for use in others[:12]]
    if reasons:
        remedy = f"Set aside: {', '.join(reasons)}. To use one anyway, list it in features."
    else:
        remedy = "Add one, or set data.delimiter if the columns were not told apart."
    return DataError(f"{source_name}: no column is left to predict from. {remedy}")
