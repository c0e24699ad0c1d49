"""A table whose cells have their meaning, before any column has a role."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.core.errors import DataError
from reportgen.core.reading import SourceReading
from reportgen.core.table import Columns
from reportgen.data.arrays import Mask
from reportgen.data.cells.labels import without_unused_levels

LONG = 100_000  # rows


@dataclass(frozen=True, eq=False)
class TypedTable:
    columns: Columns  # every column of the source, in its order
    row_numbers: NDArray[np.int64]
    source: SourceReading
    file_starts: dict[str, int]
    # Unwanted columns that could not be read. Their entries in `columns` show only the gaps.
    unreadable: dict[str, DataError]

    def __len__(self) -> int:
        return len(self.row_numbers)

    def take(self, kept: Mask, spend: bool = False) -> "TypedTable":
        """Some of the rows. `spend` lets go of each column here as its shorter copy is made."""
        if kept.all():
            return self
        rows = np.flatnonzero(kept)
        remaining = self.columns if spend else dict(self.columns)
        columns = {}
        for name in list(remaining):
            columns[name] = without_unused_levels(remaining.pop(name).take(rows))
            if spend and len(rows) > LONG:
                pa.default_memory_pool().release_unused()  # numpy cannot reuse what Arrow has freed
        starts = {file: int(rows.searchsorted(start)) for file, start in self.file_starts.items()}
        return replace(
            self, columns=columns, row_numbers=self.row_numbers[rows], file_starts=starts
        )
