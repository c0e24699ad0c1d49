"""A text file's encoding, delimiter and header line. Imports nothing heavy."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TextIO

from reportgen.config.source import Source
from reportgen.core.errors import DataError
from reportgen.core.text import detect_encoding
from reportgen.data.layout.header import SAMPLE_ROWS, check_width, find_header
from reportgen.data.markers import is_blank
from reportgen.data.sources.files import LocalFile, reading

DELIMITERS = ",;\t|"
ENCODING_SAMPLE = 2**22
SAMPLE_CHARACTERS = 2**18
MAX_LINE = 2**24
CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19]")


@dataclass(frozen=True)
class TextFile:
    file: LocalFile
    encoding: str
    first_lines: list[str]

    @property
    def is_json(self) -> bool:
        # A stray line or two above the records is then reported as bad JSON.
        start = "".join(line[:1000] for line in self.first_lines[:4])
        return re.search(r'(?m)^\s*(\[\s*)?\{\s*"[^"\n]*"\s*:', start) is not None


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


def sample_text(file: LocalFile, source: Source) -> TextFile:
    with reading(file.name), file.path.open("rb") as stream:
        head = stream.read(ENCODING_SAMPLE)
    if len(head) == ENCODING_SAMPLE and (end := max(head.rfind(b"\n"), head.rfind(b"\r"))) > 0:
        head = head[: end + end % 2]  # whole characters, in UTF-16 too
    binary = DataError(
        f"{file.name}: is not a table in a known format or encoding. Save it as CSV, xlsx, "
        "Parquet or JSON Lines, or set data.encoding."
    )
    if (encoding := source.encoding or detect_encoding(head)) is None:
        raise binary
    lines: list[str] = []
    size, above = 0, source.header_row or 0
    with open_text(file, encoding) as stream:
        while len(lines) < above + SAMPLE_ROWS and (line := stream.readline(MAX_LINE)):
            lines.append(line)
            size += len(line)
            if size > SAMPLE_CHARACTERS and (len(lines) > above + 10 or size >= MAX_LINE):
                break
    text = "".join(lines)[:SAMPLE_CHARACTERS]
    if len(CONTROLS.findall(text)) > max(1, len(text) // 100):
        raise binary
    if is_blank(text):
        raise DataError(f"{file.name}: is empty. Check the job that writes it.")
    if re.match(r"(?i)\s*<(!doctype|html|\?xml|table)", text):
        raise DataError(f"{file.name}: is a web page or XML, not a table. Export the table as CSV.")
    return TextFile(file, codecs.lookup(encoding).name, lines)


@contextmanager
def open_text(file: LocalFile, encoding: str) -> Iterator[TextIO]:
    """The file's text, past any byte-order mark, with every line end as a newline."""
    with reading(file.name):
        stream = file.path.open(encoding=encoding)
    try:
        with stream:
            if stream.read(1) != "\ufeff":
                stream.seek(0)
            yield stream
    except UnicodeError:
        raise DataError(
            f"{file.name}: is not {encoding} text throughout. Set data.encoding to the file's "
            "encoding (such as cp949 or cp1252), or save it as UTF-8."
        ) from None


def split_lines(lines: Iterable[str], delimiter: str, is_padded: bool, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=is_padded, strict=strict)


def find_dialect(text: TextFile, source: Source, wanted: Collection[str]) -> Dialect:
    if (source.header_row or 0) > len(text.first_lines):
        raise DataError(
            f"{text.file.name}: has only {len(text.first_lines):,} lines. Correct data.header_row."
        )

    def attempt(delimiter: str) -> Dialect:
        return _read_as(text.first_lines, delimiter, source.header_row, wanted)

    def merit(dialect: Dialect) -> tuple[int, bool, float, int]:
        width = dialect.named_width
        return dialect.names_found, width > 1, round(dialect.steadiness, 1), width

    sample = "".join(text.first_lines)
    # A delimiter that never occurs can only show that the file has a single column.
    absent = [each for each in DELIMITERS if each not in sample][:1]
    offered = source.delimiter or [each for each in DELIMITERS if each in sample or each in absent]
    best = max(map(attempt, offered), key=merit)
    if source.delimiter is None and best.named_width == 1 and not best.names_found:
        spaced = attempt(" ")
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
