"""How columns become numbers. Each encoding is learnt from training rows."""

import math
from abc import abstractmethod
from collections.abc import Callable
from functools import lru_cache
from typing import Literal, Self

import numpy as np

from reportgen.core.calendar_parts import weekday
from reportgen.core.days import YEAR
from reportgen.core.model_format import Cycle, SavedCategory, SavedDate, SavedNumber
from reportgen.core.record import Record
from reportgen.core.table import Column, Columns, Floats, Rows, Selection, count_of
from reportgen.core.terms import MISSING_LEVEL, OTHER_LEVEL, STEP_FROM, Term
from reportgen.features.expressions import levels_of
from reportgen.features.notation import columns_in, parse

MAX_LEVELS = 100  # a category with more is absorbed, which costs no term for each
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
CYCLE_DAYS: dict[Cycle, float] = {"year": YEAR, "week": 7, "day": 1}
MIN_CYCLE_ROWS: dict[Cycle, int] = {"year": 8, "week": 21, "day": 12}
REFERENCE_SLOT, UNSEEN_SLOT = -1, -2
STEP_LEAD = 1e-6  # days: a step falls just short of its first row, and so within a weekday

MedianOf = Callable[[str], float]


class Encoding(Record):
    """The behaviour that goes with a saved encoding's fields."""

    @property
    @abstractmethod
    def sources(self) -> tuple[str, ...]:
        """The table's columns that it stands for."""

    @property
    def reads(self) -> tuple[str, ...]:
        """Its sources, and any columns that only help to read those."""
        return self.sources

    @property
    @abstractmethod
    def width(self) -> int: ...

    @property
    def terms(self) -> list[Term]:
        """None for a basis, whose weights mean nothing one by one."""
        return []

    @property
    def is_straight(self) -> bool:
        """Whether it is the usual encoding of one column, and not a formula's."""
        return True

    @property
    def categories(self) -> list["CategoryEncoding"]:
        """Itself or its parts, where they have levels."""
        return []

    @abstractmethod
    def write(self, columns: Columns, rows: Selection, out: Floats) -> None:
        """Fills `out`, which is rows × width."""

    def matrix(self, columns: Columns, rows: Selection) -> Floats:
        out = np.empty((count_of(rows), self.width), order="F")
        self.write(columns, rows, out)
        return out

    def for_new_rows(self, columns: Columns, median_of: MedianOf) -> Self:
        """An all-row encoding, made ready for gaps and levels that the table never had."""
        return self

    def description(self) -> dict[str, object]:
        """Fields for the column's summary in the result."""
        return {}


class ColumnEncoding(Encoding):
    column: str

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.column,)


class _FillsGaps(ColumnEncoding):
    def for_new_rows(self, columns: Columns, median_of: MedianOf) -> Self:
        return self.model_copy(update={"fill": median_of(self.column)})


def _part(column: str, part: str, kind: Literal["level", "missing", "time"]) -> Term:
    return Term(name=f"{column}[{part}]", kind=kind, column=column, part=part)


def median_present(values: Floats) -> float:
    present = values[~np.isnan(values)]
    return float(np.median(present, overwrite_input=True)) if len(present) else 0.0


class NumberEncoding(SavedNumber, _FillsGaps):
    @classmethod
    def learn(cls, column: Column, rows: Rows, indicator: bool) -> "NumberEncoding":
        if not column.has_gaps:
            return cls(column=column.name)
        values = column.values[rows]
        indicator = indicator and bool(np.isnan(values).any())
        return cls(column=column.name, fill=median_present(values), indicator=indicator)

    @property
    def width(self) -> int:
        return 1 + self.indicator

    @property
    def terms(self) -> list[Term]:
        value = Term(name=self.column, kind="number", column=self.column)
        return [value, _part(self.column, "missing", "missing")] if self.indicator else [value]

    def write(self, columns: Columns, rows: Selection, out: Floats) -> None:
        out[:, 0] = columns[self.column].values[rows]
        if self.fill is not None:
            gaps = np.flatnonzero(np.isnan(out[:, 0]))
            out[gaps, 0] = self.fill
            if self.indicator:
                out[:, 1] = 0
                out[gaps, 1] = 1
        if self.reach:
            np.clip(out[:, 0], *self.reach, out=out[:, 0])


class CategoryEncoding(SavedCategory, ColumnEncoding):
    @classmethod
    def learn(
        cls,
        column: Column,
        rows: Rows,
        reference: str | None,
        expect_unseen: bool = False,
        absorbed: bool | None = None,
    ) -> Self:
        names = (MISSING_LEVEL, *column.levels)
        counts = np.bincount(column.values[rows] + 1, minlength=len(names))
        by_count = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
        asked_for = [at for at in by_count if names[at] == reference]
        named = [at for at in by_count if at]
        base = (asked_for or named or [0])[0]
        others = sorted(at for at in by_count if at != base)
        if absorbed is None:
            absorbed = len(column.levels) > MAX_LEVELS
        has_unseen = expect_unseen or len(by_count) < len(column.levels) + column.has_gaps
        return cls(
            column=column.name,
            reference=names[base],
            levels=tuple(names[at] for at in others),
            absorbed=absorbed,
            shares=(counts[others] / len(rows)).tolist() if has_unseen and not absorbed else None,
        )

    def with_every_level(self) -> Self:
        """For a model in which nothing else stands for the reference."""
        shares = self.shares or ()
        every = {"levels": (self.reference, *self.levels), "shares": (1 - sum(shares), *shares)}
        return self.model_copy(update=every | {"reference": None})

    @property
    def sources(self) -> tuple[str, ...]:
        return columns_in(*map(parse, self.by)) if self.by else (self.column,)

    @property
    def is_straight(self) -> bool:
        return not self.by

    @property
    def categories(self) -> list["CategoryEncoding"]:
        return [self]

    def read(self, columns: Columns) -> Column:
        """The category whose levels it encodes."""
        if self.by:
            return levels_of(self.column, tuple(map(parse, self.by)), columns)
        return columns[self.column]

    @property
    def width(self) -> int:
        return 0 if self.absorbed else len(self.levels) + bool(self.pooled)

    @property
    def terms(self) -> list[Term]:
        return [] if self.absorbed else self.level_terms

    @property
    def level_terms(self) -> list[Term]:
        return _level_terms(
            self.column, (*self.levels, OTHER_LEVEL) if self.pooled else self.levels
        )

    @property
    def slot_count(self) -> int:
        return len(self.levels) + 2

    def slots(self, columns: Columns, rows: Selection) -> Rows:
        """Each row's place among the levels, or else REFERENCE_SLOT or UNSEEN_SLOT."""
        column = self.read(columns)
        return _slots_by_code(self, column.levels)[column.values[rows]]

    def for_new_rows(self, columns: Columns, median_of: MedianOf) -> Self:
        if self.reference is None or self.shares is not None or self.absorbed:
            return self
        column = columns[self.column]
        return self.learn(column, np.arange(len(column.values)), self.reference, expect_unseen=True)

    def description(self) -> dict[str, object]:
        return {"reference": self.reference}

    def write(self, columns: Columns, rows: Selection, out: Floats) -> None:
        if self.absorbed:
            return
        slots = self.slots(columns, rows)
        out[:] = 0
        marked = np.flatnonzero(slots >= 0)
        out[marked, slots[marked]] = 1
        if self.shares is not None:
            out[slots == UNSEEN_SLOT] = self.shares


@lru_cache(maxsize=256)
def _level_terms(column: str, levels: tuple[str, ...]) -> list[Term]:
    return [_part(column, level, "level") for level in levels]


@lru_cache(maxsize=512)
def _slots_by_code(encoding: CategoryEncoding, levels: tuple[str, ...]) -> Rows:
    own = {level: slot for slot, level in enumerate(encoding.levels)}
    known = dict.fromkeys(encoding.pooled, len(own)) | own | {encoding.reference: REFERENCE_SLOT}
    return np.array([known.get(level, UNSEEN_SLOT) for level in (*levels, MISSING_LEVEL)])


class DateEncoding(SavedDate, _FillsGaps):
    @classmethod
    def learn(
        cls, column: Column, rows: Rows, cycles: tuple[Cycle, ...], trend: bool, harmonics: int
    ) -> "DateEncoding":
        days = column.values[rows]
        days = days[~np.isnan(days)]
        # A fold that has not been round a cycle once would guess wildly at the rest of it.
        if not column.reading.time_of_day:
            span, has_seasons = span_in_days(days), "year" in cycles
            cycles = tuple(
                each
                for each in cycles
                if span >= CYCLE_DAYS[each] * 0.99 and len(days) >= MIN_CYCLE_ROWS[each]
            )
            trend = trend and has_seasons == ("year" in cycles)  # it would be part of a season
        return cls(
            column=column.name,
            origin=float(np.floor(np.nanmin(column.values))) if trend else None,
            cycles=cycles,
            harmonics=harmonics,
            weekdays=tuple(np.unique(weekday(days))[1:].tolist()) if "week" in cycles else (),
            fill=median_present(days) if column.has_gaps else None,
        )

    def with_step(self, day: float | None, days: Floats) -> Self:
        """Only where these days lie on both sides of it."""
        if day is None or not (days < day).any() or not (days >= day).any():
            return self
        return self.model_copy(update={"step": day})

    @property
    def line_width(self) -> int:
        return (self.origin is not None) + (self.step is not None)

    @property
    def waves(self) -> list[tuple[Cycle, int]]:
        smooth = [cycle for cycle in self.cycles if cycle != "week"]
        return [(cycle, turns + 1) for cycle in smooth for turns in range(self.harmonics)]

    @property
    def width(self) -> int:
        return self.line_width + 2 * len(self.waves) + len(self.weekdays)

    @property
    def terms(self) -> list[Term]:
        parts = ["trend"] if self.origin is not None else []
        if self.step is not None:
            parts.append(f"{STEP_FROM}{np.datetime64(math.floor(self.step), 'D')}")
        parts += [f"{cycle} {wave}{n}" for cycle, n in self.waves for wave in ("sin", "cos")]
        parts += [WEEKDAYS[day] for day in self.weekdays]
        return [_part(self.column, part, "time") for part in parts]

    def description(self) -> dict[str, object]:
        trend = [] if self.origin is None else ["trend"]
        step = [] if self.step is None else ["step"]
        return {"time_terms": [*trend, *step, *self.cycles]}

    def write(self, columns: Columns, rows: Selection, out: Floats) -> None:
        days = columns[self.column].values[rows]
        if self.fill is not None:
            days = np.where(np.isnan(days), self.fill, days)
        pieces = [(days - self.origin) / YEAR] if self.origin is not None else []
        if self.step is not None:
            pieces.append(days >= self.step - STEP_LEAD)
        for cycle, turns in self.waves:
            angle = 2 * np.pi * turns * (days / CYCLE_DAYS[cycle] % 1)
            # Rounding makes a wave that is sampled only at its zeros a true constant.
            pieces += [np.sin(angle).round(8), np.cos(angle).round(8)]
        day_of_week = weekday(days)
        pieces += [day_of_week == day for day in self.weekdays]
        for position, piece in enumerate(pieces):
            out[:, position] = piece


def span_in_days(days: Floats) -> float:
    """From the first date to the end of the last one's period: 24 months span two years."""
    distinct = np.unique(days)
    return float(np.ptp(distinct) + np.median(np.diff(distinct))) if len(distinct) > 1 else 0.0


def supported_cycles(column: Column, rows: Rows) -> tuple[Cycle, ...]:
    """The cycles that these rows go round twice, at four or more points of the cycle."""
    days = np.unique(column.values[rows])
    days = days[~np.isnan(days)]
    if len(days) < 2:
        return ()
    if column.reading.time_of_day:
        return ("day",)
    span, step = span_in_days(days), np.median(np.diff(days))
    return tuple(
        cycle
        for cycle, length in CYCLE_DAYS.items()
        if span >= 2 * length * 0.995 and step <= length / 4 * 1.02
    )
