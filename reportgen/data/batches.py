"""New rows for `predict`, typed as the training rows were."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from reportgen.config.source import Source
from reportgen.core.errors import DataError
from reportgen.core.reading import ColumnReading
from reportgen.core.table import Column, Columns
from reportgen.core.text import has_hangul
from reportgen.data.arrays import MIXED, Cells, as_text, from_texts
from reportgen.data.cells.columns import read_column
from reportgen.data.cells.labels import KnownLevels
from reportgen.data.cells.new_rows import NewRowReader, request_for
from reportgen.data.cells.request import (
    PLAIN_CONVENTIONS,
    CellError,
    order_of,
)
from reportgen.data.raw import RawTable
from reportgen.data.sources.dataframe import read_frame
from reportgen.data.sources.reader import Reader

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Batch:
    """Some of the user's rows: as they were, and typed for the model."""

    raw: RawTable
    columns: Columns  # by training name; a category has the training levels, then unseen ones
    frame: Any = None  # the caller's DataFrame, where the rows came as one

    def __len__(self) -> int:
        return len(self.raw)

    @property
    def names(self) -> list[str]:
        return self.raw.names()

    def cells(self) -> list[Cells]:
        """The user's columns, with one that mixes numbers and text as text."""
        columns = map(self.raw.column, range(len(self.raw.header)))
        return [as_text(cells) if cells.type == MIXED else cells for cells in columns]

    def to_pandas(self) -> "pd.DataFrame":
        if self.frame is not None:
            return self.frame.copy()
        return pa.table(self.cells(), names=self.names).to_pandas(use_threads=False)


def read_batches(
    source: "Source | pd.DataFrame",
    expected: list[ColumnReading],
    levels: dict[str, list[str]],
    jobs: int | None = None,
    optional: Sequence[ColumnReading] = (),
) -> Iterator[Batch]:
    """At least one batch, which has no rows if the source has none.

    It has those `optional` columns that are there and can be read.
    """
    settings = source if isinstance(source, Source) else Source()
    new_rows = NewRowReader(expected, levels, settings, jobs)
    others = [NewRowReader([each], {}, settings, jobs) for each in optional]

    def typed(raw: RawTable) -> Columns:
        columns = new_rows.read(raw)
        for other in others:
            with suppress(DataError):
                columns |= other.read(raw)
        return columns

    if not isinstance(source, Source):
        raw = read_frame(source)
        yield Batch(raw, typed(raw), source)
        return
    with ExitStack() as cleanup:
        is_korean = any(has_hangul("".join(known)) for known in levels.values())
        reader = Reader(source, [reading.name for reading in expected], cleanup, jobs, is_korean)
        for raw in reader.parts(in_blocks=True):
            raw = raw.loaded()
            yield Batch(raw, typed(raw))


def typed_cells(reading: ColumnReading, cells: list[str], levels: list[str]) -> Column:
    """Values typed in a config. One that cannot be read, or is no known level, is missing."""
    if reading.kind in ("category", "text"):
        column = KnownLevels(levels).match(read_column(from_texts(cells), request_for(reading)))
        codes = np.where(column.values < len(levels), column.values, -1).astype(np.int32)
        return Column(reading, codes, tuple(levels))
    # In YAML, 1.234 is a decimal whatever the table's custom.
    conventions = replace(
        PLAIN_CONVENTIONS, comma=reading.decimal or ".", order=order_of(reading.date_format)
    )
    request = request_for(reading, conventions)
    values = np.full(len(cells), np.nan)
    for index, cell in enumerate(cells):
        try:
            column = read_column(from_texts([cell]), request)
        except CellError:
            continue
        if column.reading.time_of_day == reading.time_of_day:
            values[index] = column.values[0]
    return Column(reading, values)
