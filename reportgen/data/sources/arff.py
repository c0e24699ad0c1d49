"""Weka's ARFF files."""

import re
from collections.abc import Iterator

import arff

from reportgen.core.errors import DataError
from reportgen.core.reading import SourceReading
from reportgen.data.raw import RawTable, numbered
from reportgen.data.sources.text import TextFile, open_text, text_blocks
from reportgen.data.values import from_values

ATTRIBUTE = re.compile(r"""(?i)\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*?)\s*""")


def read_arff(text: TextFile) -> RawTable:
    name = text.file.name
    with open_text(text.file, text.encoding) as stream:
        lines = "".join(text_blocks(stream, name)).split("\n")
    try:
        content = arff.load(_plain_declarations(lines))
    except (arff.ArffException, ValueError, IndexError) as error:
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
            kind = re.sub(r"(?i)^date\b.*", "string", declared[2])
            kind = re.sub(r"(?i)^(integer|real|numeric)\b.*", "numeric", kind)
            yield f"@attribute {declared[1]} {kind}"
        else:
            yield re.sub(r"(?i)^\s*@relation\b.*", "@relation table", line)


def _is_row(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("%")
