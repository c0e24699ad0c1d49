"""How a source was read, and what became of its rows and columns."""

from typing import Literal

from reportgen.core.record import Kind, Record

Role = Literal[
    "target",
    "feature",
    "split",  # only orders or groups the rows
    "excluded",
    "not_listed",  # `features` is given and leaves it out
    "identifier",
    "free_text",
    "constant",
    "empty",
    "mostly_empty",
]


class ColumnReading(Record):
    """What one column's cells were taken to mean. New rows for `predict` are read the same way."""

    name: str
    kind: Kind
    decimal: Literal[".", ","] | None = None
    date_format: str | None = None
    time_of_day: bool = False  # a clock time with no date
    symbol: str | None = None  # the currency or percent sign that the cells carry
    markers: list[str] = []  # the config's `missing` list
    marked_cells: int = 0
    stray_cells: int = 0  # words in a number or date column, read as missing
    infinite_cells: int = 0
    trimmed_cells: int = 0  # 28.9 read as 28.900, in a column whose points mark thousands
    respelled_cells: int = 0  # joined to a level that differs only in case or spacing


class SourceReading(Record):
    name: str  # safe to print: a file name, or an address without credentials or query
    format: Literal["text", "spreadsheet", "parquet", "jsonl", "sql", "builtin", "dataframe"]
    files: int = 1
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    rows_above_header: int = 0
    empty_rows: int = 0
    note_rows: int = 0  # units, totals, footnotes and repeated headers
    empty_columns: int = 0  # with neither a name nor a value


class ColumnUse(Record):
    reading: ColumnReading
    role: Role
    missing: int  # among the used rows; for the target, among the rows read
