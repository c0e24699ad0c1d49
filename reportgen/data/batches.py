"""New rows for `predict`, typed as the training rows were."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.config.source import Source
from reportgen.core.errors import DataError
from reportgen.core.names import find_name
from reportgen.core.reading import ColumnReading
from reportgen.core.table import Column, Columns
from reportgen.data.load import read_frame, typed


@dataclass(frozen=True)
class Batch:
    cells: Any
    columns: Columns

    def __len__(self) -> int:
        return len(self.cells)

    def to_pandas(self) -> Any:
        return self.cells.copy()


def read_batches(
    source: Any, expected: list[ColumnReading], levels: dict[str, list[str]]
) -> Iterator[Batch]:
    frame = read_frame(source) if isinstance(source, Source) else source
    columns = {}
    for reading in expected:
        if (name := find_name(reading.name, list(frame.columns))) is None:
            raise DataError(f"The table has no column '{reading.name}'. Add it.")
        columns[reading.name] = typed(reading.name, frame[name], reading.kind)
    yield Batch(frame, columns)


def typed_cells(reading: ColumnReading, cells: list[str], levels: list[str]) -> Column:
    import pandas as pd

    return typed(reading.name, pd.Series(np.array(cells)), reading.kind)
