"""Moving cells between Arrow, numpy and Python.

Arrow's own conversions import pandas, which takes longer than reading most files, so the ones
that CSV and Parquet need are made on the buffers.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Cells = Any  # an Arrow array, chunked or not
Mask = NDArray[np.bool_]

TEXT = pa.large_string()
# A spreadsheet's column may hold both numbers and text. A true number is never ambiguous.
MIXED = pa.struct([("text", TEXT), ("number", pa.float64())])


def chunks_of(cells: Cells) -> list[Any]:
    chunks = cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]
    return [chunk for chunk in chunks if len(chunk)]


def combined(cells: Cells) -> Any:
    chunks = chunks_of(cells)
    if len(chunks) == 1:
        return chunks[0]
    return pa.concat_arrays(chunks) if chunks else pa.nulls(0, cells.type)


def to_numpy(cells: Cells, dtype: Any, null: float = 0) -> NDArray[Any]:
    """Shares Arrow's memory where it can, so the result may be read-only."""
    arrow_type = pa.from_numpy_dtype(dtype)
    pieces = []
    for chunk in chunks_of(cells if cells.type == arrow_type else cells.cast(arrow_type, False)):
        piece = np.frombuffer(chunk.buffers()[1], dtype, chunk.offset + len(chunk))[chunk.offset :]
        piece.flags.writeable = False
        if chunk.null_count:
            piece = np.where(_bits(chunk, 0), piece, dtype(null))
        pieces.append(piece)
    return pieces[0] if len(pieces) == 1 else np.concatenate([np.empty(0, dtype), *pieces])


def to_floats(cells: Cells) -> NDArray[np.float64]:
    return to_numpy(cells, np.float64, np.nan)


def to_mask(flags: Cells, null: bool = False) -> Mask:
    return to_numpy(flags, np.uint8, null).view(np.bool_)


def from_numpy(values: NDArray[Any]) -> Any:
    """Numbers or flags as an Arrow array, with NaN as null."""
    data = _packed(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    valid = _packed(~np.isnan(values)) if values.dtype.kind == "f" else None
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [valid, data])


def from_bytes(data: Any, offsets: NDArray[np.int64], valid: Any = None) -> Any:
    buffers = [valid, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(TEXT, len(offsets) - 1, buffers)


def from_texts(texts: Sequence[str]) -> Any:
    """Text as an Arrow array, with empty cells as null."""
    joined = "".join(texts)
    data = joined.encode(errors="replace")
    sized = texts if len(data) == len(joined) else [text.encode(errors="replace") for text in texts]
    lengths = np.fromiter(map(len, sized), np.int64, len(texts))
    offsets = np.concatenate([[0], lengths.cumsum()])
    buffers = [_packed(lengths > 0), pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(TEXT, len(texts), buffers)


def text_scalar(text: str) -> Any:
    data = text.encode()
    return from_bytes(data, np.array([0, len(data)], np.int64))[0]


def bytes_of(texts: Any) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The UTF-8 bytes of one array of large strings, and where each cell starts in them."""
    _, starts, data = texts.buffers()
    if not len(texts) or data is None:
        return np.empty(0, np.uint8), np.zeros(len(texts) + 1, np.int64)
    offsets = np.frombuffer(starts, np.int64, texts.offset + len(texts) + 1)[texts.offset :]
    return np.frombuffer(data, np.uint8)[offsets[0] : offsets[-1]], offsets - offsets[0]


def is_text(kind: Any) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def is_numeric(kind: Any) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def decoded(cells: Cells) -> Cells:
    """A dictionary-encoded column as its values, and any other as it is."""
    if not pa.types.is_dictionary(cells.type):
        return cells
    chunks = [chunk.dictionary_decode() for chunk in chunks_of(cells)]
    return pa.chunked_array(chunks, cells.type.value_type)


def as_text(cells: Cells) -> Cells:
    """Cells of any type as large strings."""
    if cells.type == TEXT:
        return cells
    if cells.type == MIXED:
        return pc.struct_field(cells, "text")
    if pa.types.is_dictionary(cells.type):
        return as_text(decoded(cells))
    try:
        texts = cells.cast(TEXT)
    except pa.ArrowException:  # lists, records and bytes that are not text
        if getattr(cells.type, "tz", None):  # or a zone that is not known here
            return as_text(cells.cast(pa.timestamp(cells.type.unit)))
        return from_texts(["" if cell is None else str(cell) for cell in cells.to_pylist()])
    if pa.types.is_timestamp(cells.type) or pa.types.is_time(cells.type):
        texts = pc.replace_substring_regex(texts, r"( 00:00:00(\.0+)?|\.0+)$", "")
    return texts


def as_digits(cells: Cells) -> Cells:
    """Whole floats as integers, whose text has every digit and no exponent."""
    if not pa.types.is_floating(cells.type):
        return cells
    values = to_floats(cells)
    gaps = np.isnan(values)
    values = np.where(gaps, 0, values)
    if not (np.abs(values) < 2.0**63).all() or (values % 1).any():
        return cells
    return blanked(as_text(from_numpy(values.astype(np.int64))), gaps)


def among(cells: Cells, texts: Sequence[str]) -> Mask:
    """Which cells are written as one of the texts, the empty text aside."""
    known = from_texts([text for text in texts if text])
    return to_mask(pc.is_in(as_text(cells), value_set=known))


def blanked(cells: Cells, rows: Mask) -> Cells:
    return pc.if_else(from_numpy(rows), pa.nulls(1, cells.type)[0], cells) if rows.any() else cells


def as_mixed(cells: Cells) -> Any:
    if cells.type == MIXED:
        return combined(cells)
    numbers = to_floats(cells) if is_numeric(cells.type) else np.full(len(cells), np.nan)
    fields = [combined(as_text(cells)), from_numpy(numbers)]
    return pa.StructArray.from_arrays(fields, fields=list(MIXED))


def _bits(chunk: Any, buffer: int) -> Mask:
    packed = np.frombuffer(chunk.buffers()[buffer], np.uint8)
    first, skipped = divmod(chunk.offset, 8)
    bits = np.unpackbits(packed[first:], count=skipped + len(chunk), bitorder="little")
    return bits[skipped:].view(np.bool_)


def _packed(flags: Mask) -> Any:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))
