"""The rows of a forecast: every one that has a time, whether or not it has a target."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from reportgen.core.result import Structure
    from reportgen.core.table import Column, Floats, Rows

Nature = Literal["amount", "level", "unknown"]  # only an amount is added up


@dataclass(frozen=True, eq=False)
class DatedRows:
    time: str
    time_parts: tuple[str, ...]  # the other columns that make up the time
    days: "Floats"  # since 1970, or NaN
    target: "Column"
    per: list["Column"]  # categories
    inputs: list["Column"]
    calendar: list[str]  # the features that only restate the time
    row_numbers: "Rows"
    nature: Nature = "unknown"  # of the target
    until: float | None = None  # for a segment: the day that most segments' targets reach
    limits: "Structure | None" = None  # for a segment: those of the whole table's target
