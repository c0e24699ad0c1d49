"""Delimited text, a block of lines at a time.

Arrow splits a block whose every line is one whole row. Any other block goes through the csv
module, which is slower but can say which line is at fault.
"""

import csv
import io
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from reportgen.core.errors import DataError
from reportgen.core.reading import SourceReading
from reportgen.data.arrays import from_texts
from reportgen.data.layout.dialect import Dialect, split_lines
from reportgen.data.markers import NOTE, TOTAL, is_blank, is_figure
from reportgen.data.raw import RawTable, numbered
from reportgen.data.sources.text import MAX_LINE, TextFile, open_text, text_blocks

THREAD_BYTES = 2**21


def read_delimited(text: TextFile, dialect: Dialect, threaded: bool) -> Iterator[RawTable]:
    """At least one block, all of text cells."""
    source = SourceReading(
        name=text.file.name, format="text", encoding=text.encoding, delimiter=dialect.delimiter
    )
    line = dialect.first_data_line
    empty = [from_texts([])] * len(dialect.header)
    above = source.model_copy(update={"rows_above_header": dialect.lines_above})
    yield RawTable(dialect.header, empty.__getitem__, numbered(0), above)
    with open_text(text.file, text.encoding) as stream:
        for _ in islice(stream, line - 1):
            pass
        for block in text_blocks(stream, source.name):
            if (table := _split_regular(block, dialect, threaded)) is not None:
                yield RawTable(dialect.header, table.column, numbered(len(table), line), source)
                line += len(table)
            else:
                part, line = _split_irregular(block, stream, line, dialect, source)
                yield part


def _split_regular(block: str, dialect: Dialect, threaded: bool) -> Any:
    if dialect.is_padded or not dialect.delimiter.isascii() or block[0] == "\ufeff":
        return None
    data = (block if block.endswith("\n") else block + "\n").encode()
    names = list(map(str, range(len(dialect.header))))
    threaded = threaded and len(names) < 500  # a wide table would fall into countless pieces
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                column_names=names,
                use_threads=threaded,
                block_size=THREAD_BYTES if threaded else len(data) + 1,
            ),
            pyarrow.csv.ParseOptions(delimiter=dialect.delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    if any(column.null_count < len(table) for column in table.columns[dialect.header_cells :]):
        return None
    last_line = data[data.rfind(b"\n", 0, -1) + 1 :]
    if '"' in block and (len(table) != data.count(b"\n") or last_line.count(b'"') % 2):
        return None  # a quoted cell runs over the end of a line
    return table


def _split_irregular(
    block: str, rest: TextIO, first_line: int, dialect: Dialect, source: SourceReading
) -> tuple[RawTable, int]:
    """The block's rows, read on into `rest` where a quoted cell does, and the next line."""
    lines = io.StringIO(block).readlines()
    count, width = len(lines), len(dialect.header)
    named_width = dialect.named_width

    def further() -> Iterator[str]:
        for extra in rest:
            lines.append(extra)
            yield extra

    reader = split_lines(chain(lines[:], further()), dialect.delimiter, dialect.is_padded)
    rows, numbers, notes, after_gap = [], [], 0, False
    while (start := reader.line_num) < count:
        place = f"{source.name}, line {first_line + start}"
        try:
            row = next(reader)
            may_be_cut = not lines[reader.line_num - 1].endswith("\n")
            if reader.line_num > start + 1 or may_be_cut or (row and row[-1].endswith("\n")):
                # A lenient reader would let two stray quotes merge the rows between them.
                spanned = lines[start : reader.line_num]
                next(split_lines(spanned, dialect.delimiter, dialect.is_padded, strict=True))
        except csv.Error as error:
            if "field limit" in str(error):
                raise DataError(
                    f"{place}: a cell runs past the limit of {MAX_LINE:,} characters. Shorten it, "
                    "or close its quote."
                ) from None
            raise DataError(
                f"{place}: a quote opens and is not properly closed. Close it, or double a quote "
                "that is part of the text. The file may also be cut short."
            ) from None
        is_first = first_line + start == dialect.first_data_line  # where units stand
        is_empty = all(map(is_blank, row))
        overflows = not all(map(is_blank, row[dialect.header_cells :]))
        if len(row) != width or overflows:
            # Spare delimiters are harmless, unless they may hide a cell that was split in two.
            spare = all(map(is_blank, row[named_width:])) and dialect.last_is_filled
            fits = spare if len(row) > width else len(row) >= named_width and not overflows
            if is_empty or fits:
                row = (row + [""] * width)[:width]
            elif _is_note(row, after_gap or is_first, may_be_cut):
                notes, after_gap = notes + 1, True
                continue
            else:
                raise _ragged(place, len(row), named_width)
        after_gap = is_empty
        rows.append(row)
        numbers.append(first_line + start)
    columns = [from_texts(cells) for cells in (zip(*rows, strict=True) if rows else [()] * width)]
    counted = source.model_copy(update={"note_rows": notes})
    table = RawTable(dialect.header, columns.__getitem__, np.array(numbers, np.int64), counted)
    return table, first_line + reader.line_num


def _is_note(row: list[str], stands_apart: bool, may_be_cut: bool) -> bool:
    """Whether a line of the wrong width is a remark, rather than a damaged row."""
    first = row[0].strip()
    if (NOTE.match(first) and not first[1:].isdigit()) or TOTAL.fullmatch(first):
        return True
    if any(map(is_figure, row)):
        return False
    text = ",".join(row)
    # A row that was cut short inside its first cell, such as "New Yo", reads like a short remark.
    enough_words = 4 if may_be_cut and not text.endswith((")", ".")) else 2
    is_prose = all(cell.startswith(" ") for cell in row[1:]) and len(text.split()) >= enough_words
    return stands_apart or is_prose or not any(map(str.isalnum, text))


def _ragged(place: str, cells: int, names: int) -> DataError:
    remedy = (
        "Put quotes around any cell that holds the delimiter"
        if cells > names
        else "The file may be cut short. Complete or remove the line"
    )
    return DataError(
        f"{place}: has {cells:,} cell{'s' * (cells != 1)}, but the header has {names:,}. "
        f"{remedy}, or set data.delimiter or data.header_row if either was misjudged."
    )
