"""A calibration's working range and the range of its predictions, both from its band."""

import numpy as np
from scipy import special

from reportgen.core.calibration import Band, WorkingRange
from reportgen.core.table import Column, Dataset, Floats
from reportgen.models.band import inverse_of, reach
from reportgen.models.fit import Fit
from reportgen.models.interval import Interval
from reportgen.models.plan import Plan

MOST_CV = 0.2
POINTS, BAND_POINTS = 2001, 61
MOST_STANDARDS = 30


def working_range(fit: Fit, dataset: Dataset, plan: Plan) -> WorkingRange | None:
    """None unless the job is a calibration, with a curve that only rises or only falls."""
    if len(fit.inputs) != 1 or not _holds_standards(column := dataset.columns[fit.inputs[0]], plan):
        return None
    inverse = inverse_of(fit, dataset.columns)
    if not (inverse and inverse.band):
        return None
    positive = column.values[column.values > 0]
    x = np.geomspace(positive.min(), positive.max(), POINTS)
    fitted, errors = _readings(fit, inverse.band, Column(column.reading, x))
    slopes = np.gradient(fitted, np.log(x))
    if not ((slopes >= 0).all() or (slopes <= 0).all()):
        return None
    is_precise = errors <= MOST_CV * np.abs(slopes)
    runs = np.flatnonzero(np.diff(is_precise, prepend=False, append=False)).reshape(-1, 2)
    low = high = np.nan
    if len(runs):
        start, stop = runs[np.diff(runs).argmax()]
        low, high = x[start], x[stop - 1]
    return WorkingRange(
        column=column.name,
        low=low,
        high=high,
        most_cv=MOST_CV,
        is_asked=_lists_an_assay(plan) and _spends_no_rows(plan),
        sets_the_range=plan.partition.test is None,
    )


def with_the_band(interval: Interval, fit: Fit, dataset: Dataset, plan: Plan) -> Interval:
    """A calibration without test rows has one band, whichever way its curve is read."""
    working = working_range(fit, dataset, plan)
    if not (working and working.sets_the_range):
        return interval
    inverse, column = inverse_of(fit, dataset.columns), dataset.columns[fit.inputs[0]]
    assert inverse is not None
    assert inverse.band is not None
    standards = np.unique(column.values[~column.missing()])
    x = np.quantile(standards, np.linspace(0, 1, BAND_POINTS))
    columns = {column.name: Column(column.reading, x)}
    fitted = fit.evaluate([fit], columns, slice(0, len(x)))[0]
    knots, firsts = np.unique(fitted, return_index=True)
    sides = reach(inverse.band, fit, columns, fitted, interval.level)[firsts].tolist()
    shape = {"knots": knots.tolist(), "below": sides, "above": sides}
    even = {"growth": 0.0, "by_column": []}
    return interval.model_copy(update=shape | even | {"transform": fit.response.transform})


def _holds_standards(column: Column, plan: Plan) -> bool:
    """The config asks for an assay's curve, or spends no rows of a few replicated levels."""
    setups = [each.setup for each in plan.contenders]
    if column.kind != "number" or any(each.automatic for each in setups) or plan.structure.event:
        return False
    levels = np.unique(column.values[~column.missing()])
    if len(levels) < 3 or levels[0] < 0:
        return False
    is_replicated = len(levels) <= min(MOST_STANDARDS, len(column.values) / 2)
    return _lists_an_assay(plan) or (is_replicated and _spends_no_rows(plan))


def _lists_an_assay(plan: Plan) -> bool:
    return any(each.setup.form == "four_parameter_logistic" for each in plan.contenders)


def _spends_no_rows(plan: Plan) -> bool:
    split = plan.partition.summary
    return not (split.test_rows or split.too_small_to_test)


def _readings(fit: Fit, band: Band, column: Column) -> tuple[Floats, Floats]:
    """On the model's scale, the curve and the standard deviation of one reading about it."""
    columns, level = {column.name: column}, 0.5  # any level would do
    fitted = fit.evaluate([fit], columns, slice(0, len(column.values)))[0]
    in_errors = special.stdtrit(band.freedom, (1 + level) / 2)
    return fitted, reach(band, fit, columns, fitted, level) / in_errors
