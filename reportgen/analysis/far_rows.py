"""New rows that lie far outside what the last good model promised for them."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from reportgen.analysis.sampling import first_places
from reportgen.core.findings import LoadFault
from reportgen.core.result import Result
from reportgen.core.table import Dataset, Floats, Rows
from reportgen.models.predictor import Flags, Predictor

# A miss is measured in reaches: 1 is the edge of the row's own range.
FAR_REACHES, FAR_REACHES_OF_ONE_ROW, FAR_REACHES_OF_A_PART = 2.5, 8.0, 5.0
PART, MIN_ROWS_FOR_A_PART = 0.2, 30
WRONG_UNIT, WRONG_UNIT_REACHES = 5.0, 1.5
LEAST_REACH = 0.01  # of the target's standard deviation, so that an exact fit has some slack
EVENT_ERRORS, EVENT_RATIO = 5.0, 3.0
DATES_AT_EACH_END = 3


def far_rows(
    model: Predictor, before: Result, dataset: Dataset, new: Rows, times: Floats | None
) -> Iterator[LoadFault]:
    rows = _promised(model, before, dataset, new, times)
    predicted = model.interval.within_limits(model.fit.predict(dataset.columns, rows))
    rows, predicted = rows[np.isfinite(predicted)], predicted[np.isfinite(predicted)]
    if not len(rows):
        return
    actual = dataset.y[rows]
    if before.structure.target_kind == "binary":
        far = np.full(len(rows), _is_rate_far(actual, predicted))
    else:
        lower, upper = model.interval.bounds(predicted, dataset.columns, rows)
        if model.fit.response.quantile:  # it lies to one side of the range by design
            predicted = (lower + upper) / 2
        reach = np.where(actual < predicted, predicted - lower, upper - predicted)
        reach = np.fmax(reach * _shortfall(before), LEAST_REACH * dataset.y.std())
        misses = np.abs(actual - predicted) / reach
        far = _far_of(misses, actual, predicted)
        if times is not None and not far.any():
            # One bad date among sound ones. A load that was held stays among the first.
            dates = np.unique(times[rows])
            for date in {*dates[:DATES_AT_EACH_END], *dates[-DATES_AT_EACH_END:]}:
                own = times[rows] == date
                far[own] = _far_of(misses[own], actual[own], predicted[own])
    if far.any():
        values = {
            "rows": int(far.sum()),
            "actual": float(actual[far].mean()),
            "predicted": float(predicted[far].mean()),
            "places": first_places(dataset.table, rows[far]),
        }
        yield LoadFault(kind="far", column=dataset.target, values=values)


def _promised(
    model: Predictor, before: Result, dataset: Dataset, new: Rows, times: Floats | None
) -> Rows:
    """Nothing was promised for a new shop. A new person, group or period's label is expected."""
    known = np.ones(len(new), bool)
    are_later = times is not None and times[new].min() > np.delete(times, new).max(initial=-np.inf)
    for name, unseen in model.unseen_levels(dataset.columns, new).items():
        is_expected = name in (before.structure.groups, *dataset.private)
        if not (is_expected or (are_later and unseen.all())):
            known &= ~unseen
    return new[known]


def _shortfall(before: Result) -> float:
    """How much wider the range would have had to be on its own test rows."""
    promised, held = before.accuracy.prediction_level, before.accuracy.coverage
    ratio = special.ndtri((1 + promised) / 2) / special.ndtri((1 + np.clip(held, 0.2, 0.99)) / 2)
    return float(np.fmax(ratio, 1))


def _far_of(misses: Floats, actual: Floats, predicted: Floats) -> Flags:
    """Most of the rows must be far off, or a good part of them very far. A few rows may be odd."""
    typical = np.median(misses)
    limit = FAR_REACHES + (FAR_REACHES_OF_ONE_ROW - FAR_REACHES) / len(misses)
    if typical > limit:
        return misses > 1
    sizes = np.sort([actual, predicted], axis=0)
    in_another_unit = (misses > 1) & (sizes[0] >= 0) & (sizes[1] > WRONG_UNIT * sizes[0])
    if typical > WRONG_UNIT_REACHES and in_another_unit.mean() > 0.5:
        return misses > 1
    very_far = in_another_unit | (misses > FAR_REACHES_OF_A_PART)
    return very_far & (len(misses) >= MIN_ROWS_FOR_A_PART and very_far.mean() >= PART)


def _is_rate_far(actual: Floats, predicted: Floats) -> bool:
    seen, expected = actual.sum(), predicted.sum()
    noise = np.sqrt((predicted * (1 - predicted)).sum() + 1)
    odds = [(count + 0.5) / (len(actual) - count + 0.5) for count in (seen, expected)]
    return bool(abs(seen - expected) > EVENT_ERRORS * noise and max(odds) > EVENT_RATIO * min(odds))
