"""Whether a forecast's target is an amount that adds up, or a level that does not.

An average is true of both, and a total of levels means nothing. So a total needs evidence.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from reportgen.config.schema import Config
from reportgen.core.dated import DatedRows, Nature
from reportgen.core.days import YEAR_OF_WEEKS
from reportgen.core.table import Floats
from reportgen.data.roles.nature_names import may_be_negative, sign_in

REGULAR, NEAR = 0.6, 0.15  # of the steps in time, and how far one may be from the usual
CREEP, JUMP = 0.02, 0.18  # the usual move, as a share of the series' mean
UNDONE = 0.25  # of a move, by the next
LARGE, SOME_LARGE = 2, 0.01  # times the series' mean, and the share of the rows beyond that
OFTEN_NONE_OR_ONE, OFTEN_NEGATIVE = 0.4, 0.05
SHARED_BY_CHANCE = 3  # times that two rows would have
FEWEST_RISES, HARDLY_ANY = 30, 0.02
UNEVEN_RISES = 0.25  # their spread, as a share of their mean


def nature_of(config: Config, rows: DatedRows) -> Nature:
    """By the config, then the name, label or unit, then the rows."""
    assert config.forecast is not None
    if config.forecast.combine:
        return "amount" if config.forecast.combine == "sum" else "level"
    name, (label, unit) = rows.target.name, config.label_and_unit(rows.target.reading)
    sign = sign_in(name, label, unit, [each.name for each in rows.per])
    if sign in ("level", "unknown"):
        return sign
    course = _Course.of(rows)
    if not course.follows.any():  # too short to forecast, and refused for that
        return "unknown"
    if course.is_a_running_total():
        return "level"
    if sign == "size":
        return "unknown" if course.creeps() else "amount"
    if course.is_often_negative() and not may_be_negative(name, label):
        return "unknown"  # as the growth of consumption is, under the name `consumption`
    return "amount" if sign or course.are_counts() else "unknown"


@dataclass(frozen=True, eq=False)
class _Course:
    """The rows that have a time and a target, series by series and in order of time."""

    values: Floats
    days: Floats
    follows: NDArray[np.bool_]  # whether each row but the first is of the same series as the last

    @classmethod
    def of(cls, rows: DatedRows) -> Self:
        keys = [rows.days, *(each.values for each in rows.per)]
        known = np.flatnonzero(np.isfinite(rows.days) & ~rows.target.missing())
        order = known[np.lexsort([key[known] for key in keys])]
        follows = np.ones(len(order[1:]), bool)
        for column in rows.per:
            follows &= np.diff(column.values[order]) == 0
        return cls(rows.target.values[order], rows.days[order], follows)

    def _steps(self, values: Floats) -> Floats:
        return np.diff(values)[self.follows]

    @cached_property
    def _relative(self) -> Floats:
        """To each series' own size, so that unlike series do not pass for unlike values."""
        series = np.append(0, np.cumsum(~self.follows))
        sizes = np.bincount(series, np.abs(self.values)) / np.bincount(series)
        return self.values / np.where(sizes > 0, sizes, 1)[series]

    def creeps(self) -> bool:
        """A price or a stock carries over from one period to the next. A flow starts from nil."""
        if self._shares_times() or self._are_events():
            return False
        moves = self._steps(self._relative)
        # A flow's noise is undone in the next period, which makes this share a half.
        is_undone = -moves[1:] @ moves[:-1] > UNDONE * (moves @ moves)
        return bool(np.abs(moves).mean() < CREEP and not is_undone)

    def is_a_running_total(self) -> bool:
        """Yearly sales can grow for decades, but not daily or monthly ones, nor in fits."""
        rises = self._steps(self.values)
        ups, downs = np.count_nonzero(rises > 0), np.count_nonzero(rises < 0)
        if ups < FEWEST_RISES or downs > HARDLY_ANY * ups:
            return False
        is_uneven = bool(rises.std() > UNEVEN_RISES * rises.mean())
        return is_uneven and not (self._is_yearly() or self._shares_times())

    def is_often_negative(self) -> bool:
        """All the rows of a time together, so that a refund does not count."""
        _, times = np.unique(self.days, return_inverse=True)
        is_often = np.mean(np.bincount(times, self.values) < 0) >= OFTEN_NEGATIVE
        return bool(is_often) and not self._are_events()

    def are_counts(self) -> bool:
        """Being whole is not enough: so are temperatures, ratings and populations."""
        if (self.values % 1).any() or self.values.min() < 0:
            return False
        if self.values.max() <= 1 and (self.values.all() or self._shares_times()):
            return True  # each row says whether something happened
        if self._are_things():
            return False  # a house's fireplaces look just like an order's items
        are_few = bool(np.mean(self.values <= 1) >= OFTEN_NONE_OR_ONE)
        return self._jump() and (are_few or self._tail_off())

    def _jump(self) -> bool:
        """Each is far from the middle of its neighbours, which no trend accounts for."""
        misses = np.diff(self._relative, 2)[self.follows[1:] & self.follows[:-1]] / 2
        return bool(np.abs(misses).sum() > JUMP * len(misses))

    def _tail_off(self) -> bool:
        """A score has a ceiling, and a measurement keeps near its mean."""
        return bool(np.mean(self._relative > LARGE) >= SOME_LARGE)

    def _shares_times(self) -> bool:
        return not self._steps(self.days).all()

    def _is_yearly(self) -> bool:
        return bool((np.diff(np.unique(self.days)) >= YEAR_OF_WEEKS).all())

    def _are_things(self) -> bool:
        """Each row is a house, a poll or a person, and not a tally of its period."""
        waits = self._steps(self.days)
        if self._shares_times():
            # The series of a panel give just as many rows from one time to the next.
            changes = np.diff(np.flatnonzero(waits), 2)
            is_uneven = np.count_nonzero(changes) > (1 - REGULAR) * len(changes)
            return bool(is_uneven) or self._is_yearly() or self._are_events()
        if not self._are_events():
            return False
        # A tally may skip its empty periods. So many things would by chance have shared some.
        periods = waits.sum() / waits.min()
        return bool(len(waits) ** 2 / (2 * periods) < SHARED_BY_CHANCE)

    def _are_events(self) -> bool:
        """Readings come at even steps, and as many each time."""
        waits = self._steps(self.days)
        moves = np.flatnonzero(waits > 0)
        if len(moves) < 2 or self._is_yearly():
            return False
        spacings = waits[moves], np.diff(moves)
        return any(np.mean(abs(each / np.median(each) - 1) < NEAR) < REGULAR for each in spacings)
