"""Signs that tonight's table was loaded wrongly, beyond any change that the business could make."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from reportgen.analysis.sampling import source_row
from reportgen.core.findings import LoadFault
from reportgen.core.result import Result
from reportgen.core.table import Column, Dataset, Floats, Rows
from reportgen.models.predictor import Predictor

# A miss is measured in reaches: 1 is the edge of the row's own range.
FAR_REACHES, FAR_REACHES_OF_ONE_ROW, FAR_REACHES_OF_A_PART = 2.5, 8.0, 5.0
PART, MIN_ROWS_FOR_A_PART = 0.2, 30
WRONG_UNIT, WRONG_UNIT_REACHES = 5.0, 1.5
LEAST_REACH = 0.01  # of the target's standard deviation, so that an exact fit has some slack
EVENT_ERRORS, EVENT_RATIO = 5.0, 3.0
LOST_SHARE, LOST_ERRORS = 0.3, 3.0
MIN_SERIES_ROWS, LEFT_OF_A_SERIES = 20, 0.1
REGULAR_PERIODS = 6
MIN_BLANK_ROWS, BLANK_RISE_IN_NEW_ROWS = 10, 0.5
ROWS_NAMED = 3


def load_faults(
    now: Result,
    before: Result,
    model: Predictor | None,
    dataset: Dataset,
    new: Rows | None,
    times: Floats | None,
) -> list[LoadFault]:
    faults = [*_lost_rows(now, before), *_lost_columns(now, before)]
    for column in dataset.modelled[1:]:
        faults += _lost_values(column, before, dataset, new)
        if column.kind == "category" and not column.reading.private:
            faults += _lost_series(column, before)
            if times is not None and new is not None:
                faults += _late_series(column, times, new)
    if model and new is not None and model.can_read(dataset.columns):
        faults += _far_rows(model, before, dataset, new, times)
    return faults


def _places(dataset: Dataset, rows: Rows) -> list[dict[str, object]]:
    return [source_row(dataset.table, row) for row in np.sort(rows)[:ROWS_NAMED].tolist()]


def _lost_rows(now: Result, before: Result) -> Iterator[LoadFault]:
    had, has = before.data.rows_used, now.data.rows_used
    if had - has > max(LOST_SHARE * had, LOST_ERRORS * np.sqrt(had + has)):
        yield LoadFault(kind="rows", values={"before": had, "now": has})


def _lost_columns(now: Result, before: Result) -> Iterator[LoadFault]:
    """One that the config now leaves out is no loss, nor one that had hardly any values."""
    roles = {column.name: column.role for column in now.data.columns}
    for column in before.data.columns:
        was_full = column.role == "feature" and column.missing < LOST_SHARE * before.data.rows_used
        if was_full and roles.get(column.name, "empty") in ("empty", "mostly_empty"):
            yield LoadFault(kind="column", column=column.name)


def _lost_values(
    column: Column, before: Result, dataset: Dataset, new: Rows | None
) -> Iterator[LoadFault]:
    earlier = next((c for c in before.data.columns if c.name == column.name and c.used), None)
    if earlier is None or not column.has_gaps:
        return
    usual, blank = earlier.missing / before.data.rows_used, column.missing()
    judged = [(np.arange(len(blank)), LOST_SHARE)]
    if new is not None:
        judged.insert(0, (new, BLANK_RISE_IN_NEW_ROWS))
    for rows, rise in judged:
        lost = rows[blank[rows]]
        if len(lost) >= MIN_BLANK_ROWS and len(lost) / len(rows) - usual > rise:
            values = {"rows": len(lost), "share": usual, "places": _places(dataset, lost)}
            yield LoadFault(kind="values", column=column.name, values=values)
            return


def _lost_series(column: Column, before: Result) -> Iterator[LoadFault]:
    earlier = next((c for c in before.data.columns if c.name == column.name and c.used), None)
    if earlier is None or len(earlier.levels) != earlier.distinct:
        return  # among more levels than are kept, some come and go every night
    counts = np.bincount(column.values + 1, minlength=len(column.levels) + 1)[1:].tolist()
    rows = dict(zip(column.levels, counts, strict=True))
    kept = len(column.values) / before.data.rows_used
    lost = [
        level
        for level, had in earlier.levels.items()
        if had * min(kept, 1) >= MIN_SERIES_ROWS
        and rows.get(level, 0) < LEFT_OF_A_SERIES * had * kept
    ]
    # In a table that rolls forward, a month or a batch leaves as the next one comes.
    arrived = sum(level not in earlier.levels for level in rows)
    if len(lost) > arrived:
        yield LoadFault(kind="series", column=column.name, values={"levels": lost})


def _late_series(column: Column, times: Floats, new: Rows) -> Iterator[LoadFault]:
    """In a panel, the series that came in every recent period and not in the newest."""
    periods = np.unique(times)[-REGULAR_PERIODS - 1 :]
    if len(periods) <= REGULAR_PERIODS or periods[-1] not in times[new]:
        return
    size = len(column.levels) + 1
    counts = np.array([np.bincount(column.values[times == at] + 1, None, size) for at in periods])
    counts = counts[:, 1:]
    regular = (counts[:-1] == 1).all(axis=0)
    late = np.flatnonzero(regular & (counts[-1] == 0))
    if counts.max() == 1 and len(late) > LOST_SHARE * regular.sum():
        levels = [column.levels[code] for code in late]
        yield LoadFault(kind="newest", column=column.name, values={"levels": levels})


def _far_rows(
    model: Predictor, before: Result, dataset: Dataset, new: Rows, times: Floats | None
) -> Iterator[LoadFault]:
    rows = new[model.knows_levels(dataset.columns, new, apart_from=before.structure.groups)]
    predicted = model.interval.within_limits(model.fit.predict(dataset.columns, rows))
    rows, predicted = rows[np.isfinite(predicted)], predicted[np.isfinite(predicted)]
    if not len(rows):
        return
    actual = dataset.y[rows]
    if before.structure.target_kind == "binary":
        far = np.full(len(rows), _is_rate_far(actual, predicted))
    else:
        lower, upper = model.interval.bounds(predicted, dataset.columns, rows)
        reach = np.where(actual < predicted, predicted - lower, upper - predicted)
        reach = np.fmax(reach * _shortfall(before), LEAST_REACH * dataset.y.std())
        misses = np.abs(actual - predicted) / reach
        far = _far_of(misses, actual, predicted)
        # One bad period among several new ones.
        if times is not None and not far.any():
            newest = times[rows] == times[rows].max()
            far[newest] = _far_of(misses[newest], actual[newest], predicted[newest])
    if far.any():
        values = {
            "rows": int(far.sum()),
            "actual": float(actual[far].mean()),
            "predicted": float(predicted[far].mean()),
            "places": _places(dataset, rows[far]),
        }
        yield LoadFault(kind="far", column=dataset.target, values=values)


def _shortfall(before: Result) -> float:
    """How much wider the range would have had to be on its own test rows."""
    promised, held = before.accuracy.prediction_level, before.accuracy.coverage
    ratio = special.ndtri((1 + promised) / 2) / special.ndtri((1 + np.clip(held, 0.2, 0.99)) / 2)
    return float(np.fmax(ratio, 1))


def _far_of(misses: Floats, actual: Floats, predicted: Floats) -> np.ndarray:
    """Most of the rows must be far off, or a good part of them very far. A few rows may be odd."""
    typical = np.median(misses)
    limit = FAR_REACHES + (FAR_REACHES_OF_ONE_ROW - FAR_REACHES) / len(misses)
    if typical > limit:
        return misses > 1
    if typical > WRONG_UNIT_REACHES and (predicted > 0).all() and (actual >= 0).all():
        ratio = np.median(actual / predicted)
        if not 1 / WRONG_UNIT < ratio < WRONG_UNIT:
            return misses > 1
    very_far = misses > FAR_REACHES_OF_A_PART
    return very_far & (len(misses) >= MIN_ROWS_FOR_A_PART and very_far.mean() >= PART)


def _is_rate_far(actual: Floats, predicted: Floats) -> bool:
    seen, expected = actual.sum(), predicted.sum()
    noise = np.sqrt((predicted * (1 - predicted)).sum() + 1)
    odds = [(count + 0.5) / (len(actual) - count + 0.5) for count in (seen, expected)]
    return bool(abs(seen - expected) > EVENT_ERRORS * noise and max(odds) > EVENT_RATIO * min(odds))
