"""Encodings of one term a column, for trees and for estimators that cannot absorb levels."""

from functools import lru_cache
from typing import Self

import numpy as np

from reportgen.core.calendar_parts import weekday
from reportgen.core.model_format import SavedLevelMeans, SavedRaw
from reportgen.core.parallel import parallel_map
from reportgen.core.table import Column, Columns, Floats, Rows, Selection
from reportgen.core.terms import MISSING_LEVEL
from reportgen.features.encodings import CYCLE_DAYS, ColumnEncoding
from reportgen.features.shrinkage import rows_of_doubt

CROSS_FITS = 5


@lru_cache(maxsize=512)
def _values_by_code(
    known: tuple[str, ...], values: tuple[float, ...], unseen: float, levels: tuple[str, ...]
) -> Floats:
    by_level = dict(zip(known, values, strict=True))
    return np.array([by_level.get(level, unseen) for level in (*levels, MISSING_LEVEL)])


class _OneTerm(ColumnEncoding):
    @property
    def width(self) -> int:
        return 1


class RawEncoding(SavedRaw, _OneTerm):
    """A number as it is, a level's code, or where a date lies in a cycle. Gaps may stay gaps."""

    def write(self, columns: Columns, rows: Selection, out: Floats) -> None:
        column = columns[self.column]
        values = column.values[rows]
        if self.levels is not None:
            codes = tuple(range(len(self.levels)))
            values = _values_by_code(self.levels, codes, np.nan, column.levels)[values]
        elif self.fill is not None:
            values = np.nan_to_num(values, nan=self.fill)
        if self.cycle == "week":
            values = np.where(np.isnan(values), np.nan, weekday(np.nan_to_num(values)))
        elif self.cycle:
            values = (values / CYCLE_DAYS[self.cycle] % 1).round(8)
        out[:, 0] = values


class LevelMeansEncoding(SavedLevelMeans, _OneTerm):
    """A level as its mean target, drawn towards the overall mean where its rows are few."""

    @classmethod
    def learn(cls, column: Column, rows: Rows, y: Floats) -> Self:
        codes = column.values[rows] + 1
        means, seen = _shrunk_means(codes, y, len(column.levels) + 1), np.unique(codes)
        names = (MISSING_LEVEL, *column.levels)
        return cls(
            column=column.name,
            levels=tuple(names[code] for code in seen),
            means=tuple(means[seen].tolist()),
            overall=float(y.mean()),
        )

    def write(self, columns: Columns, rows: Selection, out: Floats) -> None:
        column = columns[self.column]
        means = _values_by_code(self.levels, self.means, self.overall, column.levels)
        out[:, 0] = means[column.values[rows]]


def cross_fitted_means(column: Column, rows: Rows, y: Floats) -> Floats:
    """For the training rows. Each gets a mean without its own target, as a new row will."""
    codes, means = column.values[rows] + 1, np.empty(len(rows))
    parts = np.random.default_rng(0).permutation(len(rows)) % CROSS_FITS

    def fill(part: int) -> None:
        held, others = np.flatnonzero(parts == part), np.flatnonzero(parts != part)
        known = y[others]
        by_level = _shrunk_means(codes[others], known, len(column.levels) + 1)
        # About one mean, or else every idle category would hold the same column of parts' means.
        means[held] = by_level[codes[held]] - known.mean() + y.mean()

    parallel_map(fill, range(min(CROSS_FITS, len(rows))))
    return means


def _shrunk_means(codes: Rows, y: Floats, size: int) -> Floats:
    totals = np.bincount(codes, y - y.mean(), size)
    return y.mean() + totals / (np.bincount(codes, minlength=size) + rows_of_doubt(codes, y))
