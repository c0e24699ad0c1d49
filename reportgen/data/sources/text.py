"""A file's bytes as lines of text. Imports nothing heavy."""

import codecs
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, TextIO

from reportgen.config.source import Source
from reportgen.core.errors import DataError
from reportgen.core.text import detect_encoding, has_hangul
from reportgen.data.layout.header import SAMPLE_ROWS
from reportgen.data.markers import is_blank
from reportgen.data.sources.files import LocalFile, reading
from reportgen.data.sources.json_faults import COMMENTS, FENCE

TextFormat = Literal["delimited", "json", "arff", "html"]

HOLE = 256  # shorter runs of NUL pad the cells of some exports
BLOCK_CHARACTERS = 2**23
ENCODING_SAMPLE = 2**22
SAMPLE_CHARACTERS = 2**18
MAX_LINE = 2**24
CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19]")
ARFF = re.compile(r"(?i)\ufeff?(?:\s|%[^\r\n]*)*+@relation\b")
MARKUP = re.compile(r"(?i)\ufeff?\s*<(!|\?xml|(html|head|meta|style|script|body|div|table)[\s>])")
JSON = re.compile(r'(?m)^\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|\A\s*\[\s*\]\s*\Z')


@dataclass(frozen=True)
class TextFile:
    file: LocalFile
    encoding: str
    first_lines: list[str]

    format: TextFormat


def sample_text(
    file: LocalFile, source: Source, wanted: Collection[str], is_korean: bool = False
) -> TextFile:
    with reading(file.name), file.path.open("rb") as stream:
        head = stream.read(ENCODING_SAMPLE)
    if len(head) == ENCODING_SAMPLE and (end := max(map(head.rfind, (b"\n", b"\r", b",")))) > 0:
        head = head[: end + end % 2]  # whole characters, in UTF-16 too
    encoding = source.encoding or detect_encoding(head, is_korean or has_hangul("".join(wanted)))
    if not source.encoding and not encoding.startswith("utf"):
        encoding = file.charset or encoding
    start = head[:SAMPLE_CHARACTERS].decode(encoding, "replace").rstrip("\0")
    undecoded = start.count("\ufffd") if encoding.startswith(("utf-16", "utf-32")) else 0
    if len(CONTROLS.findall(start)) + undecoded > max(1, len(start) // 100):
        raise DataError(
            f"{file.name}: is not a table in a known format or encoding. Save it as CSV, xlsx, "
            "Parquet or JSON Lines, or set data.encoding."
        )
    lines: list[str] = []
    size, above = 0, source.header_row or 0
    with open_text(file, encoding) as stream:
        while len(lines) < above + SAMPLE_ROWS and (line := stream.readline(MAX_LINE)):
            lines.append(line)
            size += len(line)
            if size > SAMPLE_CHARACTERS and (len(lines) > above + 10 or size >= MAX_LINE):
                break
    text = "".join(lines)[:SAMPLE_CHARACTERS]
    _check_no_hole(text, file.name)
    if is_blank(text):
        raise DataError(f"{file.name}: is empty. Check the job that writes it.")
    return TextFile(file, codecs.lookup(encoding).name, lines, _format_of(start, lines))


def _format_of(start: str, lines: list[str]) -> TextFormat:
    if ARFF.match(start):
        return "arff"
    if MARKUP.match(start):
        return "html"
    # A stray line or two above the records is then reported as bad JSON.
    first = [line[:1000] for line in lines if not line.lstrip().startswith((FENCE, *COMMENTS))][:4]
    return "json" if JSON.search("".join(first)) else "delimited"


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


def text_blocks(stream: TextIO, name: str) -> Iterator[str]:
    while block := stream.read(BLOCK_CHARACTERS):
        block += stream.readline()
        _check_no_hole(block, name)
        yield block


def _check_no_hole(text: str, name: str) -> None:
    """A crash or a broken transfer leaves zero bytes where rows were still to be written."""
    if "\0" in text and (text.endswith("\0\0") or "\0" * HOLE in text):
        raise DataError(
            f"{name}: holds a run of NUL bytes where rows should be, so it was never written in "
            "full. Save or copy it again."
        )
