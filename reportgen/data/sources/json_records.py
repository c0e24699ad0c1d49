"""JSON Lines, and a JSON array of records."""

import json
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from reportgen.core.errors import DataError
from reportgen.core.names import find_name
from reportgen.core.reading import SourceReading
from reportgen.data.arrays import from_texts
from reportgen.data.layout.header import check_width
from reportgen.data.raw import RawTable, numbered
from reportgen.data.sources.text import TextFile, open_text, text_blocks
from reportgen.data.values import from_values

LARGE_BLOCK = 2**20  # below this, Python's parser is quick enough


def read_json(text: TextFile, wanted: Collection[str]) -> Iterator[RawTable]:
    """Blocks of rows, each with the keys and types that it happens to hold."""
    source = SourceReading(name=text.file.name, format="jsonl", encoding=text.encoding)
    with open_text(text.file, text.encoding) as stream:
        first, *others = filter(None, map(str.strip, text.first_lines))
        if others and not first.startswith("[") and not first.endswith(("{", "[")):
            yield from _blocks(text_blocks(stream), source)
        else:
            records = _records_in(_parse(stream.read(), 1, source), wanted)
            yield _from_records(dict(enumerate(records, 1)), source)


def _records_in(document: Any, wanted: Collection[str]) -> list[Any]:
    """A web service wraps its rows, as in {"count": 2, "data": [...]}."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict) or any(find_name(name, document) for name in wanted):
        return [document]
    lists = [each for each in document.values() if isinstance(each, list) and each]
    tables = [each for each in lists if isinstance(each[0], dict)]
    return tables[0] if len(tables) == 1 else [document]


def _blocks(blocks: Iterator[str], source: SourceReading) -> Iterator[RawTable]:
    first = 1
    for block in blocks:
        lines = block.removesuffix("\n").split("\n")
        table = _parse_uniform(block) if len(block) > LARGE_BLOCK else None
        if table is not None and len(table) == len(lines):
            yield RawTable(table.column_names, table.column, numbered(len(table), first), source)
        else:
            filled = ((number, line) for number, line in enumerate(lines, first) if line.strip())
            records = {number: _parse(line, number, source) for number, line in filled}
            yield _from_records(records, source)
        first += len(lines)


def _parse_uniform(block: str) -> Any:
    """Arrow's reading of a block in which each key keeps to one flat type, or else None."""
    data = block.encode()

    def read(schema: Any) -> Any:
        return pyarrow.json.read_json(
            pa.BufferReader(data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
            pyarrow.json.ParseOptions(explicit_schema=schema),
        )

    if block.count("{") + block.count("[") > block.count("\n") + 1:
        return None
    try:
        table = read(None)
        if any(map(pa.types.is_timestamp, table.schema.types)):  # dates are to stay as written
            as_written = [
                field.with_type(pa.string()) if pa.types.is_timestamp(field.type) else field
                for field in table.schema
            ]
            table = read(pa.schema(as_written))
    except pa.ArrowException:
        return None
    return table


def _parse(text: str, line: int, source: SourceReading) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DataError(
            f"{source.name}, line {line + getattr(error, 'lineno', 1) - 1}: is not valid JSON "
            f"({getattr(error, 'msg', 'too long or too deeply nested')}). Write one whole object "
            "to a line; the file may be cut short."
        ) from None


def _from_records(records: dict[int, Any], source: SourceReading) -> RawTable:
    keys: dict[str, Any] = {}
    for number, record in records.items():
        if not isinstance(record, dict):
            raise DataError(
                f"{source.name}, line {number}: is not an object. Write each row as "
                '{"column": value, ...}.'
            )
        keys |= record
    check_width(len(keys), source.name)
    columns = [from_values([record.get(key) for record in records.values()]) for key in keys]
    header = [name or "" for name in from_texts(list(keys)).to_pylist()]  # no lone surrogates
    return RawTable(header, columns.__getitem__, np.array(list(records), np.int64), source)
