"""A file's bytes as lines of text. Imports nothing heavy."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TextIO

from reportgen.config.source import Source
from reportgen.core.errors import DataError
from reportgen.core.text import detect_encoding
from reportgen.data.layout.header import SAMPLE_ROWS
from reportgen.data.markers import is_blank
from reportgen.data.sources.files import LocalFile, reading

BLOCK_CHARACTERS = 2**23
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


def text_blocks(stream: TextIO) -> Iterator[str]:
    while block := stream.read(BLOCK_CHARACTERS):
        yield block + stream.readline()
