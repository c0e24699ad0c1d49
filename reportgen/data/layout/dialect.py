"""A text file's delimiter and header line. Imports nothing heavy."""

import csv
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from reportgen.config.source import Source
from reportgen.core.errors import DataError
from reportgen.data.layout.header import check_width, find_header
from reportgen.data.markers import is_blank
from reportgen.data.sources.text import TextFile

DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    header: list[str]  # as wide as the rows
    header_cells: int  # before any were added for the rows' trailing delimiters
    lines_above: int
    first_data_line: int
    is_padded: bool  # spaces stand between a delimiter and the next cell's quote
    last_is_filled: bool  # every sampled row has a value under the last name
    names_found: int
    steadiness: float  # the share of the sampled rows that are as wide as the header

    @property
    def named_width(self) -> int:
        return _filled_width(self.header)


def split_lines(lines: Iterable[str], delimiter: str, is_padded: bool, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=is_padded, strict=strict)


def find_dialect(text: TextFile, source: Source, wanted: Collection[str]) -> Dialect:
    if (source.header_row or 0) > len(text.first_lines):
        raise DataError(
            f"{text.file.name}: has only {len(text.first_lines):,} lines. Correct data.header_row."
        )

    def read_as(delimiter: str) -> Dialect:
        return _read_as(text.first_lines, delimiter, source.header_row, wanted)

    def merit(dialect: Dialect) -> tuple[int, bool, float, int]:
        width = dialect.named_width
        return dialect.names_found, width > 1, round(dialect.steadiness, 1), width

    sample = "".join(text.first_lines)
    # A delimiter that never occurs can only show that the file has a single column.
    absent = [each for each in DELIMITERS if each not in sample][:1]
    offered = source.delimiter or [each for each in DELIMITERS if each in sample or each in absent]
    best = max(map(read_as, offered), key=merit)
    if source.delimiter is None and best.named_width == 1 and not best.names_found:
        spaced = read_as(" ")
        if spaced.named_width > 1 and spaced.steadiness > 0.9:
            best = spaced
    if not best.named_width:
        raise DataError(
            f"{text.file.name}, line {best.lines_above + 1}: holds no column names. Set "
            "data.header_row to the line that does, and check that its quotes are closed."
        )
    check_width(len(best.header), text.file.name)
    return best


def _read_as(
    lines: list[str], delimiter: str, header_row: int | None, wanted: Collection[str]
) -> Dialect:
    is_padded = delimiter == " " or any(f'{delimiter} "' in line for line in lines)
    skipped = (header_row or 1) - 1
    reader = split_lines(lines[skipped:], delimiter, is_padded)
    rows, ends = [], [skipped]
    with suppress(csv.Error):  # a quote that never closes, which the full read reports
        for row in reader:
            rows.append(row)
            ends.append(skipped + reader.line_num)
    if not rows:
        return Dialect(delimiter, [], 0, skipped, skipped + 2, is_padded, False, 0, 0)
    index, found = find_header(rows[:1] if header_row else rows, wanted)
    header, named = rows[index], _filled_width(rows[index])
    body = [row for row in rows[index + 1 :] if _filled_width(row)]
    if delimiter == " " and header[:1] == ["#"] and body and len(body[0]) < len(header):
        header, named = header[1:], named - 1  # numpy writes its header as a comment
    elif _has_row_names(header, body):
        header, named = ["", *header], named + 1
    fitting = [row for row in body if _filled_width(row) <= len(header) and len(row) >= named]
    usual = Counter(map(len, fitting)).most_common(1)[0][0] if fitting else len(header)
    return Dialect(
        delimiter,
        header=(header + [""] * usual)[:usual],
        header_cells=len(header),
        lines_above=ends[index],
        first_data_line=ends[index + 1] + 1,
        is_padded=is_padded,
        last_is_filled=all(_filled_width(row) >= named for row in fitting),
        names_found=found,
        steadiness=len(fitting) / len(body) if body else 1,
    )


def _has_row_names(header: list[str], body: list[list[str]]) -> bool:
    """R's write.table numbers the rows, and leaves that column out of the header."""
    is_wider = all(_filled_width(row) == len(header) + 1 for row in body)
    return len(body) > 2 and is_wider and all(row[0] == str(n) for n, row in enumerate(body, 1))


def _filled_width(row: list[str]) -> int:
    return next((width for width in range(len(row), 0, -1) if not is_blank(row[width - 1])), 0)
