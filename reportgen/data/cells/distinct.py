"""A text column's distinct cells, and their shapes.

A shape is a cell with its digits masked: a million prices share a handful, such as `$9,999.99`.
Python judges each shape once, and numpy then lifts the digits out of all its cells together.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.data.arrays import (
    Cells,
    Mask,
    as_text,
    bytes_of,
    chunks_of,
    from_bytes,
    from_numpy,
    from_texts,
    to_numpy,
)
from reportgen.data.markers import lacks_quantity

Counts = NDArray[np.int64]
Form = TypeVar("Form")

MAX_SHAPE = 100
COMMON_SHAPES = 2000  # a column of numbers or dates has most of its cells in far fewer
FULL_WIDTH = dict(zip("０１２３４５６７８９．，－％", "0123456789.,-%", strict=True))
ZERO, NINE = ord("0"), ord("9")


@dataclass(frozen=True, eq=False)
class Distinct:
    texts: Any  # Arrow large strings
    codes: NDArray[np.int32]  # each row's position in `texts`, or -1

    @classmethod
    def of(cls, cells: Cells) -> "Distinct":
        chunks = chunks_of(pc.dictionary_encode(cells))
        if not chunks:
            return cls(from_texts([]), np.empty(0, np.int32))
        codes = np.concatenate([to_numpy(chunk.indices, np.int32, -1) for chunk in chunks])
        return cls(as_text(chunks[-1].dictionary), codes)

    @cached_property
    def counts(self) -> Counts:
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def spread(self, values: NDArray[Any], missing: float) -> NDArray[Any]:
        """From a value for each distinct text to one for each row."""
        return np.append(values, values.dtype.type(missing))[self.codes]

    def example(self, among: Mask) -> tuple[int, str]:
        """The first row that holds one of some distinct texts, and that text."""
        row = int(self.spread(among, False).argmax())
        return row, self.texts[int(self.codes[row])].as_py().strip()[:60]


class Shapes:
    def __init__(self, distinct: Distinct) -> None:
        self.distinct = distinct
        self._texts = _half_width(distinct.texts)
        masked = pc.dictionary_encode(_masked(self._texts))
        self.ids = to_numpy(masked.indices, np.int32)  # each distinct text's shape
        self.counts: Counts = np.bincount(self.ids, distinct.counts).astype(np.int64)
        is_prose = 2 * np.sort(self.counts)[-COMMON_SHAPES:].sum() < self.counts.sum()
        self._shapes = masked.dictionary
        self.is_prose = bool(is_prose)

    @cached_property
    def shapes(self) -> list[str]:
        return self._shapes.to_pylist()

    @cached_property
    def filled(self) -> Mask:
        """For each shape, whether it is more than a marker of a missing value."""
        return np.array([not lacks_quantity(shape) for shape in self.shapes], bool)

    def judge(self, form_of: Callable[[str], Form | None]) -> dict[int, Form]:
        """The shapes that have a form, by position."""
        forms = (form_of(shape) if len(shape) <= MAX_SHAPE else None for shape in self.shapes)
        return {index: form for index, form in enumerate(forms) if form is not None}

    def cells_in(self, shapes: list[int]) -> int:
        return int(self.counts[shapes].sum())

    def texts_in(self, shapes: list[int]) -> Mask:
        chosen = np.zeros(len(self.counts), bool)
        chosen[shapes] = True
        return chosen[self.ids]

    def digits(
        self, shapes: list[int]
    ) -> Iterator[tuple[int, NDArray[np.intp], NDArray[np.uint8]]]:
        """For each shape: its distinct texts, and their digit characters, a row for each."""
        narrow = self.ids.astype(np.uint16) if len(self.counts) < 2**16 else self.ids
        order = np.argsort(narrow, kind="stable")
        ends = np.bincount(self.ids).cumsum()
        data, offsets = bytes_of(self._texts.take(from_numpy(order)))
        for shape in shapes:
            start, end = ends[shape - 1] if shape else 0, ends[shape]
            characters = data[offsets[start] : offsets[end]].reshape(end - start, -1)
            yield shape, order[start:end], characters[:, is_digit(characters[0])]


def is_digit(data: NDArray[np.uint8]) -> Mask:
    return data - np.uint8(ZERO) < 10


def _masked(texts: Any) -> Any:
    """Every digit as 9, but for a 0 that begins a number: 007 is a code, and 0.123 no thousand."""
    data, offsets = bytes_of(texts)
    digits = is_digit(data)
    follows_digit = np.append(False, digits)
    follows_digit[offsets] = False
    digits &= follows_digit[:-1] | (data != ZERO)
    return from_bytes(data + digits * (np.uint8(NINE) - data), offsets)


def _half_width(texts: Any) -> Any:
    if (bytes_of(texts)[0] == 0xEF).any():
        for wide, narrow in FULL_WIDTH.items():
            texts = pc.replace_substring(texts, wide, narrow)
    return texts
