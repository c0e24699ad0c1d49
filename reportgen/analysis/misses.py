"""The rows that were predicted worst, with enough of each to know it again."""

import numpy as np

from reportgen.analysis.sampling import largest, source_row
from reportgen.core.result import Miss
from reportgen.core.table import Column, Dataset, Floats, Rows
from reportgen.core.terms import MISSING_LEVEL

WORST_ROWS = 5
MAIN_INPUTS = 3


def largest_misses(
    dataset: Dataset, rows: Rows, predicted: Floats, ranked: list[str]
) -> list[Miss]:
    """`ranked` are the inputs, the most important first."""

    def public(names: list[str | None]) -> list[Column]:
        columns = (dataset.columns.get(name or "") for name in dict.fromkeys(names))
        return [column for column in columns if column and not column.reading.private]

    found, actual = dataset.arrangement, dataset.y[rows]
    dates = [name for name in ranked if dataset.columns[name].kind == "date"]
    when = [found.time, *found.time_parts] if found.time else dates[:1]
    naming = [*when, *found.series, found.groups]
    keys = public(naming)
    inputs = public([name for name in ranked if name not in naming])[:MAIN_INPUTS]
    return [
        Miss(
            **source_row(dataset.table, rows[at]),
            actual=actual[at],
            predicted=predicted[at],
            keys={column.name: _cell(column, rows[at]) for column in keys},
            inputs={column.name: _cell(column, rows[at]) for column in inputs},
        )
        for at in largest(np.nan_to_num(np.abs(predicted - actual), nan=np.inf), WORST_ROWS)
    ]


def _cell(column: Column, row: int) -> float | str | None:
    value = column.values[row]
    if column.kind in ("category", "text"):
        return column.levels[value] if value >= 0 else MISSING_LEVEL
    if np.isnan(value):
        return None
    if column.reading.birth_date:  # only its year is kept
        year = np.datetime64(int(np.floor(value)), "D").astype("datetime64[Y]")
        return float(year.astype("datetime64[D]").astype(np.int64))
    return float(value)
