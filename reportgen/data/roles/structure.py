"""How the rows came about: what orders them in time, and which things they repeat."""

import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.config.schema import NO_GROUPS, Config
from reportgen.core.table import MIN_TIMESTAMPS, Arrangement, Column, Columns, Rows, count_distinct
from reportgen.data.roles import name_hints
from reportgen.data.roles.given import is_automatic
from reportgen.data.roles.keys import (
    HEAD_ROWS,
    Key,
    are_unique,
    codes_of,
    is_whole,
    tells_something,
)
from reportgen.data.roles.time_signs import is_unbroken, periods_differ, runs_like_time
from reportgen.data.roles.years import Clock, counts_periods, year_clocks

MIN_YEARS_ALONE = 8  # fewer may follow each other by chance
MIN_GROUPS_BY_NAME = 5
MIN_GROUPS_BY_ROWS = 10
MANY_GROUPS, MOST_ARMS = 30, 6
OWN_COLUMNS = 3
PANEL_FILL = 0.4  # of the series × periods
MAX_KEYS, MAX_PAIRED_KEYS, MAX_COLUMNS_COMPARED = 30, 6, 200


def find_arrangement(config: Config, columns: Columns, features: Collection[str]) -> Arrangement:
    """Time is sought among the features. Rows repeat by a key whether or not it is one."""
    finder = _Finder(config, columns, features)
    clock, series = finder.time_and_series()
    key = finder.groups(series)
    found = Arrangement(series=tuple(each.name for each in series))
    if clock and config.split.method in ("auto", "time"):
        found = replace(found, time=clock.column, time_parts=clock.parts, times=clock.values)
    if key:
        nested = tuple(each.name for each in finder.settled_by(key) if each.name in features)
        found = replace(found, groups=key.name, group_codes=key.codes, nested=nested)
        found = replace(found, are_blocks=key.name in features and not finder.asked)
    return found


def numbered_labels(
    columns: Columns, target: str, found: Arrangement, by_design: bool
) -> Iterator[Column]:
    """The number columns that are keys. With `by_design`, equal shares of 1, 2 and 3 are arms."""
    y = columns[target].values
    for name, column in columns.items():
        may_be_one = name not in (target, found.time) and _is_named(column) and is_whole(column)
        is_the_key = name == found.groups and column.kind == "number"
        holders = found.group_count if name in found.nested else 0
        may_be_arms = by_design and name not in found.time_parts and _is_balanced(column)
        if name != target and (name_hints.is_arm(name) or may_be_arms):
            holders = len(y)
        is_an_arm = bool(holders) and _numbers_arms(column, holders)
        is_a_label = may_be_one and Key(column).is_a_numbered_label(y)
        if is_the_key or is_an_arm or is_a_label or (name != target and _holds_codes(column)):
            yield column


@dataclass(frozen=True, eq=False)
class _Finder:
    config: Config
    columns: Columns
    features: Collection[str]

    @cached_property
    def others(self) -> list[Column]:
        usable = (each for each in self.columns.values() if each.kind != "text")
        taken = self.config.target, self.config.weights, self.config.exposure
        return [each for each in usable if each.name not in taken]

    @cached_property
    def keys(self) -> list[Key]:
        """Those that are named as keys come first."""
        if self.config.groups == NO_GROUPS:
            return []
        possible = [each for each in self.others if self._may_be_a_key(each)]
        possible.sort(key=lambda each: (each.name != self.asked, not _is_named(each), each.kind))
        return [key for key in map(Key, possible[:MAX_KEYS]) if key.repeats]

    @property
    def asked(self) -> str | None:
        split = self.config.split
        return self.config.groups or (split.column if split.method == "group" else None)

    def _may_be_a_key(self, column: Column) -> bool:
        options = self.config.columns.get(column.name)
        if column.name == self.asked:
            return True
        if name_hints.is_occasion(column.name) or (options and options.kind == "number"):
            return False
        if column.kind == "category":
            return True
        if not is_whole(column) or column.missing().all():
            return False
        key = Key(column)
        if not (_is_named(column) or key.comes_in_runs):
            # With nothing else to go by, it must have columns of its own, as a teacher has an age.
            is_numbering = key.counts_off and key.count >= MANY_GROUPS
            own = filter(tells_something, self.settled_by(key)) if is_numbering else ()
            if sum(Key(each).count < key.count for each in own) < OWN_COLUMNS:
                return False
        return not key.is_a_count

    def time_and_series(self) -> tuple[Clock | None, tuple[Key, ...]]:
        if clock := self._given_or_dated():
            return clock, self._series_of(clock) or ()
        features = {name: self.columns[name] for name in self.features}
        clocks = list(year_clocks(features, with_weeks=not self.config.forecast))
        for clock in clocks:
            series = self._series_of(clock)
            least = MIN_TIMESTAMPS if series else MIN_YEARS_ALONE
            if series is None or count_distinct(clock.values) < least:
                continue
            if self._describes_its_row(clock, series):
                continue
            # Official tables give every decade, and then every year. A forecast needs even steps.
            is_plain = name_hints.dates_the_row(clock.column) and not self.config.forecast
            if clock.is_regular() or (series and is_plain):
                return clock, series
        for clock in self._counted_clocks(features):
            series = self._series_of(clock)
            if series is not None and self._counts_time(clock, series):
                return clock, series
        return self._date_in_parts(clocks), ()

    def _describes_its_row(self, clock: Clock, series: tuple[Key, ...]) -> bool:
        """Class years may name each row by chance."""
        wants_a_time = self.config.forecast or self.config.split.method == "time"
        if wants_a_time or not name_hints.names_a_cohort(clock.column):
            return False
        return not is_unbroken(clock.values, [key.codes for key in series])

    def _counts_time(self, clock: Clock, series: tuple[Key, ...]) -> bool:
        """A `time` may be how long something was left to react. A `week` is a week."""
        if self.config.split.method == "time" or not name_hints.may_be_a_duration(clock.column):
            return True
        if any(_is_named(key.column) for key in series):  # the same things, seen again and again
            return True
        columns = (self.columns[self.config.target], *self.others)
        numbers = [each for each in columns if each.kind == "number"]
        return runs_like_time(clock.values, [key.codes for key in series], numbers)

    def _date_in_parts(self, clocks: list[Clock]) -> Clock | None:
        """A year with its month or week is a date, which any number of rows may share."""
        dates = [
            each
            for each in ([] if self.config.forecast else clocks)
            if each.parts and name_hints.are_of_one_date(each.column, each.parts[0])
        ]
        dates = [each for each in dates if count_distinct(each.values) >= MIN_YEARS_ALONE]
        if self.config.split.method != "time":
            y = self.columns[self.config.target].values
            dates = [each for each in dates if name_hints.dates_the_row(each.column)]
            dates = [each for each in dates if periods_differ(each.values, y)]
        regular = filter(Clock.is_regular, dates)
        return max(regular, key=lambda each: count_distinct(each.values), default=None)

    def _counted_clocks(self, features: Columns) -> list[Clock]:
        """A forecast needs a calendar. A listed model of that column alone is a curve to fit."""
        if self.config.forecast or (len(features) == 1 and not is_automatic(self.config)):
            return []
        return [Clock(each.name, each.values) for each in features.values() if counts_periods(each)]

    def _given_or_dated(self) -> Clock | None:
        split = self.config.split
        if split.column in self.columns and split.method != "group":
            column = self.columns[split.column]
            return Clock(column.name, column.values) if column.kind in ("number", "date") else None
        features = (self.columns[name] for name in self.features)
        dates = [each for each in features if each.kind == "date" and not each.reading.time_of_day]
        dates = [each for each in dates if not each.reading.birth_date]
        dates = [each for each in dates if not name_hints.is_about_a_thing(each.name)]
        usable = [each for each in dates if count_distinct(each.values) >= MIN_TIMESTAMPS]
        if not usable:
            return None
        # Of several dates, the fullest and then the latest says when a row came to be.
        latest = max(usable, key=lambda each: (-each.missing().sum(), np.nanmedian(each.values)))
        return Clock(latest.name, latest.values)

    def _series_of(self, clock: Clock) -> tuple[Key, ...] | None:
        """The keys that, with the time, name each row. None where there are none such."""
        stamps = codes_of(clock.values)
        if are_unique([stamps]):
            return ()
        keys = [key for key in self.keys if key.name not in (clock.column, *clock.parts)]
        pairs = itertools.combinations(keys[:MAX_PAIRED_KEYS], 2)
        choices = itertools.chain(((key,) for key in keys), pairs)
        return next((choice for choice in choices if _make_a_panel(choice, stamps)), None)

    def groups(self, series: tuple[Key, ...]) -> Key | None:
        if self.asked in self.columns and self.config.groups != NO_GROUPS:
            return Key(self.columns[self.asked])
        if series:
            return max(series, key=lambda key: (_is_named(key.column), key.count))
        found = [key for key in self.keys if self._groups_the_rows(key)]
        # Pupils lie within schools: errors that are shared at either level are shared by school.
        many = [key for key in found if key.count >= MANY_GROUPS]
        outermost = [key for key in many if not any(_lies_within(key, other) for other in many)]
        return max(outermost or found, key=_likeness_to_a_key, default=None)

    def _groups_the_rows(self, key: Key) -> bool:
        if key.count < MIN_GROUPS_BY_NAME:
            return False
        y, is_number = self.columns[self.config.target].values, key.column.kind == "number"
        if name_hints.is_unit(key.name) and (not is_number or key.is_a_numbered_label(y)):
            return True
        is_named = _is_named(key.column)
        if is_number and not is_named and (key.count < MIN_GROUPS_BY_ROWS or key.is_a_scale_for(y)):
            return False
        if any(_make_a_panel((key,), stamps) for stamps in self._occasions):
            return True
        if not MIN_GROUPS_BY_ROWS <= key.count <= len(y) / 2:
            return False
        if is_number and not key.is_a_scale_for(y) and key.tells_apart(y):
            return True
        # One column that goes with it value for value is only another name for it.
        own = [each for each in self.settled_by(key) if tells_something(each)]
        return len(own) > 1 or any(is_named or Key(each).count < key.count for each in own)

    @cached_property
    def _occasions(self) -> list[Rows]:
        named = [each for each in self.others if name_hints.is_occasion(each.name)]
        return [codes_of(each.values) for each in named[:MAX_KEYS]]

    def settled_by(self, key: Key) -> list[Column]:
        others = [each for each in self.others[:MAX_COLUMNS_COMPARED] if each is not key.column]
        return [each for each in others if key.settles(each)]


def _is_named(column: Column) -> bool:
    return name_hints.is_unit(column.name, loosely=True)


def _holds_codes(column: Column) -> bool:
    is_named_so = name_hints.is_a_code_list(column.name, loosely=True)
    return is_named_so and is_whole(column) and Key(column).holds_codes


def _numbers_arms(column: Column, holders: int) -> bool:
    """1, 2, 3 and 4, each for several groups or rows: diets or treatments, and no quantity."""
    if not is_whole(column) or not 3 <= (count := count_distinct(column.values)) <= MOST_ARMS:
        return False
    return bool(np.nanmin(column.values) == 1 and np.nanmax(column.values) == count <= holders / 3)


def _is_balanced(column: Column) -> bool:
    head = column.values[:HEAD_ROWS]
    if column.kind != "number" or name_hints.is_occasion(column.name) or (head > MOST_ARMS).any():
        return False
    return is_whole(column) and not np.ptp(np.bincount(codes_of(column.values)))


def _likeness_to_a_key(key: Key) -> tuple[bool, bool, int]:
    return _is_named(key.column), key.comes_in_runs, key.count


def _lies_within(key: Key, other: Key) -> bool:
    return other.count < key.count and _is_named(other.column) and key.settles(other.column)


def _make_a_panel(keys: tuple[Key, ...], stamps: Rows) -> bool:
    periods = int(stamps.max()) + 1
    series = max(key.count for key in keys)  # at the least
    if periods < 2 or len(stamps) < PANEL_FILL * series * periods:
        return False
    if not are_unique([*(key.codes for key in keys), stamps]):
        return False
    if len(keys) > 1:
        series = len(np.unique(keys[0].codes * keys[1].count + keys[1].codes))
    return len(stamps) >= max(PANEL_FILL * series * periods, 1.5 * series)
