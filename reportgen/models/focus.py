"""The regressions that answer the config's `focus`."""

from dataclasses import dataclass

from reportgen.core.focus import Basis
from reportgen.models.tuned import TableFit


@dataclass(frozen=True, eq=False)
class FocusFit:
    name: str | None  # None for a regression that is none of the report's models
    table: TableFit
    allowed_for: list[str]
    inseparable: list[str]  # left out, since they only restate the focus


@dataclass(frozen=True)
class Answerer:
    fit: FocusFit
    basis: Basis
    raw: TableFit  # the focus alone, on the same rows
    in_percent: bool


@dataclass(frozen=True)
class FocusFits:
    column: str
    fits: list[FocusFit]  # in the config's order
    first: Answerer
    bent: Answerer | None = None  # answers instead, where its bends make a difference
