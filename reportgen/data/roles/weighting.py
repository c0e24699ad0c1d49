"""The columns that weight the rows, and the rows that they leave out."""

import numpy as np

from reportgen.config.schema import Config
from reportgen.core.errors import DataError
from reportgen.core.reading import Weighting
from reportgen.data.arrays import Mask
from reportgen.data.typed import TypedTable

WIDEST_SPAN = 1e15  # beside the largest, a smaller one would be lost in rounding


def weighted_rows(config: Config, typed: TypedTable, rows: Mask) -> tuple[Mask, list[Weighting]]:
    """Those of `rows` that count for something, and what each key did."""
    found = []
    for key, name in (("weights", config.weights), ("exposure", config.exposure)):
        if name is None:
            continue
        column, place = typed.columns[name], f"{typed.source.name}, column '{name}'"
        if column.kind != "number":
            raise DataError(f"{place}: `{key}` needs numbers. Set its `kind`, or name another.")
        values = column.values
        if len(negative := np.flatnonzero(rows & (values < 0))):
            raise DataError(
                f"{place}: `{key}` cannot be negative, but row {typed.row_numbers[negative[0]]:,} "
                f"holds {values[negative[0]]:g}. Mend it, or leave such rows out with `where`."
            )
        blank, zero = (int((rows & each).sum()) for each in (np.isnan(values), values == 0))
        had_rows, rows = rows.any(), rows & (values > 0)
        if had_rows and not rows.any():
            raise DataError(f"{place}: `{key}` is 0 or blank in every row. Name another column.")
        if rows.any() and values[rows].max() > WIDEST_SPAN * values[rows].min():
            raise DataError(
                f"{place}: `{key}` runs from {values[rows].min():g} to {values[rows].max():g}, a "
                f"ratio beyond the limit of {WIDEST_SPAN:g}. Check the column's extremes."
            )
        found.append(Weighting(key=key, column=name, blank_rows=blank, zero_rows=zero))
    return rows, found
