"""Writing CSV and TSV, with quotes only where needed and no cell that would run as a formula."""

import codecs
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data.arrays import (
    Cells,
    as_text,
    bytes_of,
    combined,
    from_texts,
    is_numeric,
    text_scalar,
)

FORMULA = r"^\s*[-+=@]"
# A signed amount, or a dash for no value, is harmless and must stay as it is.
SIGNED = r"^\s*(-+|[-+][\d\s.,'%\p{Sc}]*([eE][-+]?\d+)?|-inf)\s*$"


def write_delimited(
    path: Path, header: list[str], blocks: Iterable[list[Cells]], delimiter: str
) -> None:
    lines = delimited_lines(header, blocks, delimiter)
    start = b"".join(islice(lines, 2))  # the header and the first block
    with path.open("wb") as file:
        if not start.isascii():  # without the mark, Excel reads it in the local code page
            file.write(codecs.BOM_UTF8)
        file.write(start)
        file.writelines(lines)


def delimited_lines(
    header: list[str], blocks: Iterable[list[Cells]], delimiter: str
) -> Iterator[memoryview]:
    nothing, newline = text_scalar(""), text_scalar("\n")
    for block in chain([[from_texts([name]) for name in header]], blocks):
        *fields, last = (_escaped(cells, delimiter) for cells in block)
        lines = _joined([*fields, _joined([last, newline], nothing)], text_scalar(delimiter))
        yield bytes_of(lines)[0].data


def _joined(parts: list[Any], separator: Any) -> Any:
    return pc.binary_join_element_wise(*parts, separator, null_handling="replace")


def _escaped(cells: Cells, delimiter: str) -> Any:
    texts = combined(as_text(cells))
    if is_numeric(cells.type):
        return texts
    content = bytes_of(texts)[0].tobytes()
    if any(sign in content for sign in b"-+=@") and not _are_numbers(texts):
        starts = pc.match_substring_regex(texts, FORMULA)
        if pc.any(starts).as_py():
            risky = pc.and_not(starts, pc.match_substring_regex(texts, SIGNED))
            texts = pc.if_else(risky, _joined([text_scalar("'"), texts], text_scalar("")), texts)
    special = f'"\r\n{delimiter}'
    if any(character in content for character in special.encode()):
        quote = text_scalar('"')
        quoted = _joined([quote, pc.replace_substring(texts, '"', '""'), quote], text_scalar(""))
        texts = pc.if_else(pc.match_substring_regex(texts, f"[{special}]"), quoted, texts)
    return texts


def _are_numbers(texts: Any) -> bool:
    with suppress(pa.ArrowInvalid):
        texts.slice(0, 16).cast(pa.float64())  # failing on a long array is slow
        texts.cast(pa.float64())
        return True
    return False
