"""A model's terms, and the names of the levels that reportgen itself makes."""

from typing import Literal

from reportgen.core.record import Record

INTERCEPT = "Intercept"
MISSING_LEVEL = "(missing)"
OTHER_LEVEL = "(other)"
GROUP_MEAN = "group mean"
STEP_FROM = "from "  # and a day: the part of a date that marks a new level


class SimpleTerm(Record):
    name: str
    kind: Literal[
        "intercept",
        "number",
        "level",
        "missing",
        "time",
        "product",
        "parameter",
        "function",
        "group_mean",
    ]
    column: str | None = None
    part: str | None = None  # a level, or which piece of a date


class Term(SimpleTerm):
    powers: list[tuple[str, int]] = []  # a polynomial's product: its columns
    factors: list[SimpleTerm] = []  # a formula's product: its parts

    @property
    def subject(self) -> str:
        """What it is a term of, without any level."""
        return (
            "*".join(each.column or each.name for each in self.factors) or self.column or self.name
        )


INTERCEPT_TERM = Term(name=INTERCEPT, kind="intercept")
