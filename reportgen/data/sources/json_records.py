"""JSON Lines, and a list of records in a JSON document."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.json

from reportgen.core.errors import DataError
from reportgen.core.names import find_name
from reportgen.core.reading import SourceReading
from reportgen.data.arrays import from_texts
from reportgen.data.layout.column_names import check_width
from reportgen.data.raw import RawTable, numbered, place_in
from reportgen.data.sources.json_faults import json_fault
from reportgen.data.sources.sparse import check_sparse, is_sparse
from reportgen.data.sources.text import MAX_LINE, TextFile, open_text, text_blocks
from reportgen.data.values import from_values

LARGE_BLOCK = 2**20  # below this, Python's parser is quick enough
MAX_WRAPPERS = 5  # objects around the list of rows
MAX_NESTING = 10  # objects within a row that are flattened; deeper ones stay as text
MAX_SPARSE_FIELDS = 1000  # with more, an object is a mapping from ids, and stays as text too
SAMPLED_LINES = 50  # one in so many
MAX_RARE_KEYS = 5  # among those lines
KEY = re.compile(r'"([^"]*)"\s*:')


def read_json(text: TextFile, wanted: Collection[str]) -> Iterator[RawTable]:
    """Blocks of rows, each with the keys and types that it happens to hold."""
    if is_document(text):
        yield read_document(text, wanted)[0]
        return
    with open_text(text.file, text.encoding) as stream:
        yield from _blocks(text_blocks(stream, text.file.name), _reading(text, "jsonl"))


def is_document(text: TextFile) -> bool:
    """Whether the file is one JSON value, rather than one to a line."""
    if text.format != "json":
        return False
    first, *others = filter(None, map(str.strip, text.first_lines))
    is_one_line = not others or len(text.first_lines[0]) >= MAX_LINE
    return is_one_line or first.startswith("[") or first.endswith(("{", "[", ","))


def read_document(text: TextFile, wanted: Collection[str]) -> tuple[RawTable, Any, list[Any]]:
    """The table, the whole document, and the list within it that holds the rows."""
    source = _reading(text, "json")
    with open_text(text.file, text.encoding) as stream:
        document = _parse(stream.read(), 1, source, "Correct it, or export it again.")
    records = _records_in(document, wanted, source.name)
    table = _from_records(dict(enumerate(records, 1)), source)
    return table, document, records


def _reading(text: TextFile, form: Literal["json", "jsonl"]) -> SourceReading:
    return SourceReading(name=text.file.name, format=form, encoding=text.encoding)


def _records_in(document: Any, wanted: Collection[str], name: str) -> list[Any]:
    """A web service wraps its rows, as in {"count": 2, "result": {"records": [...]}}."""
    if isinstance(document, list) and not any(isinstance(each, list) for each in document[:3]):
        return document
    lists = list(_lists_in(document, depth=0))
    tables = [each for each in lists if each and isinstance(each[0], dict)]
    holders = [each for each in tables if _holds(each, wanted)]
    if len(holders) > 1:
        raise DataError(
            f"{name}: holds {len(holders):,} lists of records that fit. Save the rows as one list."
        )
    if holders:
        return holders[0]
    if isinstance(document, dict) and _is_one_row(document, wanted):
        return [document]
    if [] in lists:  # the page after the last
        return []
    if tables:
        return max(tables, key=len)
    return document if isinstance(document, list) else [document]


def _is_one_row(document: dict[str, Any], wanted: Collection[str]) -> bool:
    cells = [key for key, value in document.items() if not isinstance(value, list)]
    return bool(wanted) and all(find_name(name, cells) for name in wanted)


def _lists_in(value: Any, depth: int) -> Iterator[list[Any]]:
    if isinstance(value, list):
        is_wrapper = depth == 0 and len(value) <= 3  # [about the page, its rows]
        yield from [each for each in value if isinstance(each, list)] if is_wrapper else [value]
    elif isinstance(value, dict) and depth < MAX_WRAPPERS:
        for inner in value.values():
            yield from _lists_in(inner, depth + 1)


def _holds(records: list[Any], wanted: Collection[str]) -> bool:
    sample = [record for record in records[:20] if isinstance(record, dict)]
    names = {name for name, _ in _columns(sample, "", depth=0)}
    return any(find_name(name, names) for name in wanted)


def _blocks(blocks: Iterator[str], source: SourceReading) -> Iterator[RawTable]:
    first = 1
    for block in blocks:
        lines = block.removesuffix("\n").split("\n")
        is_quick = len(block) > LARGE_BLOCK and _share_their_keys(lines[::SAMPLED_LINES])
        table = _parse_uniform(block) if is_quick else None
        if table is not None and len(table) == len(lines):
            yield RawTable(table.column_names, table.column, numbered(len(table), first), source)
        else:
            filled = ((number, line) for number, line in enumerate(lines, first) if line.strip())
            remedy = "Write one whole object to a line."
            records = {number: _parse(line, number, source, remedy) for number, line in filled}
            yield _from_records(records, source)
        first += len(lines)


def _share_their_keys(lines: list[str]) -> bool:
    """Arrow would make a column for every key, however many the rows keep bringing."""
    keys = Counter(key for line in lines for key in KEY.findall(line))
    return len(lines) == 1 or sum(count == 1 for count in keys.values()) <= MAX_RARE_KEYS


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


def _parse(text: str, line: int, source: SourceReading, remedy: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise json_fault(error, source.name, line, remedy) from None
    except (ValueError, RecursionError):
        raise DataError(
            f"{source.name}, line {line}: is not valid JSON (too long or too deeply nested). "
            f"{remedy}"
        ) from None


def _from_records(records: dict[int, Any], source: SourceReading) -> RawTable:
    for number, record in records.items():
        if not isinstance(record, dict):
            raise DataError(
                f"{source.name}, {place_in(source, number)}: is not an object. Write each row as "
                '{"column": value, ...}.'
            )
    width = len(set().union(*records.values()))
    check_width(width, source.name)
    check_sparse(len(records), width, sum(map(len, records.values())), source.name)
    names, columns = [], []
    for name, values in _columns(list(records.values()), "", depth=0):
        names.append(name)
        columns.append(from_values(values))
        check_width(len(names), source.name)
    header = [name or "" for name in from_texts(names).to_pylist()]  # no lone surrogates
    return RawTable(header, columns.__getitem__, np.array(list(records), np.int64), source)


def _columns(
    records: list[dict[str, Any]], prefix: str, depth: int
) -> Iterator[tuple[str, list[Any]]]:
    """Each column's name and values, with {"a": {"b": 1}} as the column a.b."""
    keys: dict[str, Any] = {}
    for record in records:
        keys |= record
    for key in keys:
        values = [record.get(key) for record in records]
        if depth >= MAX_NESTING or dict not in map(type, values):
            yield prefix + key, values
            continue
        objects = [value if isinstance(value, dict) else {} for value in values]
        if _are_mappings(objects):
            yield prefix + key, values
            continue
        others = [None if isinstance(value, dict) else value for value in values]
        if any(value is not None for value in others):
            yield prefix + key, others
        yield from _columns(objects, f"{prefix}{key}.", depth + 1)


def _are_mappings(objects: list[dict[str, Any]]) -> bool:
    """Whether the keys are data, as in {"u1043": 2}, and no names of columns."""
    fields = len(set().union(*objects))
    return fields > MAX_SPARSE_FIELDS and is_sparse(fields * len(objects), sum(map(len, objects)))
