"""How well the chosen model does on rows it did not see, with honest uncertainty."""

import numpy as np
from scipy import special

from reportgen.analysis.beyond_limits import held_by
from reportgen.analysis.held_out import HeldOut
from reportgen.analysis.misses import largest_misses
from reportgen.analysis.sampling import largest
from reportgen.analysis.scores import metrics_for, scores_of
from reportgen.config.schema import Intervals
from reportgen.core.record import MetricName
from reportgen.core.result import Accuracy, Slice
from reportgen.core.table import Columns, Dataset, Floats, Rows
from reportgen.core.terms import MISSING_LEVEL
from reportgen.features.sample import Partition
from reportgen.metrics import METRICS, average, loss_of, rightly_ordered
from reportgen.models.fit import Fit
from reportgen.models.interval import Interval
from reportgen.models.plan import Plan

MIN_UNITS_FOR_INTERVAL = 8
MAX_UNITS = 500
RESAMPLES = 2000
BANDS = 5
MIN_SEGMENT_ROWS = 5
MAX_SEGMENTS_PER_COLUMN = 12

Measures = dict[str, tuple[Floats, Floats | None]]  # each row's value, and its weight


def measure_accuracy(
    fit: Fit,
    interval: Interval,
    model: HeldOut,
    baseline: HeldOut,
    dataset: Dataset,
    plan: Plan,
    levels: Intervals,
    ranked: list[str],
) -> Accuracy:
    split, names = plan.partition, metrics_for(plan.structure, dataset.y)
    unseen, guessed = model.reported, baseline.reported.values
    actual, predicted = dataset.y[unseen.rows], unseen.values
    lower, upper = interval.bounds(predicted, dataset.columns, unseen.rows)
    target = dataset.columns[dataset.target].take(unseen.rows)
    surely, covered = held_by(target, lower, upper, plan.structure)
    unknown = np.mean(covered - surely)
    errors, units = predicted - actual, _units(unseen.rows, split)
    weights = plan.response.row_weights(dataset.columns, unseen.rows)
    scores = scores_of(actual, predicted, fit.term_count(), names, weights, plan.quantile)
    intervals = _bootstrap(
        actual, predicted, units, levels.confidence, names, weights, plan.quantile
    )
    if plan.structure.target_kind == "binary":
        covered[:] = np.nan  # its range is for a rate, and holds no single outcome
        if intervals:
            intervals["brier"] = intervals["mse"]
            intervals["auc"] = _auc_interval(actual, predicted, units, levels.confidence, weights)
    # A range is promised for a row, whatever its weight.
    measures: Measures = {
        "mae": (np.abs(errors), weights),
        "bias": (errors, weights),
        "coverage": (covered, None),
    }
    radius, typical_range = _typical(interval, predicted, dataset.columns, unseen.rows)
    return Accuracy(
        basis="test" if split.test else "cv",
        rows=len(actual),
        scores=scores,
        intervals={k: v for k, v in intervals.items() if np.isfinite(getattr(scores, k))},
        confidence=levels.confidence,
        bias=average(errors, weights),
        baseline_mae=average(np.abs(guessed - actual), weights),
        baseline_rmse=np.sqrt(average(np.square(guessed - actual), weights)),
        prediction_level=levels.prediction,
        radius=radius,
        typical_range=typical_range,
        coverage=covered.mean() if split.test else np.nan,
        coverage_error=_coverage_error(covered, units, len(model.folded.rows), levels.prediction),
        coverage_unknown=unknown,
        range_follows_prediction=len(interval.knots) > 1,
        range_follows=[each.column for each in interval.by_column],
        limited_rows=unseen.limited,
        segments=_bands(predicted, measures) + _levels(dataset, unseen.rows, measures),
        worst=largest_misses(dataset, unseen.rows, predicted, ranked),
    )


def _typical(
    interval: Interval, predicted: Floats, columns: Columns, rows: Rows
) -> tuple[float, tuple[float, float, float]]:
    """The radius and the range at the median prediction, as the rows near it get them."""
    middle = float(np.nanmedian(predicted))
    near = rows[np.argsort(np.abs(predicted - middle))[: 1 + len(rows) // 5]]
    alike = np.full(len(near), middle)
    radius = np.median(np.mean(interval.offsets(alike, columns, near), axis=0))
    lower, upper = np.median(interval.bounds(alike, columns, near), axis=1)
    return float(radius), (lower, middle, upper)


def _coverage_error(covered: Floats, units: Rows, calibrating_rows: int, level: float) -> float:
    """From the luck of the test rows and of those that set the range. Rows that miss together, in
    a group or a stretch of time, count as fewer."""
    by_unit = np.bincount(units, covered - covered.mean())
    together = float(by_unit @ by_unit / (len(covered) * covered.var() or np.inf))
    variance = level * (1 - level) * (1 / len(covered) + 1 / calibrating_rows)
    return float(np.sqrt(variance * max(together, 1)))


def _auc_interval(
    actual: Floats, predicted: Floats, units: Rows, confidence: float, weights: Floats | None
) -> tuple[float, float]:
    """DeLong's, with each unit's rows together, as log-odds so that it stays within 0 to 1."""
    shares = rightly_ordered(actual, predicted, weights)
    weights = np.ones(len(actual)) if weights is None else weights
    parts = weights / np.where(actual == 1, weights @ actual, weights @ (1 - actual))
    auc = shares @ parts / 2
    pulls = np.bincount(units, (shares - auc) * parts)
    error = np.sqrt(pulls @ pulls) / (auc * (1 - auc))
    margin = special.stdtrit(len(pulls) - 1, (1 + confidence) / 2) * error
    low, high = special.expit(special.logit(auc) + np.array([-margin, margin]))
    return float(low), float(high)


def _units(rows: Rows, split: Partition) -> Rows:
    """What is resampled: whole groups, stretches of time, or rows. Many are pooled into a few."""
    if split.times is not None:
        stamps = np.unique(split.times[rows], return_inverse=True)[1]
        distinct = stamps.max() + 1
        wanted = max(MIN_UNITS_FOR_INTERVAL, int(2 * np.sqrt(distinct)))
        stretches = min(wanted, distinct, MAX_UNITS)
        return stamps * stretches // distinct
    units = np.arange(len(rows))
    if split.groups is not None:
        units = np.unique(split.groups[rows], return_inverse=True)[1]
    return np.random.default_rng(0).permutation(units.max() + 1)[units] % MAX_UNITS


def _bootstrap(
    actual: Floats,
    predicted: Floats,
    units: Rows,
    confidence: float,
    names: list[MetricName],
    weights: Floats | None,
    quantile: float | None,
) -> dict[str, tuple[float, float]]:
    count = units.max() + 1
    if count < MIN_UNITS_FOR_INTERVAL:
        return {}
    draws = np.random.default_rng(0).integers(count, size=(RESAMPLES, count))
    draws += count * np.arange(RESAMPLES)[:, None]
    drawn = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(float)

    def total(values: Floats) -> Floats:
        return drawn @ np.bincount(units, values if weights is None else values * weights, count)

    centred, rows = actual - actual.mean(), total(np.ones(len(actual)))
    variance = total(np.square(centred)) / rows - np.square(total(centred) / rows)
    wanted: list[MetricName] = [*names, "pinball"] if quantile else names
    losses = {name: loss_of(name, quantile) for name in wanted}
    mean_losses = {
        loss: total(loss.per_row(actual, predicted)) / total(loss.counts(actual))
        for loss in set(losses.values())
    }
    # Plain percentiles are too narrow for few units; these are widened as Student's t is.
    tail = special.ndtr(
        np.sqrt(count / (count - 1)) * special.stdtrit(count - 1, (1 - confidence) / 2)
    )
    return {
        name: tuple(
            np.nanquantile(metric.finish(mean_losses[losses[name]], variance), [tail, 1 - tail])
        )
        for name, metric in METRICS.items()
        if name in losses
    }


def _tally(codes: Rows, measures: Measures) -> list[tuple[int, dict[str, float]]]:
    counts = np.bincount(codes)
    means = {
        name: np.bincount(codes, values if weights is None else values * weights)
        / np.bincount(codes, weights)
        for name, (values, weights) in measures.items()
    }
    return [
        (int(at), {"rows": counts[at], **{name: values[at] for name, values in means.items()}})
        for at in np.sort(largest(counts.astype(float), MAX_SEGMENTS_PER_COLUMN))
        if counts[at] >= MIN_SEGMENT_ROWS
    ]


def _bands(predicted: Floats, measures: Measures) -> list[Slice]:
    edges = np.unique(np.quantile(predicted, np.linspace(0, 1, BANDS + 1)))
    if len(edges) < 3:
        return []
    tallies = _tally(np.searchsorted(edges[1:-1], predicted, "right"), measures)
    return [Slice(column=None, low=edges[at], high=edges[at + 1], **facts) for at, facts in tallies]


def _levels(dataset: Dataset, rows: Rows, measures: Measures) -> list[Slice]:
    return [
        Slice(column=column.name, level=(MISSING_LEVEL, *column.levels)[at], **facts)
        for column in dataset.modelled
        if column.kind == "category"
        for at, facts in _tally(column.values[rows] + 1, measures)
    ]
