"""What the target column must be."""

from reportgen.core.errors import DataError
from reportgen.core.table import Column
from reportgen.data.roles.set_aside import is_constant

MIN_ROWS = 3


def check_target(target: Column, source_name: str, is_forecast: bool = False) -> None:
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
    if is_constant(target) and not is_forecast:  # its rows may add up, as a column of ones does
        raise DataError(
            f"{place}: the target is constant at {target.values[0]:g}, so there is nothing to "
            "predict. Choose another target, or check the data."
        )
