"""Weka's ARFF files."""

import csv
import re
from collections.abc import Iterator

import arff

from reportgen.core.errors import DataError
from reportgen.core.reading import SourceReading
from reportgen.data.raw import RawTable, numbered
from reportgen.data.sources.sparse import check_sparse
from reportgen.data.sources.text import TextFile, open_text, text_blocks
from reportgen.data.values import from_values

ATTRIBUTE = re.compile(r"""(?i)\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""")
LEVEL = r"""\s*+(?:'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|[^\s,'"{}]*+)\s*+"""
LEVELS = re.compile(rf"(\{{{LEVEL}(?:,{LEVEL})*+\}})\s*(?:%.*)?")


def read_arff(text: TextFile) -> RawTable:
    name = text.file.name
    with open_text(text.file, text.encoding) as stream:
        lines = "".join(text_blocks(stream, name)).split("\n")
    sparse_rows = [line for line in lines if line.lstrip().startswith("{")]
    written = sum(line.count(",") + 1 for line in sparse_rows)
    check_sparse(len(sparse_rows), sum(1 for _ in filter(ATTRIBUTE.match, lines)), written, name)
    try:
        content = arff.load(_plain_declarations(lines))
    except (arff.ArffException, ValueError, IndexError, csv.Error) as error:
        line = getattr(error, "line", -1)
        place = f"{name}, line {line}" if line > 0 else name
        raise DataError(
            f"{place}: is not valid ARFF ({type(error).__name__}). Check the line against the "
            "attributes; the file may be cut short."
        ) from None
    header, rows = [attribute for attribute, _ in content["attributes"]], content["data"]
    by_column = zip(*rows, strict=True) if rows else [()] * len(header)
    columns = [from_values(values) for values in by_column]
    row_numbers = numbered(len(lines))[[_is_row(line) for line in lines]]
    source = SourceReading(name=name, format="text", encoding=text.encoding)
    return RawTable(
        header, columns.__getitem__, row_numbers[len(row_numbers) - len(rows) :], source
    )


def _plain_declarations(lines: list[str]) -> Iterator[str]:
    """The library knows no dates, cuts the decimals off an `integer`, and wants single spaces."""
    for line in lines:
        if declared := ATTRIBUTE.fullmatch(line):
            kind = re.sub(r"(?i)^date\b.*", "string", declared[2].rstrip())
            kind = re.sub(r"(?i)^(integer|real|numeric)\b.*", "numeric", kind)
            if kind.startswith("{"):  # the library takes hours to refuse 40 levels with a fault
                levels = LEVELS.fullmatch(kind)
                kind = levels[1] if levels else "invalid"
            yield f"@attribute {declared[1]} {kind}"
        else:
            yield re.sub(r"(?i)^\s*@relation\b.*", "@relation table", line)


def _is_row(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("%")
