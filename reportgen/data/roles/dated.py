"""The time and the series of a forecast, as the config names them or as they are found."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.config.schema import NO_GROUPS, Config, Split
from reportgen.core.dated import DatedRows
from reportgen.core.errors import ConfigError
from reportgen.core.reading import ColumnReading
from reportgen.core.table import Column, Columns, Dataset
from reportgen.data.roles import name_hints
from reportgen.data.roles.clocks import in_days, labelled_clock, weekly_clock, with_hours
from reportgen.data.roles.keys import as_category
from reportgen.data.roles.nature import nature_of
from reportgen.data.roles.structure import find_arrangement
from reportgen.data.roles.years import Clock, counts_periods, year_clocks
from reportgen.data.typed import TypedTable

ADDED_COLUMNS = ("prediction", "lower", "upper")
CALENDAR_WORDS = {*name_hints.YEAR_WORDS, *name_hints.PERIODS_IN_A_YEAR, *name_hints.DAY_WORDS}
CALENDAR_WORDS |= {"date", "week", "weekday", "dow", "hour", "요일"}
FIRST_YEAR, LAST_YEAR = 1000, 3000
RESTARTS = 0.1  # of its steps up, as a count starts again each month or year


def with_dates(config: Config, typed: TypedTable, dataset: Dataset) -> Dataset:
    """`typed` still has the rows without a target."""
    assert config.forecast is not None
    for name in filter(None, [config.forecast.time, *config.forecast.keys, config.groups]):
        if name in typed.unreadable:
            raise typed.unreadable[name]
    columns = {name: each for name, each in typed.columns.items() if name not in typed.unreadable}
    target = columns[config.target]
    if target.kind != "number":
        problem = (
            "holds words, and a forecast needs numbers. To count events, write them as 1 and 0."
        )
        raise config.document.error([(("target",), f"'{target.name}' {problem}")])
    clock = _clock(config, columns, dataset)
    per = _per(config, columns, clock)
    taken = [clock.column, *clock.parts, *(each.name for each in per)]
    others = [columns[name] for name in dataset.features if name not in taken]
    calendar = [each.name for each in others if _restates_the_time(each, clock)]
    dated = DatedRows(
        time=clock.column,
        time_parts=clock.parts,
        days=clock.values,
        target=target,
        per=per,
        inputs=[each for each in others if each.name not in calendar],
        calendar=calendar,
        row_numbers=typed.row_numbers,
    )
    dated = replace(dated, nature=nature_of(config, dated))
    uses = [
        use.model_copy(update={"role": "feature"}) if use.reading.name in taken else use
        for use in dataset.uses
    ]
    return replace(dataset, dated=dated, uses=uses)


def _mistake(config: Config, key: str, problem: str) -> ConfigError:
    return config.document.error([(("forecast", key), problem)])


def _clock(config: Config, columns: Columns, dataset: Dataset) -> Clock:
    """In days from 1970, and under the name that the config gave it."""
    assert config.forecast is not None
    name = config.forecast.time or _found_time(config, columns, dataset)
    if name == config.target:
        raise _mistake(config, "time", f"'{name}' is the target. Name the date column.")
    left_out = {config.target, *config.exclude} - {name}
    columns = {key: each for key, each in columns.items() if key not in left_out}
    if name and columns[name].kind == "date" and not columns[name].reading.time_of_day:
        return with_hours(columns[name], columns)
    clocks = [
        each for each in _other_clocks(columns) if name in (None, each.column, *each.parts[-1:])
    ]
    if clocks:
        finest = max(clocks, key=lambda each: len(np.unique(each.values)))
        name = name or finest.column
        parts = tuple(each for each in (finest.column, *finest.parts) if each != name)
        return Clock(name, finest.values, parts)
    if name:
        problem = (
            f"'{name}' holds no dates or four-digit years. "
            f"If it should, set columns.{name}.date_format."
        )
    else:
        problem = "no date or year column was found. Name one here."
    raise _mistake(config, "time", problem)


def _found_time(config: Config, columns: Columns, dataset: Dataset) -> str | None:
    """`features` lists a forecast's inputs, and the time need not be among them."""
    if not config.features:
        return dataset.arrangement.time
    usable = _with_a_target(config, columns, set(config.exclude))
    return find_arrangement(config, usable, [name for name in usable if name != config.target]).time


def _with_a_target(config: Config, columns: Columns, left_out: set[str]) -> Columns:
    rows = np.flatnonzero(~columns[config.target].missing())
    return {name: each.take(rows) for name, each in columns.items() if name not in left_out}


def _other_clocks(columns: Columns) -> Iterator[Clock]:
    yield from filter(None, map(labelled_clock, columns.values()))
    for clock in year_clocks(columns):
        years = clock.values[np.isfinite(clock.values)]
        if len(years) and FIRST_YEAR <= years.min() <= years.max() <= LAST_YEAR:
            yield in_days(clock)
            if not clock.parts and not (years % 1).any():
                yield from filter(None, [weekly_clock(columns[clock.column], columns)])


def _per(config: Config, columns: Columns, clock: Clock) -> list[Column]:
    assert config.forecast is not None
    names = config.forecast.keys
    if config.forecast.per is None:
        names = _found_series(config, columns, clock)
    for name in names:
        if name in (config.target, clock.column, *clock.parts) or columns[name].kind == "date":
            raise _mistake(config, "per", f"'{name}' is the target or a time. Name another column.")
        if columns[name].reading.private:
            problem = (
                f"'{name}' is private, and a forecast names each series. Set `per: none` for the "
                f"total alone, or columns.{name}.private to false."
            )
            raise _mistake(config, "per", problem)
    if clashes := [name for name in (clock.column, *names) if name in ADDED_COLUMNS]:
        raise _mistake(
            config, "per", f"forecast.csv has its own '{clashes[0]}'. Rename the column."
        )
    chosen = (columns[name] for name in names)
    return [as_category(each) if each.kind == "number" else each for each in chosen]


def _found_series(config: Config, columns: Columns, clock: Clock) -> list[str]:
    time = Column(ColumnReading(name=clock.column, kind="date"), clock.values)
    left_out = {*clock.parts, *config.exclude} - {clock.column}
    usable = _with_a_target(config, columns | {clock.column: time}, left_out)
    by_time = config.model_copy(update={"split": Split(column=clock.column)})
    found = find_arrangement(by_time, usable, list(usable))
    if config.groups and config.groups not in (NO_GROUPS, *found.series):
        return [config.groups]
    return list(found.series)


def _restates_the_time(column: Column, clock: Clock) -> bool:
    words = name_hints.words_of(column.name)
    is_named_so = len(words) == 1 and words[0] in CALENDAR_WORDS
    return column.kind == "date" or is_named_so or _counts_along(column, clock)


def _counts_along(column: Column, clock: Clock) -> bool:
    """A week's number goes up with the clock. A `time` that something took does not."""
    if not counts_periods(column):
        return False
    steps = np.diff(column.values[np.argsort(clock.values, kind="stable")])
    return bool(np.count_nonzero(steps < 0) <= RESTARTS * np.count_nonzero(steps > 0))
