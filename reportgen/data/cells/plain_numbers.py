"""The quick way to read numbers that a program wrote: bare digits and one decimal mark."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.core.table import Floats
from reportgen.data.arrays import Cells, among, blanked, bytes_of, chunks_of, from_bytes, to_floats
from reportgen.data.cells.distinct import ZERO, is_digit
from reportgen.data.cells.quantities import Quantities
from reportgen.data.cells.request import AmbiguousError, Mark, Request, are_few
from reportgen.data.markers import MISSING_QUANTITY

SAMPLE = 32
PLAIN = {mark: re.compile(rf"-?(?:\d*[{mark}])?\d+(?:[eE][-+]?\d+)?") for mark in ".,"}
MAY_BE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{1,3}")
MARKERS = frozenset(spelling for each in MISSING_QUANTITY for spelling in (each, each.upper()))


def read_plain(cells: Cells, request: Request) -> Quantities | None:
    """None where the column needs a closer look."""
    start = cells.slice(0, SAMPLE).to_pylist()
    sample = [cell for cell in start if cell and cell not in MARKERS]
    mark: Mark = request.decimal or ("," if "," in "".join(sample) else ".")
    if not sample or not all(map(PLAIN[mark].fullmatch, sample)):
        return None
    marked = [cell for cell in sample if mark in cell]
    if not marked and any(map(_has_point_or_code, chunks_of(cells))):
        return None
    if request.decimal is None and _may_be_thousands(marked, mark):
        conventions = request.conventions
        if not conventions.is_informed:  # the other columns can usually tell at no cost
            raise AmbiguousError(0, "may have thousands separators.", "number")
        customary = {conventions.point, conventions.trimmed} if mark == "." else {conventions.comma}
        if customary != {mark}:
            return None
    values = _cast(cells, mark)
    return None if values is None else Quantities(values, mark if marked else request.decimal)


def _may_be_thousands(marked: list[str], mark: Mark) -> bool:
    decimals = sum(not MAY_BE_THOUSANDS.fullmatch(cell) for cell in marked)
    with_three_digits = sum(cell[-4:-3] == mark for cell in marked)
    return are_few(decimals, len(marked)) and 4 * with_three_digits > len(marked)


def _cast(cells: Cells, mark: Mark) -> Floats | None:
    """Arrow rounds correctly, and refuses any cell that is more than a number."""
    if mark == ",":
        cells = pa.chunked_array(map(_with_marks_swapped, chunks_of(cells)))
    with suppress(pa.ArrowInvalid):
        return to_floats(cells)
    with suppress(pa.ArrowInvalid):
        return to_floats(blanked(cells, among(cells, sorted(MARKERS))))
    return None


def _with_marks_swapped(texts: Cells) -> Cells:
    data, offsets = bytes_of(texts)
    difference = np.uint8(ord(".") ^ ord(","))
    is_mark = (data | difference) == ord(".")
    return from_bytes(data ^ is_mark * difference, offsets, pc.is_valid(texts).buffers()[1])


def _has_point_or_code(texts: Cells) -> bool:
    data, offsets = bytes_of(texts)
    starts = offsets[:-1][np.diff(offsets) > 1]
    has_code = ((data[starts] == ZERO) & is_digit(data[starts + 1])).any()
    return bool(has_code or (data == ord(".")).any())
