"""A model's terms, and the names of the levels that reportgen itself makes."""

from typing import Literal

from reportgen.core.record import Record

INTERCEPT = "Intercept"
MISSING_LEVEL = "(missing)"
OTHER_LEVEL = "(other)"
GROUP_MEAN = "group mean"


class Term(Record):
    name: str
    kind: Literal[
        "intercept", "number", "level", "missing", "time", "product", "parameter", "group_mean"
    ]
    column: str | None = None
    part: str | None = None  # a level, or which piece of a date
    powers: list[tuple[str, int]] = []  # a product's columns


INTERCEPT_TERM = Term(name=INTERCEPT, kind="intercept")
