"""The formats that a report can be written in. Each has a writer in `render/documents/`."""

from typing import Literal, get_args

Format = Literal["html", "pdf", "xlsx", "docx", "pptx"]
FORMATS: tuple[Format, ...] = get_args(Format)


def document_name(file_format: str) -> str:
    """Takes any text, since a stored delivery record names its formats too."""
    return f"report.{file_format}"
