"""Parquet files, a column or a block of rows at a time."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from reportgen.core.reading import SourceReading
from reportgen.data.arrays import Cells
from reportgen.data.raw import RawTable, numbered
from reportgen.data.sources.files import LocalFile, damaged

BLOCK_CELLS = 4_000_000
BUFFER_BYTES = 2**20


def read_parquet(file: LocalFile, cleanup: ExitStack, in_blocks: bool) -> Iterator[RawTable]:
    source = SourceReading(name=file.name, format="parquet")
    with damaged(file.name, "Parquet file"):
        # One handle serves every column, so a file replaced meanwhile is not read half and half.
        handle = cleanup.enter_context(pa.OSFile(str(file.path)))
        parquet = pq.ParquetFile(handle, pre_buffer=False, buffer_size=BUFFER_BYTES)
        metadata, header = parquet.metadata, parquet.schema_arrow.names
    rows = metadata.num_rows
    if in_blocks and rows and header:
        yield from _blocks(parquet, header, source)
        return
    threads = threading.local()

    def column(index: int) -> Cells:
        with damaged(file.name, "Parquet file"):
            if not hasattr(threads, "reader"):
                threads.reader = pq.ParquetFile(handle, metadata=metadata, pre_buffer=False).reader
            return threads.reader.read_column(index)

    yield RawTable(header, column, numbered(rows), source)


def _blocks(parquet: Any, header: list[str], source: SourceReading) -> Iterator[RawTable]:
    first = 1
    with damaged(source.name, "Parquet file"):
        for block in parquet.iter_batches(max(1000, BLOCK_CELLS // len(header)), use_threads=False):
            yield RawTable(header, block.column, numbered(len(block), first), source)
            first += len(block)
