"""What the target column must be, and the totals row that only its numbers betray."""

from collections.abc import Iterable

import numpy as np

from reportgen.core.errors import DataError
from reportgen.core.table import Column
from reportgen.data.roles import is_constant

MIN_ROWS = 3
MIN_SUMMED = 5  # among fewer rows, one may equal the sum of the rest by chance


def check_target(target: Column, source_name: str) -> None:
    """`target` holds the rows that have a value."""
    rows, words = len(target.values), target.reading.stray_cells
    place = f"{source_name}, column '{target.name}'"
    if words > rows:
        raise DataError(
            f"{place}: the target must hold numbers, but {words:,} of its {rows + words:,} cells "
            f"are text. Choose another target, or list markers in columns.{target.name}.missing."
        )
    if rows < MIN_ROWS:
        raise DataError(
            f"{place}: only {rows} rows have a target, and a regression needs at least "
            f"{MIN_ROWS}. Add rows, or check the target's name and its missing markers."
        )
    if is_constant(target):
        raise DataError(
            f"{place}: the target is constant at {target.values[0]:g}, so there is nothing to "
            "predict. Choose another target, or check the data."
        )


def totals_row(target: Column, columns: Iterable[Column]) -> int | None:
    """The last row, if it is a total that has no label: it sums the target, and is no real row."""
    if len(target.values) <= MIN_SUMMED or not _ends_in_sum(target):
        return None
    others = [column for column in columns if column is not target]
    if any(_ends_in_sum(column) or _ends_in_only_gap(column) for column in others):
        return len(target.values) - 1
    return None


def _ends_in_sum(column: Column) -> bool:
    if column.kind != "number":
        return False
    last, rest = column.values[-1], column.values[:-1]
    # In a centred column, every value is the sum of the others, but for its sign.
    with np.errstate(all="ignore"):
        is_largest = abs(last) > np.fmax.reduce(np.abs(rest))
        return bool(is_largest and abs(np.nansum(rest) - last) <= 1e-6 * abs(last))


def _ends_in_only_gap(column: Column) -> bool:
    missing = column.missing()
    return bool(missing[-1] and missing.sum() == 1)
