"""How a source was read, and what became of its rows and columns."""

from collections.abc import Callable
from typing import Literal

from pydantic import Field, field_serializer

from reportgen.core.record import Kind, Record

Role = Literal[
    "target",
    "feature",
    "split",  # only orders or groups the rows
    "weights",
    "exposure",
    "excluded",
    "not_listed",  # `features` is given and leaves it out
    "not_in_formula",  # every model has a formula, and none names it
    "identifier",
    "same_people",  # private, and tells them apart no better than another such column
    "free_text",
    "constant",
    "empty",
    "mostly_empty",
]
DurationFields = Literal["h:m", "m:s"]  # what 25:30 stands for
FEW_LIMITS = 0.01  # of a column's rows: so few cells such as <1 change no estimate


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
    codes: list[float] = []  # such as -999, which were found to mean "no value"
    coded_cells: int = 0
    code_limits: tuple[float, float] | None = None  # in new rows, so does any code this far out
    stray_cells: int = 0  # words in a number or date column, read as missing
    infinite_cells: int = 0
    trimmed_cells: int = 0  # 28.9 read as 28.900, in a column whose points mark thousands
    respelled_cells: int = 0  # joined to a level that differs only in case or spacing
    stray_share: float = 0  # the stray cells' share of those that hold anything
    multiplied_cells: int = 0  # 1.4K read as 1400
    flagged_cells: int = 0  # read without a status letter or footnote mark
    cells_above_limit: int = 0  # >95 read as 95
    cells_below_limit: int = 0  # <1 read as 0.5, or as 1 unless `halves_limits`
    halves_limits: bool = True
    duration: DurationFields | None = None  # lengths of time, in the unit that `symbol` gives
    last_year: int | None = None  # two-digit years lie in the hundred years up to this one
    label: str | None = None  # what a Stata, SPSS or SAS file calls the column
    value_labels: dict[str, str] = {}  # the level that each of its codes stands for
    private: bool = False  # it identifies people, so only keyed hashes of its values are stored
    birth_date: bool = False  # so only the year of a value is shown
    local_time: bool = False  # a time with an offset stays on its own clock, and is not made UTC
    zone: str | None = None  # that clock, where it is known not to be UTC: a name or an offset


class Step(Record):
    """`where`, or one column of `derive`."""

    expression: str  # with keyed hashes for the values of private columns
    shown: str  # with those masked
    inputs: list[str]
    reading: ColumnReading | None = None  # of the derived column
    blank_rows: int = 0  # that have no result because an input is blank
    undefined_rows: int = 0  # or for another reason, such as a division by zero
    unmatched: list[str] = []  # texts that it tests for, and no row holds
    # Until they are hashed: the expression as written, and its private values by their places.
    plain: tuple[str, dict[tuple[int, int], str]] | None = Field(None, exclude=True, repr=False)
    digest: str = ""  # with `by`: a keyed hash of the expression, to tell when it changes
    is_test: bool = False  # so its 1 and 0 are yes and no
    seen: dict[str, list[str]] = {}  # the levels of the source's public categories that it reads

    @field_serializer("expression")
    def _unless_withheld(self, expression: str) -> str:
        """A segment shows none, since it may name other segments. Nor does it store it."""
        return expression if self.shown else ""

    @field_serializer("seen")
    def _seen_unless_withheld(self, seen: dict[str, list[str]]) -> dict[str, list[str]]:
        return seen if self.shown else {}


class Steps(Record):
    derive: list[Step]
    where: Step | None
    readings: list[ColumnReading]  # of the source's columns that they read
    telling: list[str]  # the target, what it is made of, and what is made of those
    rows_before: int
    rows_kept: int

    @property
    def derived(self) -> dict[str, Step]:
        return {step.reading.name: step for step in self.derive if step.reading}

    @property
    def in_order(self) -> list[Step]:
        return [*self.derive, *filter(None, [self.where])]

    def with_each(self, change: Callable[[Step], Step]) -> "Steps":
        where = self.where and change(self.where)
        return self.model_copy(update={"derive": list(map(change, self.derive)), "where": where})

    def behind(self, names: list[str]) -> list[str]:
        """The columns, and all that they are made of."""
        found = dict.fromkeys(names)
        for name, step in reversed(self.derived.items()):
            if name in found:
                found |= dict.fromkeys(step.inputs)
        return list(found)


class SourceReading(Record):
    name: str  # safe to print: a file name, or an address without credentials or query
    format: Literal[
        "text",
        "spreadsheet",
        "html",
        "statistical",
        "parquet",
        "json",
        "jsonl",
        "sql",
        "builtin",
        "dataframe",
    ]
    files: int = 1
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    rows_above_header: int = 0
    empty_rows: int = 0
    note_rows: int = 0  # units, totals, footnotes and repeated headers
    empty_columns: int = 0  # with neither a name nor a value
    hidden_rows: int = 0  # hidden or filtered out in the workbook, and read all the same
    pages: int = 1  # of a web service's reply
    steps: Steps | None = None  # what `where` and `derive` did


class Weighting(Record):
    key: Literal["weights", "exposure"]
    column: str
    blank_rows: int  # which are left out, as are those with a zero
    zero_rows: int


class ColumnUse(Record):
    reading: ColumnReading
    role: Role
    missing: int  # among the used rows; for the target, among the rows read
