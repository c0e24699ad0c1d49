"""A number per row that stands for its contents, to find repeated rows and new ones."""

import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.parallel import for_blocks
from reportgen.core.table import Column

Keys = NDArray[np.uint64]
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def row_keys(columns: Iterable[Column], shuffle: np.random.Generator | None = None) -> Keys:
    """The same in every run and column order. Stored with runs, so the mixing must not change.

    With `shuffle`, the keys that the rows would have if the columns had nothing to do with
    each other.
    """
    ordered = sorted(columns, key=lambda column: column.name)
    level_keys = [_level_keys(column) for column in ordered]
    keys = np.zeros(len(ordered[0].values), np.uint64)

    def mix(rows: slice, values: NDArray[Any], levels: Keys | None) -> None:
        block = keys[rows]
        block ^= _bits(values[rows]) if levels is None else levels[values[rows]]
        block ^= block >> np.uint64(32)
        block *= _MIXER
        block += _MIXER

    def mix_all(rows: slice) -> None:
        for column, levels in zip(ordered, level_keys, strict=True):
            mix(rows, column.values if column.instants is None else column.instants, levels)

    if shuffle is None:
        for_blocks(len(keys), 1, mix_all)
    else:
        for column, levels in zip(ordered, level_keys, strict=True):
            mix(slice(None), shuffle.permutation(column.values), levels)
    return keys


def _bits(values: NDArray[Any]) -> Keys:
    # One bit pattern for every NaN (fmin ignores them) and for both zeros.
    return (np.fmin(values, np.inf) + 0.0).view(np.uint64)


def _level_keys(column: Column) -> Keys | None:
    if column.values.dtype.kind == "f":
        return None
    levels = column.plain_levels or column.levels  # a row stays itself under any hash key
    encoded = (level.encode(errors="replace") for level in levels)
    digests = b"".join(hashlib.blake2b(level, digest_size=8).digest() for level in encoded)
    return np.frombuffer(digests + bytes(8), "<u8")
