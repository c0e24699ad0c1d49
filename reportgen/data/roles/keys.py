"""Columns that say which thing a row is about, and what they show about how the rows repeat."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.core.reading import ColumnReading
from reportgen.core.table import Column, Floats, Rows
from reportgen.data.roles import name_hints
from reportgen.features.bands import between_bands
from reportgen.features.expressions import level_name

HEAD_ROWS = 2000  # most guesses fail within them, which spares a pass over the rest
NEARLY_ALL = 0.98
MOSTLY_ONE_VALUE = 0.9
ROWS_PER_CODE = 5
SPARSEST = 10  # numbers for each that is used
COUNT_LIKE = 0.75  # of the rows, at the two lowest values
RARE, MOST_SIZES = 0.03, 30
SMOOTH_ERRORS = 2.6  # how far from chance a trend or a wave along the codes must be
LEAST_SMOOTH = 0.3
FEWEST_ON_A_SCALE = 6  # fewer values fall into order by chance
SIGNIFICANCE = 1e-4


def codes_of(values: np.ndarray) -> Rows:
    """From 0, in order of the values. Gaps share a code."""
    if values.dtype.kind == "f":
        return np.unique(values, return_inverse=True)[1]
    shifted = values.astype(np.intp) + 1
    return (np.cumsum(np.bincount(shifted) > 0) - 1)[shifted]


def is_whole(column: Column) -> bool:
    head = column.values[:64]
    if column.kind != "number" or column.reading.symbol or (head % 1 > 0).any():
        return False
    return not (column.values % 1 > 0).any()


@dataclass(frozen=True, eq=False)
class Key:
    """A column whose values might each stand for one thing."""

    column: Column

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def codes(self) -> Rows:
        return codes_of(self.column.values)

    @cached_property
    def count(self) -> int:
        return int(self.codes.max()) + 1

    @property
    def repeats(self) -> bool:
        return 2 <= self.count <= 0.8 * len(self.codes)

    @property
    def comes_in_runs(self) -> bool:
        """Each value's rows lie together, as in a file that was sorted by it."""
        head = self.column.values[:HEAD_ROWS]
        return bool(np.count_nonzero(head[1:] != head[:-1]) < len(np.unique(head)))

    @property
    def counts_off(self) -> bool:
        """1, 2, 3 and so on without a gap, as things are numbered."""
        values = self.column.values
        highest = np.nanmax(values)
        return bool(np.nanmin(values) == 1 and highest <= len(values) and highest == self.count)

    @property
    def is_a_count(self) -> bool:
        """Mostly 0 or 1, and ever rarer above: hospital stays, not which hospital."""
        counts = np.bincount(self.codes)
        # So is a family's size, whose largest values are rare.
        tails_off = counts[-(len(counts) // 3) :].sum() < RARE * len(self.codes)
        if (
            tails_off
            and FEWEST_ON_A_SCALE <= len(counts) <= MOST_SIZES
            and not name_hints.is_key(self.name)
        ):
            return True
        is_low = np.nanmin(self.column.values) == 0 or counts[0] > len(self.codes) / 2
        return bool(is_low and len(counts) > 2 and counts[:2].sum() > len(self.codes) * COUNT_LIKE)

    def settles(self, other: Column) -> bool:
        """Whether the other column varies between the things, and never within one."""
        for rows in (slice(HEAD_ROWS), slice(None)):
            codes, values = self.codes[rows], other.values[rows]
            known = ~replace(other, values=values).missing()
            by_code = np.zeros(self.count, values.dtype)
            by_code[codes[known]] = values[known]
            if not known.any() or (by_code[codes[known]] != values[known]).any():
                return False
        return True

    def is_a_scale_for(self, y: Floats) -> bool:
        """Whether neighbouring values go with like targets, as a quantity's do."""
        means = np.bincount(self.codes, y) / np.bincount(self.codes)
        if len(means) < FEWEST_ON_A_SCALE or not np.ptp(means):
            return False
        ranks = means.argsort().argsort()
        trend = abs(np.corrcoef(ranks, np.arange(len(ranks)))[0, 1])
        wave = np.corrcoef(ranks[1:], ranks[:-1])[0, 1]
        by_chance = SMOOTH_ERRORS / np.sqrt(len(means) - 1)
        return bool(max(trend, wave) > np.clip(by_chance, LEAST_SMOOTH, 0.95))

    def tells_apart(self, y: Floats) -> bool:
        """Whether the things differ in their targets, beyond chance."""
        return between_bands(self.codes, y).p_value < SIGNIFICANCE

    @property
    def holds_codes(self) -> bool:
        """Under a name that may head a measure, they are counted off or leave most numbers out."""
        if self.count < 3 or not self.repeats or np.nanmin(self.column.values) < 0:
            return False
        if name_hints.is_a_code_list(self.name):
            return True
        span = np.nanmax(self.column.values) - np.nanmin(self.column.values)
        is_numbered = span > SPARSEST * self.count or self.counts_off
        return bool(is_numbered and self.count * ROWS_PER_CODE <= len(self.codes))

    def is_a_numbered_label(self, y: Floats) -> bool:
        """By its name. A slope along such a column would mean nothing."""
        if self.column.kind != "number" or not self.repeats or self.count < 3 or self.is_a_count:
            return False
        if name_hints.is_key(self.name):
            return True
        low, high = np.nanmin(self.column.values), np.nanmax(self.column.values)
        # Things are counted off, or given codes of one length. Sizes spread more widely.
        looks_numbered = high - low < SPARSEST * self.count or high < 10 * low
        is_named = name_hints.is_unit(self.name, loosely=True)
        return bool(is_named and looks_numbered and not self.is_a_scale_for(y))


def tells_something(column: Column) -> bool:
    """A column that nearly always holds one value lies within some group by chance."""
    return bool(np.bincount(codes_of(column.values)).max() < MOSTLY_ONE_VALUE * len(column.values))


def are_unique(codes: Sequence[Rows]) -> bool:
    """Whether nearly every row has a combination of its own."""
    for rows in (slice(HEAD_ROWS), slice(None)):
        joined = np.zeros(len(codes[0][rows]), np.int64)
        for each in codes:
            joined = joined * (int(each[rows].max()) + 1) + each[rows]
        joined.sort()  # many times quicker than np.unique's hashing, where few are alike
        if 1 + np.count_nonzero(np.diff(joined)) < NEARLY_ALL * len(joined):
            return False
    return True


def as_category(column: Column) -> Column:
    """A numbered key as labels, in order of size."""
    known = ~column.missing()
    numbers, places = np.unique(column.values[known], return_inverse=True)
    codes = np.full(len(known), -1, np.int32)
    codes[known] = places
    reading = ColumnReading(
        name=column.name,
        kind="category",
        markers=column.reading.markers,
        marked_cells=column.reading.marked_cells,
        label=column.reading.label,
    )
    return Column(reading, codes, tuple(map(level_name, numbers)))
