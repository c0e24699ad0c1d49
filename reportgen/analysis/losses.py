"""Rows, columns, values and series that the last good run had, and tonight's table has not."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.sampling import first_places
from reportgen.core.findings import LoadFault
from reportgen.core.result import ColumnSummary, Result
from reportgen.core.table import Column, Dataset, Floats, Rows

LOST_SHARE, LOST_ERRORS = 0.3, 3.0
MIN_SERIES_ROWS, MIN_SERIES_ROWS_IF_REPLACED, LEFT_OF_A_SERIES = 8, 20, 0.1
REGULAR_PERIODS, PERIODS_RECALLED = 6, 400
MIN_BLANK_ROWS, BLANK_RISE_IN_NEW_ROWS = 10, 0.5
BLANK_TARGET_RATIO = 5


@dataclass(frozen=True)
class Losses:
    now: Result
    before: Result
    dataset: Dataset
    new: Rows | None
    times: Floats | None

    def find(self) -> list[LoadFault]:
        faults = [*self._rows(), *self._targets(), *self._weights(), *self._columns()]
        earlier = {column.name: column for column in self.before.data.columns if column.used}
        for column in self.dataset.modelled[1:]:
            if column.name in earlier:
                faults += self._values(column, earlier[column.name])
                if column.kind == "category" and not column.reading.private:
                    faults += self._series(column, earlier[column.name])
                    faults += self._late_series(column)
        return faults

    def _rows(self) -> Iterator[LoadFault]:
        """Rows that newly configured weights leave out are no loss."""
        had, has = self.before.data.rows_used, self.now.data.rows_used
        earlier = _unweighted_rows(self.before)
        chosen = sum(n for key, n in _unweighted_rows(self.now).items() if key not in earlier)
        if had - has - chosen > max(LOST_SHARE * had, LOST_ERRORS * np.sqrt(had + has)):
            yield LoadFault(kind="rows", values={"before": had, "now": has})

    def _targets(self) -> Iterator[LoadFault]:
        target = self.now.data.target
        had, has = (each.data.column(each.data.target).missing for each in (self.before, self.now))
        if self._are_many_more(had, has):
            yield LoadFault(kind="target", column=target, values={"before": had, "now": has})

    def _weights(self) -> Iterator[LoadFault]:
        earlier = _unweighted_rows(self.before)
        for (key, column), has in _unweighted_rows(self.now).items():
            had = earlier.get((key, column))
            if had is not None and self._are_many_more(had, has):
                yield LoadFault(kind="weights", column=column, values={"before": had, "now": has})

    def _are_many_more(self, had: int, has: int) -> bool:
        """Rows that wait for a value are there every night, in about the same number."""
        now, before = self.now.data, self.before.data
        arrived = now.rows_read - before.rows_read if self.new is None else len(self.new)
        return has - had >= max(MIN_BLANK_ROWS, arrived) and has > BLANK_TARGET_RATIO * had

    def _columns(self) -> Iterator[LoadFault]:
        """One that the config now leaves out is no loss, nor one that told hardly anything."""
        roles, rows = {c.name: c.role for c in self.now.data.columns}, self.before.data.rows_used
        for column in self.before.data.columns:
            commonest = max(column.levels.values(), default=0)
            varied = column.q1 != column.q3 and commonest < (1 - LOST_SHARE) * rows
            was_full = column.role == "feature" and column.missing < LOST_SHARE * rows
            role = roles.get(column.name, "empty")
            if was_full and (role in ("empty", "mostly_empty") or (role == "constant" and varied)):
                yield LoadFault(kind="column", column=column.name)

    def _values(self, column: Column, earlier: ColumnSummary) -> Iterator[LoadFault]:
        if not column.has_gaps:
            return
        usual, blank = earlier.missing / self.before.data.rows_used, column.missing()
        judged = [(np.arange(len(blank)), usual + LOST_SHARE)]
        if self.new is not None and len(self.new):
            worst = self._blankest_stretch(np.delete(blank, self.new), self.new)
            judged.insert(0, (self.new, max(usual + BLANK_RISE_IN_NEW_ROWS, worst)))
        for rows, limit in judged:
            lost = rows[blank[rows]]
            if len(lost) >= MIN_BLANK_ROWS and len(lost) / len(rows) > limit:
                places = first_places(self.dataset.table, lost)
                values = {"rows": len(lost), "share": usual, "places": places}
                yield LoadFault(kind="values", column=column.name, values=values)
                return

    def _blankest_stretch(self, old_blanks: np.ndarray, new: Rows) -> float:
        """As a share of so many rows. A column may be blank every weekend."""
        if self.times is not None:
            old_blanks = old_blanks[np.argsort(np.delete(self.times, new), kind="stable")]
        totals = np.append(0, np.cumsum(old_blanks))
        return float((totals[len(new) :] - totals[: -len(new)]).max(initial=0) / len(new))

    def _series(self, column: Column, earlier: ColumnSummary) -> Iterator[LoadFault]:
        if len(earlier.levels) != earlier.distinct:
            return  # among more levels than are kept, some come and go every night
        counts = np.bincount(column.values + 1, minlength=len(column.levels) + 1)[1:].tolist()
        rows = dict(zip(column.levels, counts, strict=True))
        had, has = self.before.data.rows_used, self.now.data.rows_used
        kept = min(has / had, 1)
        is_replaced = self.new is None or len(self.new) > has / 2
        least = MIN_SERIES_ROWS_IF_REPLACED if is_replaced else MIN_SERIES_ROWS
        lost = {
            level: count
            for level, count in earlier.levels.items()
            if count * kept >= least and rows.get(level, 0) < LEFT_OF_A_SERIES * count * kept
        }
        # As a table rolls forward, a month or a batch leaves, and as many rows or levels come.
        has_rolled_off = self._starts_later() and had - has < sum(lost.values()) / 2
        if len(lost) > sum(level not in earlier.levels for level in rows) and not has_rolled_off:
            yield LoadFault(kind="series", column=column.name, values={"levels": list(lost)})

    def _starts_later(self) -> bool:
        name = self.now.split.column
        starts = [c.min for r in (self.before, self.now) for c in r.data.columns if c.name == name]
        return len(starts) == 2 and starts[1] > starts[0]

    def _late_series(self, column: Column) -> Iterator[LoadFault]:
        """In a panel, more of the regular series lack the newest period than lacked any other."""
        times, size = self.times, len(column.levels) + 1
        if times is None or self.new is None or times.max() not in times[self.new]:
            return
        periods = np.unique(times)[-PERIODS_RECALLED:]
        recent = times >= periods[0]
        cells = periods.searchsorted(times[recent]) * size + column.values[recent] + 1
        counts = np.bincount(cells, minlength=len(periods) * size).reshape(-1, size)[:, 1:]
        if len(periods) <= REGULAR_PERIODS or counts.max() != 1:
            return
        regular = counts[-REGULAR_PERIODS - 1 : -1].all(axis=0)
        absent = regular & (counts == 0) & (counts.cumsum(axis=0) > 0)
        if absent[-1].sum() > max(LOST_SHARE * regular.sum(), absent[:-1].sum(axis=1).max()):
            levels = [column.levels[code] for code in np.flatnonzero(absent[-1])]
            yield LoadFault(kind="newest", column=column.name, values={"levels": levels})


def _unweighted_rows(result: Result) -> dict[tuple[str, str], int]:
    """By the key and its column, the rows left out for a blank or zero weight or exposure."""
    return {(e.key, e.column): e.blank_rows + e.zero_rows for e in result.data.weighting}
