"""Parquet files, a column or a block of rows at a time."""

import json
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from reportgen.core.reading import SourceReading
from reportgen.data.arrays import Cells, combined, to_numpy
from reportgen.data.raw import RawTable, numbered
from reportgen.data.sources.files import LocalFile, damaged

BLOCK_CELLS = 4_000_000
BUFFER_BYTES = 2**20


@dataclass(frozen=True)
class _Leaf:
    """One of the table's columns: a column of the file, or a field within a struct."""

    name: str
    column: int
    path: list[int]
    period: str | None  # the frequency of a pandas Period

    def of(self, cells: Cells) -> Cells:
        if self.path:
            return pc.struct_field(cells, self.path)
        return _period_starts(cells, self.period) if self.period else cells


def read_parquet(file: LocalFile, cleanup: ExitStack, in_blocks: bool) -> Iterator[RawTable]:
    source = SourceReading(name=file.name, format="parquet")
    with damaged(file.name, "Parquet file"):
        handle = cleanup.enter_context(pa.OSFile(str(file.path)))
        parquet = pq.ParquetFile(handle, pre_buffer=False, buffer_size=BUFFER_BYTES)
        metadata, fields = parquet.metadata, enumerate(parquet.schema_arrow)
        leaves = [leaf for index, field in fields for leaf in _leaves(field, field.name, index, [])]
    if in_blocks and metadata.num_rows and leaves:
        yield from _blocks(parquet, leaves, source)
        return
    threads = threading.local()

    def column(index: int) -> Cells:
        leaf = leaves[index]
        with damaged(file.name, "Parquet file"):
            if not hasattr(threads, "reader"):
                threads.reader = pq.ParquetFile(handle, metadata=metadata, pre_buffer=False).reader
                threads.struct = {}
            if not leaf.path:
                return leaf.of(threads.reader.read_column(leaf.column))
            if leaf.column not in threads.struct:  # its fields are asked for one after another
                threads.struct = {leaf.column: threads.reader.read_column(leaf.column)}
            return leaf.of(threads.struct[leaf.column])

    yield RawTable([leaf.name for leaf in leaves], column, numbered(metadata.num_rows), source)


def _blocks(parquet: Any, leaves: list[_Leaf], source: SourceReading) -> Iterator[RawTable]:
    header, first = [leaf.name for leaf in leaves], 1
    with damaged(source.name, "Parquet file"):
        for block in parquet.iter_batches(max(1000, BLOCK_CELLS // len(header)), use_threads=False):
            columns = [leaf.of(block.column(leaf.column)) for leaf in leaves]
            yield RawTable(header, columns.__getitem__, numbered(len(block), first), source)
            first += len(block)


def _leaves(field: Any, name: str, column: int, path: list[int]) -> Iterator[_Leaf]:
    if pa.types.is_struct(field.type):
        for index, inner in enumerate(field.type):
            yield from _leaves(inner, f"{name}.{inner.name}", column, [*path, index])
    else:
        yield _Leaf(name, column, path, _period_of(field))


def _period_of(field: Any) -> str | None:
    """Arrow knows the type only if pandas has made it known, and else leaves a note."""
    if getattr(field.type, "extension_name", None) == "pandas.period":
        return field.type.freq
    note = field.metadata or {}
    if note.get(b"ARROW:extension:name") == b"pandas.period":
        return json.loads(note[b"ARROW:extension:metadata"])["freq"]
    return None


def _period_starts(cells: Cells, frequency: str) -> Cells:
    import pandas as pd

    whole = combined(cells)
    ordinals = to_numpy(getattr(whole, "storage", whole), np.int64, pd.NaT.value)
    periods = pd.PeriodIndex.from_ordinals(ordinals, freq=frequency)
    return pa.array(periods.to_timestamp(), from_pandas=True)
