"""Whether the rows that arrived since the last run look like the earlier ones."""

import numpy as np
from scipy import special

from reportgen.core.findings import LiveTest, Shift
from reportgen.core.result import Accuracy, ColumnSummary, Result
from reportgen.core.table import Column, Dataset, Floats, Rows
from reportgen.core.terms import MISSING_LEVEL
from reportgen.models.predictor import Predictor

MIN_NEW_ROWS = 10
FALSE_ALARM_RATE = 0.003  # per test and night, so that all of them stay well under 1 in 20
DRIFT_ALARM_RATE = 0.01  # it gets the largest share, since a night may bring few rows
MIN_SHIFT = 0.3  # standard deviations
MIN_LEVEL_SHARE = 0.05
MIN_GAP_SPREAD = 0.3  # a column that never had gaps still has a scale to shift on
MIN_WINDOWS = 8
WORSE_RATIO = 1.2


def rmse_error(accuracy: Accuracy) -> float:
    """The standard error of the RMSE, read off its interval."""
    low, high = accuracy.intervals.get("rmse", (np.nan, np.nan))
    return float((high - low) / 2 / special.ndtri((1 + accuracy.confidence) / 2))


def critical_value(tests: int, rate: float = FALSE_ALARM_RATE) -> float:
    return float(-special.ndtri(rate / 2 / max(tests, 1)))


def find_shifts(dataset: Dataset, before: Result, new: Rows, history: Rows | None) -> list[Shift]:
    """`history` is the earlier rows in time order, where rows are dated."""
    earlier = {column.name: column for column in before.data.columns if column.used}
    candidates = [
        shift
        for column in dataset.modelled
        if column.name in earlier and earlier[column.name].kind == column.kind
        for shift in _shifts(column, earlier[column.name], before.data.rows_used, new, history)
    ]
    limit = critical_value(len(candidates), DRIFT_ALARM_RATE)
    found = [shift for shift, z in candidates if abs(z) > limit and abs(shift.size) >= MIN_SHIFT]
    found.sort(key=lambda shift: abs(shift.size))
    return list({shift.column: shift for shift in found}.values())[::-1]


def _shifts(
    column: Column, earlier: ColumnSummary, rows_before: int, new: Rows, history: Rows | None
) -> list[tuple[Shift, float]]:
    def compare(values: Floats, mean: float, std: float, level: str | None) -> tuple[Shift, float]:
        fresh = values[new][~np.isnan(values[new])]
        if len(fresh) < MIN_NEW_ROWS or not std > 0:
            return Shift(column=column.name, before=mean, after=np.nan, size=0), 0.0
        noise = np.sqrt(max(std, fresh.std(ddof=1)) ** 2 / len(fresh) + std**2 / rows_before)
        if history is not None and (windows := len(history) // len(new)) >= MIN_WINDOWS:
            # Seasons and slow waves make any stretch of dated rows differ from the whole.
            stretches = values[history[-windows * len(new) :]].reshape(windows, -1)
            noise = np.fmax(noise, np.nanstd(np.nanmean(stretches, axis=1)))
        gap = fresh.mean() - mean
        shift = Shift(
            column=column.name, level=level, before=mean, after=fresh.mean(), size=gap / std
        )
        return shift, gap / noise

    gaps = []
    if earlier.role == "feature" and (column.has_gaps or earlier.missing):
        share = earlier.missing / rows_before
        spread = max(np.sqrt(share * (1 - share)), MIN_GAP_SPREAD)
        gaps = [compare(column.missing().astype(float), share, spread, MISSING_LEVEL)]
    if earlier.mean is not None:
        return [*gaps, compare(column.values, earlier.mean, earlier.std, None)]
    codes = {level: code for code, level in enumerate(column.levels)}
    shares = {level: rows / rows_before for level, rows in earlier.levels.items()}
    return gaps + [
        compare(
            (column.values == codes.get(level, -2)) * 1.0,
            share,
            (share * (1 - share)) ** 0.5,
            level,
        )
        for level, share in shares.items()
        if share >= MIN_LEVEL_SHARE
    ]


def live_test(model: Predictor, before: Accuracy, dataset: Dataset, new: Rows) -> LiveTest | None:
    if not len(new) or not model.can_read(dataset.columns):
        return None
    predicted = model.interval.within_limits(model.fit.predict(dataset.columns, new))
    mse = np.average(np.square(predicted - dataset.y[new]), weights=dataset.weights(new))
    expected = before.scores.rmse
    # Heavy tails make a mean of squares noisier: as if there were fewer rows.
    tails = np.fmax(1, 2 * before.rows * np.square(np.divide(rmse_error(before), expected)))
    ratio = mse / (expected**2 + 1e-18 * np.var(dataset.y))
    p_value = special.fdtrc(len(new) / tails, before.rows / tails, ratio)
    worse = not (p_value >= FALSE_ALARM_RATE or ratio <= WORSE_RATIO**2)
    return LiveTest(rows=len(new), rmse=np.sqrt(mse), expected_rmse=expected, worse=worse)
