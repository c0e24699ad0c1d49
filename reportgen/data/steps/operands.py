"""What a part of an expression comes to, for every row."""

import datetime as dt
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from reportgen.core.syntax import Node
from reportgen.core.table import Column
from reportgen.data.cells.days import with_seconds

# `absent` follows from a column that new rows do not have.
Type = Literal["number", "test", "date", "clock", "text", "absent"]
NOUNS = {
    "number": "a number",
    "test": "a test",
    "date": "a date",
    "clock": "a clock time",
    "text": "text",
}


@dataclass(frozen=True, eq=False)
class Operand:
    """Values as a `Column` holds them, or one for all rows. A test is 1, 0 or NaN."""

    type: Type
    values: Any
    node: Node
    levels: tuple[str, ...] = ()
    instants: Any = None
    private: bool = False

    @classmethod
    def of(cls, column: Column, node: Node) -> "Operand":
        if column.kind == "category":
            return cls("text", column.values, node, column.levels, private=column.reading.private)
        if column.kind == "number":
            return cls("number", column.values, node)
        kind: Type = "clock" if column.reading.time_of_day else "date"
        return cls(kind, column.values, node, instants=column.instants)

    @property
    def is_literal(self) -> bool:
        return self.node.kind in ("number", "text")

    def missing(self) -> Any:
        return self.values < 0 if self.type == "text" else np.isnan(self.values)

    def numbers(self) -> Any:
        if self.type not in ("number", "test", "absent"):
            raise self.mismatch("a number")
        return self.values

    def truth(self) -> Any:
        """A column of 0 and 1, or of true and false, is a test as it stands."""
        is_flag = self.type == "number" and (np.isin(self.values, (0, 1)) | self.missing()).all()
        if not (is_flag or self.type in ("test", "absent")):
            raise self.mismatch("a test such as x > 0")
        return self.values

    def days(self) -> Any:
        moment = self.as_moment()
        if moment.type != "date":
            raise self.mismatch("a date")
        return moment.values

    def as_moment(self) -> "Operand":
        """Quoted text as the date or clock time that it spells."""
        if self.node.kind != "text" or self.type != "text":
            return self
        text = self.node.word.strip()
        try:
            if ":" in text[:3]:
                clock = dt.time.fromisoformat(text if text[2] == ":" else f"0{text}")
                seconds = 3600 * clock.hour + 60 * clock.minute + clock.second
                return Operand("clock", np.float64(with_seconds(0, seconds)), self.node)
            moment = dt.datetime.fromisoformat(text)
        except (ValueError, IndexError):
            problem = "write a date as '2024-01-31' or '2024-01-31 18:00', and a time as '18:00'."
            raise self.node.error(problem) from None
        local = np.float64(with_seconds(0, moment.replace(tzinfo=dt.UTC).timestamp()))
        instant = with_seconds(0, moment.timestamp()) if moment.tzinfo else None
        return Operand("date", local, self.node, instants=instant)

    def mismatch(self, wanted: str) -> ValueError:
        name = self.node.word
        if self.node.kind != "column":
            hint = " Put it in quotes, as in '2024-01-31'." if wanted == NOUNS["date"] else ""
            return self.node.error(f"{wanted} is needed, but this is {NOUNS[self.type]}.{hint}")
        remedy = f"If it was misread, set columns.{name}.kind."
        if self.private:
            remedy = f"It is private; if it need not be, set columns.{name}.private to false."
        return self.node.error(f"{wanted} is needed, but '{name}' is {NOUNS[self.type]}. {remedy}")


def alike(operands: list[Operand]) -> list[Operand]:
    """The operands in one type, and any texts on the same levels."""
    if any(each.type in ("date", "clock") for each in operands):
        operands = [each.as_moment() for each in operands]
    operands = [replace(each, type="number") if each.type == "test" else each for each in operands]
    first = min(operands, key=lambda each: each.node.kind != "column")
    for each in operands:
        if each.type != first.type:
            raise each.mismatch(NOUNS[first.type])
    if first.type != "text":
        return operands
    levels = tuple(sorted({level for each in operands for level in each.levels}))
    position = {level: code for code, level in enumerate(levels)}

    def recoded(each: Operand) -> Operand:
        codes = np.array([*(position[level] for level in each.levels), -1], np.int32)
        return replace(each, values=codes[each.values], levels=levels)

    return list(map(recoded, operands))


def timelines(first: Operand, second: Operand) -> tuple[Any, Any]:
    """Instants where both have them, so that an hour is an hour across zones."""
    if first.instants is None or second.instants is None:
        return first.values, second.values
    return first.instants, second.instants
