"""A table's column names, without reading its rows."""

from reportgen.config.source import Source


def peek_names(source: Source, target: str) -> list[str] | None:
    if source.path is None or source.path.suffix != ".csv" or not source.path.is_file():
        return None
    with source.path.open() as file:
        return file.readline().strip().split(",")
