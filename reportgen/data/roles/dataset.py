"""From a typed table to the rows and columns that one report's models use."""

import numpy as np

from reportgen.config.schema import Config
from reportgen.core.errors import DataError
from reportgen.core.reading import ColumnReading, ColumnUse, Role
from reportgen.core.table import Column, Dataset, Table
from reportgen.data.newest import newest_dates
from reportgen.data.roles.given import KEPT, UNDESCRIBED, given_roles, named_by_models
from reportgen.data.roles.same_people import repeats_of
from reportgen.data.roles.set_aside import reason_to_set_aside
from reportgen.data.roles.target import check_target
from reportgen.data.typed import TypedTable


def give_roles(config: Config, typed: TypedTable, spend: bool = False) -> Dataset:
    """`spend` saves memory where no other report needs `typed`, and may leave it empty."""
    rows_read, source_name = len(typed), typed.source.name
    used = typed.take(~typed.columns[config.target].missing(), spend)
    check_target(used.columns[config.target], source_name)
    given = given_roles(config, used.columns)
    relied_on = named_by_models(config, used.columns) | {config.split.column}

    columns, uses = {}, []
    for name, column in used.columns.items():
        missing = int(np.count_nonzero(column.missing()))
        if missing == len(used) and name in relied_on:
            raise DataError(
                f"{source_name}, column '{name}': has no values, but the config relies on it. "
                "Fill it, or use another column."
            )
        role = _role(column, given.get(name), missing)
        if role == "target":
            missing = rows_read - len(used)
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
    if not features:
        raise _no_features(uses, source_name)
    table = Table(columns, used.row_numbers, used.source, used.file_starts)
    newest = newest_dates(used, config.split.column)
    return Dataset(table, config.target, features, uses, rows_read, *newest)


def _role(column: Column, given: Role | None, missing: int) -> Role:
    if given in KEPT and missing == len(column.values):
        return "empty"
    return given or reason_to_set_aside(column, missing) or "feature"


def _no_features(uses: list[ColumnUse], source_name: str) -> DataError:
    others = [use for use in uses if use.role != "target"]
    reasons = [f"'{use.reading.name}' ({use.role.replace('_', ' ')})" for use in others[:12]]
    if reasons:
        remedy = f"Set aside: {', '.join(reasons)}. To use one anyway, list it in features."
    else:
        remedy = "Add one, or set data.delimiter if the columns were not told apart."
    return DataError(f"{source_name}: no column is left to predict from. {remedy}")
