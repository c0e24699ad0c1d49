"""How recent a table is."""

import numpy as np

from reportgen.core.table import Column
from reportgen.data.typed import TypedTable


def newest_dates(table: TypedTable, split_column: str | None) -> tuple[float | None, float | None]:
    """The newest date on its own clock, and in UTC if its column says where that clock is."""
    newest = {
        name: float(np.fmax.reduce(column.values, initial=-np.inf))
        for name, column in table.columns.items()
        if column.kind == "date" and not column.reading.time_of_day and name not in table.unreadable
    }
    if not newest:
        return None, None
    name = split_column if split_column in newest else max(newest, key=newest.__getitem__)
    return newest[name], _last_instant(table.columns[name])


def _last_instant(column: Column) -> float | None:
    if column.instants is None:
        return None
    are_days = not (column.values % 1 > 0).any()  # stamped at midnight, each lasts until the next
    return float(np.fmax.reduce(column.instants, initial=-np.inf)) + are_days
