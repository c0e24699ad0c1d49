"""How well the chosen model does on rows it did not see, with honest uncertainty."""

import numpy as np
from scipy import special

from reportgen.analysis.held_out import HeldOut
from reportgen.analysis.sampling import largest, source_row
from reportgen.analysis.scores import scores_of
from reportgen.config.schema import Intervals
from reportgen.core.result import Accuracy, Miss, Slice
from reportgen.core.table import Dataset, Floats, Rows
from reportgen.core.terms import MISSING_LEVEL
from reportgen.features.sample import Partition
from reportgen.metrics import METRICS
from reportgen.models.fit import Fit
from reportgen.models.interval import Interval

MIN_UNITS_FOR_INTERVAL = 8
MAX_UNITS = 500
RESAMPLES = 2000
BANDS = 5
MIN_SEGMENT_ROWS = 5
MAX_SEGMENTS_PER_COLUMN = 12
WORST_ROWS = 5


def measure_accuracy(
    fit: Fit,
    interval: Interval,
    model: HeldOut,
    baseline: HeldOut,
    dataset: Dataset,
    split: Partition,
    levels: Intervals,
) -> Accuracy:
    unseen, guessed = model.reported, baseline.reported.values
    actual, predicted = dataset.y[unseen.rows], unseen.values
    lower, upper = interval.around(predicted)
    covered = (lower <= actual) & (actual <= upper)
    middle = np.nanmedian(predicted)
    typical_lower, typical_upper = interval.around(middle)
    errors = predicted - actual
    measures = {"mae": np.abs(errors), "bias": errors, "coverage": covered.astype(float)}
    scores = scores_of(actual, predicted, fit.term_count(), bool(dataset.y.min() >= 0))
    intervals = _bootstrap(actual, predicted, _units(unseen.rows, split), levels.confidence)
    return Accuracy(
        basis="test" if split.test else "cv",
        rows=len(actual),
        scores=scores,
        intervals={k: v for k, v in intervals.items() if np.isfinite(getattr(scores, k))},
        confidence=levels.confidence,
        bias=errors.mean(),
        baseline_mae=np.abs(guessed - actual).mean(),
        baseline_rmse=np.sqrt(np.square(guessed - actual).mean()),
        prediction_level=levels.prediction,
        radius=interval.radius,
        typical_range=(typical_lower, middle, typical_upper),
        coverage=covered.mean() if split.test else np.nan,
        segments=_bands(predicted, measures) + _levels(dataset, unseen.rows, measures),
        worst=[
            Miss(
                **source_row(dataset.table, unseen.rows[at]),
                actual=actual[at],
                predicted=predicted[at],
            )
            for at in largest(np.nan_to_num(np.abs(errors), nan=np.inf), WORST_ROWS)
        ],
    )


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
    actual: Floats, predicted: Floats, units: Rows, confidence: float
) -> dict[str, tuple[float, float]]:
    count = units.max() + 1
    if count < MIN_UNITS_FOR_INTERVAL:
        return {}
    draws = np.random.default_rng(0).integers(count, size=(RESAMPLES, count))
    draws += count * np.arange(RESAMPLES)[:, None]
    weights = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(float)

    def total(values: Floats) -> Floats:
        return weights @ np.bincount(units, values, count)

    centred, rows = actual - actual.mean(), total(np.ones(len(actual)))
    variance = total(np.square(centred)) / rows - np.square(total(centred) / rows)
    mean_losses = {
        loss: total(loss.per_row(actual, predicted)) / total(loss.counts(actual))
        for loss in {metric.loss for metric in METRICS.values()}
    }
    # Plain percentiles are too narrow for few units; these are widened as Student's t is.
    tail = special.ndtr(
        np.sqrt(count / (count - 1)) * special.stdtrit(count - 1, (1 - confidence) / 2)
    )
    return {
        name: tuple(
            np.nanquantile(metric.finish(mean_losses[metric.loss], variance), [tail, 1 - tail])
        )
        for name, metric in METRICS.items()
    }


def _tally(codes: Rows, measures: dict[str, Floats]) -> list[tuple[int, dict[str, float]]]:
    counts = np.bincount(codes)
    means = {name: np.bincount(codes, values) / counts for name, values in measures.items()}
    return [
        (int(at), {"rows": counts[at], **{name: values[at] for name, values in means.items()}})
        for at in np.sort(largest(counts.astype(float), MAX_SEGMENTS_PER_COLUMN))
        if counts[at] >= MIN_SEGMENT_ROWS
    ]


def _bands(predicted: Floats, measures: dict[str, Floats]) -> list[Slice]:
    edges = np.unique(np.quantile(predicted, np.linspace(0, 1, BANDS + 1)))
    if len(edges) < 3:
        return []
    tallies = _tally(np.searchsorted(edges[1:-1], predicted, "right"), measures)
    return [Slice(column=None, low=edges[at], high=edges[at + 1], **facts) for at, facts in tallies]


def _levels(dataset: Dataset, rows: Rows, measures: dict[str, Floats]) -> list[Slice]:
    return [
        Slice(column=column.name, level=(MISSING_LEVEL, *column.levels)[at], **facts)
        for column in dataset.modelled
        if column.kind == "category"
        for at, facts in _tally(column.values[rows] + 1, measures)
    ]
