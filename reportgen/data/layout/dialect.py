"""A text file's delimiter and header line. Imports nothing heavy."""

import csv
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from reportgen.config.source import Source
from reportgen.core.errors import DataError
from reportgen.data.layout.column_names import check_width
from reportgen.data.layout.header import find_header
from reportgen.data.markers import is_blank, is_figure
from reportgen.data.sources.text import MAX_LINE, TextFile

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
    csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))
    if delimiter == " ":  # which stands for any run of spaces and tabs
        lines = (line.replace("\t", " ") for line in lines)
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
    if source.delimiter is None and (not best.names_found or best.steadiness < 0.5):
        spaced = read_as(" ")
        outdoes_tabs = best.delimiter == "\t" and merit(spaced) > merit(best)
        is_steady = spaced.named_width > 1 and spaced.steadiness > 0.9
        if is_steady and (best.named_width == 1 or outdoes_tabs):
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
    found = find_header(rows[:1] if header_row else rows, wanted, is_aligned=delimiter != " ")
    index, header, named = found.row, found.names, _filled_width(found.names)
    body = [row for row in rows[index + 1 :] if _filled_width(row)]
    if body and len(body[0]) < named and not any(map(is_figure, body[0])):
        del body[0]  # a short line of units
    if delimiter == " " and header[:1] == ["#"] and body and len(body[0]) < len(header):
        header, named = header[1:], named - 1  # numpy writes its header as a comment
    elif _has_row_names(header, body, delimiter, lines[ends[index + 1] :]):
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
        names_found=found.names_found,
        steadiness=len(fitting) / len(body) if body else 1,
    )


def _has_row_names(
    header: list[str], body: list[list[str]], delimiter: str, lines: list[str]
) -> bool:
    """R's write.table begins each row with its name, and leaves that column out of the header."""
    if len(body) < 3 or any(len(row) != len(header) + 1 for row in body):
        return False
    names = [row[0] for row in body]
    if len(set(names)) < len(names) or all(is_blank(row[-1]) for row in body):
        return False
    # Otherwise the spare cell may come of an unquoted delimiter, as in 1,500 or New York.
    are_quoted = all(line.startswith('"') for line in lines[:3])
    are_counted = names == [str(number) for number in range(1, len(names) + 1)]
    return are_counted or are_quoted or delimiter == "\t"


def _filled_width(row: list[str]) -> int:
    return next((width for width in range(len(row), 0, -1) if not is_blank(row[width - 1])), 0)
