"""Patterns left in the residuals, measured as effect sizes with their significance."""

import itertools
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from reportgen.analysis.covariance import lag_correlation
from reportgen.analysis.held_out import Predicted
from reportgen.analysis.missed_bends import Bends
from reportgen.analysis.moments import jarque_bera
from reportgen.analysis.sampling import spread_out
from reportgen.core.measurements import Pattern, Residuals
from reportgen.core.table import Column, Dataset, Floats, Rows, Selection
from reportgen.features.bands import bands_of, between_bands, level_ranks
from reportgen.features.sample import Partition
from reportgen.models.interval import Interval
from reportgen.models.tuned import Tuned

MIN_ROWS = 30
MIN_ROWS_FOR_ARC = 6
SCREENING_ROWS = 20_000  # enough to pick the column that is then measured on every row
MAX_COLUMNS = 60
MAX_PAIRED_COLUMNS = 8
FAN_BANDS = 5
SCREENING_SIGNIFICANCE = 1e-3
PREDICTION_SIGNIFICANCE = 1e-4
NEARLY_AS_TELLING = 0.75

Names = tuple[str, ...]
Measure = Callable[[Floats, Floats, Selection], tuple[float, float]]  # the last: which rows


def residuals_of(
    winner: Tuned,
    folded: Predicted,
    interval: Interval,
    dataset: Dataset,
    split: Partition,
    ranked: list[str],
) -> Residuals | None:
    predicted, rows = winner.predicted, np.arange(len(dataset.y))
    if winner.flatters_its_rows(len(split.train)):
        predicted = predicted.copy()
        predicted[split.train.ascending()] = np.nan
        predicted[folded.rows] = folded.values
        rows = np.flatnonzero(~np.isnan(predicted))
    if split.times is not None:
        series = dataset.arrangement.group_codes if dataset.arrangement.series else None
        rows = rows[np.lexsort([split.times[rows], *([] if series is None else [series[rows]])])]
    scale = winner.candidate.response.scale
    actual, fitted = scale.forward(dataset.y[rows]), scale.forward(predicted[rows])
    columns = [dataset.columns[name] for name in ranked if dataset.columns[name].kind != "date"]
    widths = sum(interval.offsets(interval.within_limits(predicted[rows]), dataset.columns, rows))
    residuals, spread = actual - fitted, float(actual.std())
    inputs = winner.fitted().inputs
    bends = Bends(dataset.weights(rows), has_slopes=bool(inputs))
    found = _measure(residuals, fitted, np.asarray(widths), rows, columns, spread, bends)
    if found and found.bend and inputs:
        found = replace(found, left_out=tuple(e for e in found.bend.columns if e not in inputs))
    if found and winner.candidate.response.link == "log":  # such a model expects skewed errors
        return replace(found, skew=np.nan, excess_kurtosis=np.nan, jarque_bera=np.nan)
    return found


def _measure(
    residuals: Floats,
    fitted: Floats,
    widths: Floats,
    rows: Rows,
    columns: list[Column],
    target_spread: float,
    bends: Bends,
) -> Residuals | None:
    """`rows` are by series and time where there are such; `columns` come most important first."""
    centred = residuals - residuals.mean()
    if len(rows) < MIN_ROWS_FOR_ARC or not 1e-9 * target_spread < centred.std() < np.inf:
        return None
    if len(rows) < MIN_ROWS:
        return Residuals(len(rows), bends.arc(fitted, centred))
    few = spread_out(len(rows), SCREENING_ROWS)
    tamed = _tamed(centred, few)
    by_name = {column.name: column for column in columns[:MAX_COLUMNS]}
    numbers = [name for name, column in by_name.items() if column.kind == "number"]

    def values_of(names: Names, chosen: Rows | slice) -> Floats:
        if not names:
            return fitted[chosen]
        found = [_as_numbers(by_name[name], rows[chosen]) for name in names]
        return found[0] if len(found) == 1 else _centred(found[0]) * _centred(found[1])

    def strongest(measure: Measure, candidates: list[Names], tamed: Floats) -> Pattern | None:
        found = {names: measure(values_of(names, few), tamed[few], few) for names in candidates}
        usable = [names for names in found if np.isfinite(found[names]).all()]
        if not usable:
            return None

        def rank(names: Names) -> tuple[bool, float]:
            size, p_value = found[names]
            return p_value * len(usable) < SCREENING_SIGNIFICANCE, size

        best = max(usable, key=rank)
        if () in usable:  # preferred, since the report breaks the errors down by the prediction
            size, p_value = found[()]
            if p_value < PREDICTION_SIGNIFICANCE and size > NEARLY_AS_TELLING * found[best][0]:
                best = ()
        size, p_value = found[best]
        if len(few) < len(rows):
            size, p_value = measure(values_of(best, slice(None)), tamed, slice(None))
        return Pattern(best, size, min(1.0, p_value * len(usable)))

    pairs: list[Names] = list(itertools.combinations(numbers[:MAX_PAIRED_COLUMNS], 2))
    singles: list[Names] = [(), *((name,) for name in by_name)]
    fan = strongest(_fan, singles, tamed)
    normality, _, skew, kurtosis = jarque_bera(centred)
    return Residuals(
        rows=len(rows),
        bend=strongest(bends.measure, [(), *((name,) for name in numbers), *pairs], tamed),
        fan=fan,
        fan_left=strongest(_widest, singles, _tamed(centred / widths, few)),
        lag_correlation=lag_correlation(tamed),
        skew=float(skew),
        excess_kurtosis=float(kurtosis - 3),
        jarque_bera=float(normality),
    )


def _tamed(residuals: Floats, few: Rows) -> Floats:
    """A few wild rows are the business of other checks."""
    return np.clip(residuals, *np.quantile(residuals[few], [0.005, 0.995]))


def _as_numbers(column: Column, rows: Rows) -> Floats:
    """A category's most common levels by their rank, and the others as gaps."""
    if column.kind == "number":
        return column.values[rows]
    ranks = level_ranks(column.values[rows], FAN_BANDS)
    return np.where(ranks < FAN_BANDS, ranks, np.nan)


def _centred(values: Floats) -> Floats:
    return values - np.nanmean(values)


def _bands(values: Floats, residuals: Floats, count: int) -> tuple[Rows, Floats]:
    """Of the rows that have a value."""
    present = ~np.isnan(values)
    return bands_of(values[present], count), residuals[present]


def _widest(values: Floats, residuals: Floats, _rows: Selection) -> tuple[float, float]:
    bands, residuals = _bands(values, residuals, FAN_BANDS)
    sizes, _, p_value = between_bands(bands, np.abs(residuals))
    return float(sizes.max() / np.abs(residuals).mean()), p_value


def _fan(values: Floats, residuals: Floats, _rows: Selection) -> tuple[float, float]:
    bands, residuals = _bands(values, residuals, FAN_BANDS)
    means, _, _ = between_bands(bands, residuals)
    sizes, _, p_value = between_bands(bands, np.abs(residuals - means[bands]))
    return float(sizes.max() / sizes.min()), p_value
