"""The formats that a report can be written in. Each has a writer in `render/documents/`."""

from typing import Literal, get_args

Format = Literal["html", "pdf", "xlsx"]
FORMATS: tuple[Format, ...] = get_args(Format)


def document_name(file_format: Format) -> str:
    return f"report.{file_format}"
