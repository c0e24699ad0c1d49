"""A time that is written in numbers, such as a year and its week, with one step in level."""

from typing import Self

import numpy as np

from reportgen.core.model_format import SavedClock, SavedNumber, StepMark
from reportgen.core.table import Column, Columns, Floats, Rows, Selection
from reportgen.core.terms import STEP_FROM, Term
from reportgen.features.encodings import ColumnEncoding, MedianOf, NumberEncoding


class ClockEncoding(SavedClock, ColumnEncoding):
    """The step counts as the year's, since its week or month has terms of its own."""

    @classmethod
    def stepping_at(cls, start: float, clock: list[Column], times: Floats) -> Self:
        """`clock` has the year and then its parts, which together give `times`."""
        row = int(np.flatnonzero(times == start)[0])
        marks = tuple(_mark(column, row, times) for column in clock)
        is_mostly_later = bool(np.median(times[np.isfinite(times)]) >= start)
        return cls(column=clock[0].name, start=start, marks=marks, blank_is_later=is_mostly_later)

    def learn(self, columns: Columns, rows: Rows, line: NumberEncoding | None) -> Self:
        """It has the step only where these rows lie on both sides of it."""
        later = self.is_later(columns, rows)
        saved_line = line and SavedNumber(**dict(line))
        has_step = bool(later.any() and not later.all())
        return self.model_copy(update={"line": saved_line, "has_step": has_step})

    @property
    def reads(self) -> tuple[str, ...]:
        return tuple(mark.column for mark in self.marks)

    @property
    def _line(self) -> NumberEncoding | None:
        return NumberEncoding(**dict(self.line)) if self.line else None

    @property
    def width(self) -> int:
        return (self._line.width if self._line else 0) + self.has_step

    @property
    def terms(self) -> list[Term]:
        year, *parts = self.marks
        words = [year.label, *(f"{each.column} {each.label}" for each in parts)]
        part = STEP_FROM + ", ".join(words)
        step = Term(name=f"{self.column}[{part}]", kind="time", column=self.column, part=part)
        return [*(self._line.terms if self._line else []), *[step] * self.has_step]

    def for_new_rows(self, columns: Columns, median_of: MedianOf) -> Self:
        line = self.line and self.line.model_copy(update={"fill": median_of(self.column)})
        return self.model_copy(update={"line": line})

    def is_later(self, columns: Columns, rows: Selection) -> np.ndarray:
        """By the year; within the step's year, by the month; and so on."""
        later = np.array(True)
        for mark in reversed(self.marks):
            places = _places(columns[mark.column], mark.order, rows)
            later = (places > mark.at) | ((places == mark.at) & later)
        return np.where(np.isnan(places), self.blank_is_later, later)

    def write(self, columns: Columns, rows: Selection, out: Floats) -> None:
        if line := self._line:
            line.write(columns, rows, out[:, : line.width])
        if self.has_step:
            out[:, -1] = self.is_later(columns, rows)


def _mark(column: Column, row: int, times: Floats) -> StepMark:
    value = column.values[row]
    if column.kind == "number":
        return StepMark(column=column.name, at=value, label=f"{value:.10g}")
    known = np.flatnonzero(np.isfinite(times))
    by_season = column.values[known[np.argsort(times[known] % 1)]]
    order = tuple(column.levels[code] for code in dict.fromkeys(by_season.tolist()))
    label = column.levels[value]
    return StepMark(column=column.name, at=order.index(label), label=label, order=order)


def _places(column: Column, order: tuple[str, ...], rows: Selection) -> Floats:
    if not order:
        return column.values[rows]
    places = [order.index(level) if level in order else np.nan for level in column.levels]
    return np.asarray(np.array([*places, np.nan])[column.values[rows]])
