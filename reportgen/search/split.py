"""Which rows train, which test, and the folds."""

import math
from dataclasses import dataclass, replace

import numpy as np

from reportgen.config.schema import Config
from reportgen.core.reading import ColumnReading
from reportgen.core.result import SplitReason, SplitSummary
from reportgen.core.table import MIN_TIMESTAMPS, Column, Dataset, Floats, Rows, count_distinct
from reportgen.features.encodings import MAX_LEVELS
from reportgen.features.identity import Keys, row_keys
from reportgen.features.sample import Fold, Partition, Sample

YEARS_TO_START = 1.5
MOST_TO_START = 0.75  # of the training rows
MIN_ROWS_FOR_TEST = 10
MIN_GROUPS = 3
MIN_REPEATED_SHARE = 0.01


@dataclass(frozen=True)
class _Cut:
    parts: list[Rows]  # of the training rows
    test: Rows


def partition(config: Config, dataset: Dataset, keys: Keys, stratified: bool) -> Partition:
    count = len(dataset.y)
    test_size = config.split.test_size if count >= MIN_ROWS_FOR_TEST else 0.0
    column, reason = _split_column(config, dataset)
    columns = _telling_rows_apart(dataset)
    if len(columns) > len(dataset.modelled):
        keys = row_keys(columns)
    repeats, excessive = _repeated_rows(dataset, columns, keys)
    times = groups = None
    if config.split.method == "group" and column:
        method, groups = "group", np.unique(column.values, return_inverse=True)[1]
    elif column:
        method, times = "time", _row_times(dataset, column)
    else:
        method, groups = "random", np.unique(keys, return_inverse=True)[1] if excessive else None

    if times is not None:
        cut = _cut_by_time(config, dataset, times, test_size)
    elif groups is not None:
        cut = _cut_by_group(config, groups, test_size)
    else:
        cut = _cut_at_random(config, count, test_size, dataset.y if stratified else None)

    table = Sample(dataset.columns, np.empty(0, np.intp))
    parts = [table.of(rows) for rows in cut.parts]
    test = table.of(cut.test) if len(cut.test) else None
    folds = forward_folds(parts) if times is not None else _rotating_folds(parts)
    train = table.of(parts)
    summary = SplitSummary(
        method=method,
        reason=reason,
        column=column.name if column else None,
        seed=config.split.seed,
        train_rows=len(train),
        test_rows=len(cut.test),
        folds=len(folds),
        folds_asked=config.cv.folds,
        too_small_to_test=test_size != config.split.test_size,
        test_from=float(times[cut.test].min()) if times is not None and test else None,
        undated_rows=int(np.isinf(times).sum()) if times is not None else 0,
        repeated_rows=repeats,
        repeats_excessive=excessive,
    )
    everything = table.of([*parts, test]) if test else train
    return Partition(summary, everything, train, test, folds, times, groups)


def times_of(column: Column) -> Floats:
    """A row without a date can be neither tested nor ordered; it trains from the start."""
    return np.nan_to_num(column.values, nan=-np.inf)


def _row_times(dataset: Dataset, column: Column) -> Floats:
    """A year may have its month or quarter in another column."""
    found = dataset.arrangement.times
    return times_of(column if found is None else replace(column, values=found))


def rows_to_start(dataset: Dataset, train: int) -> int:
    """How many of the `train` rows the first forward fold should learn from: three per term.

    A year and its weeks or months are told apart only once some of those have come round again.
    """
    columns = (dataset.columns[name] for name in dataset.features)
    rows = 3 * (1 + sum(min(max(len(column.levels) - 1, 1), MAX_LEVELS) for column in columns))
    rows = min(rows, train // 2)
    if (times := dataset.arrangement.times) is None or not dataset.arrangement.time_parts:
        return rows
    return max(rows, rows_round_the_year(times, train))


def rows_round_the_year(years: Floats, train: int) -> int:
    """A fold that has not seen each season misses it, as the final model will not."""
    rows = int(np.count_nonzero(years < np.nanmin(years) + YEARS_TO_START))
    return min(rows, int(MOST_TO_START * train))


def forward_folds(parts: list[Sample]) -> list[Fold]:
    return [Fold(parts[0].of(parts[:at]), parts[at]) for at in range(1, len(parts))]


def parts_in_time_order(rows: Rows, times: Floats, count: int, first: int) -> list[Rows]:
    """Up to `count` stretches, with no timestamp in two of them.

    They are of about equal size, unless the first needs more to reach `first` rows.
    """
    ordered = rows[np.argsort(times[rows], kind="stable")]
    starts = np.flatnonzero(times[ordered][1:] != times[ordered][:-1]) + 1
    if not len(starts):
        return [ordered]
    # Where timestamps are distinct, these are the cuts of scikit-learn's TimeSeriesSplit.
    size = min(len(rows) // count, (len(rows) - first) // (count - 1))
    wanted = len(rows) - max(1, size) * np.arange(1, count)
    return np.split(ordered, np.unique([_nearest(starts, place) for place in wanted.tolist()]))


def _rotating_folds(parts: list[Sample]) -> list[Fold]:
    return [Fold(held.of(parts[:at] + parts[at + 1 :]), held) for at, held in enumerate(parts)]


def _nearest(places: Rows, wanted: float) -> int:
    return int(places[np.argmin(np.abs(places - wanted))])


def _split_column(config: Config, dataset: Dataset) -> tuple[Column | None, SplitReason]:
    method, name = config.split.method, config.split.column
    if method == "random":
        return None, "asked"
    if name is not None:
        column = dataset.columns[name]
        least = MIN_GROUPS if method == "group" else MIN_TIMESTAMPS
        if method != "group" and column.reading.private:
            problem = "is private, so it has no order. Set `private: false`, or use method: group."
        elif method != "group" and column.kind not in ("number", "date"):
            problem = "holds neither dates nor numbers. Set its `kind`, or use method: group."
        elif (distinct := count_distinct(column.values)) < least:
            problem = f"has {distinct} different values; a split needs {least}. Use another."
        else:
            return column, "asked"
        raise config.document.error([(("split", "column"), f"'{name}' {problem}")])
    if (found := dataset.arrangement.time) is not None:
        return dataset.columns[found], "date_in_use" if method == "auto" else "asked"
    if method == "time":
        problem = f"no date column with {MIN_TIMESTAMPS} or more dates is in use. Add `column`."
        raise config.document.error([(("split", "method"), problem)])
    dates = [each for each in dataset.modelled if each.kind == "date"]
    has_few = any(
        count_distinct(each.values) < MIN_TIMESTAMPS
        for each in dates
        if not each.reading.time_of_day
    )
    return None, "few_dates" if has_few else "no_date"


def _telling_rows_apart(dataset: Dataset) -> list[Column]:
    """The target first. Rows of another group or time are no copies, whatever the models use."""
    found, columns = dataset.arrangement, list(dataset.modelled)
    for name, values in (found.groups, found.group_codes), (found.time, found.times):
        if name and values is not None and name not in dataset.features:
            columns.append(Column(ColumnReading(name=name, kind="number"), values.astype(float)))
    return columns


def _repeated_rows(dataset: Dataset, columns: list[Column], keys: Keys) -> tuple[int, bool]:
    """How many rows repeat an earlier one, and whether that is well beyond chance."""

    def count(keys: Keys) -> int:
        ordered = np.sort(keys)
        return int(np.count_nonzero(ordered[1:] == ordered[:-1]))

    repeats = count(keys)
    if repeats < max(2, MIN_REPEATED_SHARE * len(keys)) or len(keys) - repeats < MIN_GROUPS:
        return repeats, False

    def beyond_chance(found: int, columns: list[Column]) -> bool:
        return _far_above(found, count(row_keys(columns, shuffle=np.random.default_rng(0))))

    if not beyond_chance(repeats, columns):
        return repeats, False
    if len(np.unique(dataset.y)) > len(keys) / 4:
        return repeats, _far_above(repeats, _repeats_by_rounding(columns))
    # A coarse target that follows its features repeats with them. Copies are features that
    # themselves repeat beyond chance, nearly always with the same target.
    features = columns[1:]
    alike = count(row_keys(features))
    return repeats, repeats >= 0.7 * alike and beyond_chance(alike, features)


def _far_above(found: int, by_chance: int) -> bool:
    return found > 2 * by_chance + 4 * math.sqrt(by_chance)


def _repeats_by_rounding(columns: list[Column]) -> int:
    """Two readings of the same inputs agree by chance half as often as they are one step apart."""
    target, *others = columns
    steps = np.round(target.values / np.diff(np.unique(target.values)).min())
    own, higher = (row_keys([replace(target, values=steps + up), *others]) for up in (0, 1))
    return int(np.isin(higher[higher != own], own).sum()) // 2


def _fold_count(config: Config, rows: int) -> int:
    """Two rows to a fold, unless a curve needs all the others to be fitted at all."""
    asked = "folds" in config.cv.model_fields_set or any(m.type == "curve" for m in config.models)
    asked = asked and config.cv.metric != "r2"
    return max(2, min(config.cv.folds, rows if asked else rows // 2))


def _cut_at_random(config: Config, count: int, test_size: float, outcomes: Floats | None) -> _Cut:
    """The rows of train_test_split and then KFold, without importing them."""
    order = np.random.RandomState(config.split.seed).permutation(count)
    if outcomes is not None:
        order = _interleaved(order, outcomes[order])
    held = min(math.ceil(test_size * count), count - 3)
    return _Cut(np.array_split(order[held:], _fold_count(config, count - held)), order[:held])


def _interleaved(order: Rows, outcomes: Floats) -> Rows:
    """With each outcome's rows spread evenly, so that every stretch has its share of both."""
    places = np.empty(len(order))
    for own in (outcomes == 0, outcomes == 1):
        places[own] = (np.arange(own.sum()) + 0.5) / own.sum()
    return order[np.argsort(places, kind="stable")]


def _cut_by_group(config: Config, groups: Rows, test_size: float) -> _Cut:
    rank = np.random.RandomState(config.split.seed).permutation(groups.max() + 1)[groups]
    order = np.argsort(rank, kind="stable")
    sizes = np.bincount(rank)
    ends = np.cumsum(sizes)
    held = _nearest(ends[:-2], math.ceil(test_size * len(groups))) if test_size else 0
    starts = ends[(ends > held) & (ends < len(groups))] - held
    train = order[held:]
    folds = min(_fold_count(config, len(train)), len(starts) + 1)
    cuts: list[int] = []
    for fold in range(1, folds):  # each cut leaves a group for every fold still to come
        after = starts[starts > (cuts[-1] if cuts else 0)]
        cuts.append(_nearest(after[: len(after) - (folds - 1 - fold)], len(train) * fold / folds))
    return _Cut(np.split(train, cuts), order[:held])


def _cut_by_time(config: Config, dataset: Dataset, times: Floats, test_size: float) -> _Cut:
    order = np.argsort(times, kind="stable")
    starts = np.flatnonzero(times[order][1:] != times[order][:-1]) + 1
    wanted = len(times) - math.ceil(test_size * len(times))
    first_test = _nearest(starts[2:], wanted) if test_size else len(times)
    train = order[:first_test]
    count = _fold_count(config, len(train) - 2) + 1
    first = rows_to_start(dataset, len(train))
    return _Cut(parts_in_time_order(train, times, count, first), order[first_test:])
