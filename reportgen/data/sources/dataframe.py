"""The caller's DataFrame."""

from contextlib import suppress
from typing import Any

import pyarrow as pa

from reportgen.core.errors import DataError
from reportgen.core.reading import SourceReading
from reportgen.data.arrays import Cells
from reportgen.data.raw import RawTable, numbered
from reportgen.data.values import from_values, text_of


def read_frame(frame: Any) -> RawTable:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise DataError(f"The table should be a pandas DataFrame, not a {type(frame).__name__}.")
    header = [_name_of(label) for label in frame.columns]
    columns = [series for _, series in frame.items()]
    # An index is data where it has a name or holds dates.
    for level, label in reversed(list(enumerate(frame.index.names))):
        values = frame.index.get_level_values(level)
        is_dates = isinstance(values, pd.DatetimeIndex | pd.PeriodIndex)
        name = "date" if label is None else _name_of(label)
        if (label is not None or is_dates) and name not in header:
            header.insert(0, name)
            columns.insert(0, pd.Series(values))

    def column(index: int) -> Cells:
        series = columns[index]
        if isinstance(series.dtype, pd.PeriodDtype):
            series = series.dt.to_timestamp()
        if series.dtype != object:
            with suppress(pa.ArrowException, TypeError, ValueError):
                cells = pa.array(series, from_pandas=True)
                if not isinstance(getattr(cells, "dictionary", cells).type, pa.BaseExtensionType):
                    return cells
        return from_values(series.astype(object).where(series.notna(), None).tolist())

    source = SourceReading(name="DataFrame", format="dataframe")
    return RawTable(header, column, numbered(len(frame)), source)


def _name_of(label: Any) -> str:
    return " ".join(map(text_of, label)).strip() if isinstance(label, tuple) else text_of(label)
