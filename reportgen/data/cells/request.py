"""What is asked of one column, and the ways its cells can fail to answer."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from reportgen.core.errors import DataError
from reportgen.core.personal import mask_personal
from reportgen.core.reading import ColumnReading
from reportgen.core.record import Kind
from reportgen.data.raw import RawTable, Variable

Mark = Literal[".", ","]
Order = Literal["dmy", "mdy", "ymd"]

SCALE_POINTS = 10  # a rating scale has no more distinct numbers than this


@dataclass(frozen=True)
class Conventions:
    """How to take the forms that a column's own cells leave open. None refuses them."""

    point: Mark | None = None  # the decimal mark of a column that holds only the likes of 1.234
    comma: Mark | None = None  # and of 1,234
    trimmed: Mark | None = None  # and of 1.234 beside 28.9, which may once have been 28.900
    order: Order | None = None  # of 01/02/2024
    date_format: str | None = None  # of dates in a form that is not recognised unaided
    is_informed: bool = False  # the other columns have been heard


PLAIN_CONVENTIONS = Conventions(".", ".", ".", is_informed=True)  # of numbers typed in a config


@dataclass(frozen=True)
class Request:
    name: str
    kind: Kind | None = None
    markers: tuple[str, ...] = ()
    decimal: Mark | None = None
    date_format: str | None = None
    needs_levels: bool = False  # even if it proves to be nearly unique text
    is_target: bool = False
    private: bool = False
    conventions: Conventions = Conventions()
    variable: Variable = field(default_factory=Variable)
    trained: ColumnReading | None = None  # for new rows: how the training rows were read


class CellError(Exception):
    """A column that cannot be read as it stands. `row` holds an example."""

    def __init__(self, row: int, problem: str, kind: Kind = "text") -> None:
        super().__init__(problem)
        self.row, self.kind = row, kind

    def located(self, table: RawTable, name: str) -> DataError:
        return DataError(f"{table.place(self.row)}, column '{name}': {mask_personal(str(self))}")


class AmbiguousError(CellError):
    """The cells can be read in two ways, and the table's other columns may tell which."""

    def __init__(self, row: int, problem: str, kind: Kind, remedy: str = "") -> None:
        super().__init__(row, f"{problem} {remedy}", kind)
        self.problem = problem  # without the remedy, which names a key that `predict` lacks


def order_of(date_format: str | None) -> Order | None:
    """The order of a format's day, month and year, where cells leave that in doubt."""
    day, month, year = ((date_format or "").find(each) for each in ("%d", "%m", "%y"))
    if min(day, month) < 0 or (date_format or "").startswith("%Y"):
        return None
    if 0 <= year < month:
        return "ymd"
    return "dmy" if day < month else "mdy"


def conventions_of(plain: Iterable[ColumnReading], delimiter: str | None) -> Conventions:
    """What the columns that left no doubt, and the delimiter, say about those that do."""
    readings = list(plain)
    marks = {reading.decimal for reading in readings} - {None}
    orders = {order_of(reading.date_format) for reading in readings} - {None}
    point: Mark | None = None
    comma: Mark | None = None
    if marks == {"."}:
        point = comma = "."
    elif marks == {","}:
        # Decimal commas between comma delimiters mark a file put together from several sources.
        point = "," if delimiter == ";" else None
        comma = ","
    elif not marks:
        point = None if delimiter == ";" else "."
        comma = "." if delimiter == "," else None
    order = orders.pop() if len(orders) == 1 else None
    return Conventions(point, comma, None if "," in marks else ".", order, is_informed=True)


def are_few(strays: int, cells: int) -> bool:
    """Whether so many odd cells are slips, rather than a part of what the column means."""
    return 2 * strays < cells and strays <= max(2, cells // 20)
