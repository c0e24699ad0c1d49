"""How the target's average in the new rows compares with what came before."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.analysis.drift import FALSE_ALARM_RATE, MIN_NEW_ROWS, MIN_SHIFT, MIN_WINDOWS
from reportgen.core.findings import SubjectChange
from reportgen.core.result import Result
from reportgen.core.table import Dataset, Floats, Rows
from reportgen.models.predictor import Predictor

NOTABLE_SHARE = 0.05  # of the earlier average
MOST_WINDOWS, MOST_ROWS = 200, 50_000


@dataclass(frozen=True)
class _Averager:
    """Counts rows as the report does: by their weights, and per unit of any exposure."""

    dataset: Dataset

    def average(self, rows: Rows, values: Floats | None = None) -> float:
        values = self.dataset.y[rows] if values is None else values
        weights, exposure = self._counts(rows)
        return float(weights @ values / (weights @ exposure))

    def error(self, rows: Rows) -> float:
        """Of the average, were the rows independent."""
        weights, exposure = self._counts(rows)
        pulls = weights * (self.dataset.y[rows] - self.average(rows) * exposure)
        return float(np.linalg.norm(pulls) / (weights @ exposure))

    def _counts(self, rows: Rows) -> tuple[Floats, Floats]:
        named = {each.key: self.dataset.columns[each.column] for each in self.dataset.weighting}
        weights, exposure = (
            named[key].values[rows] if key in named else np.ones(len(rows))
            for key in ("weights", "exposure")
        )
        return weights, exposure


def subject_change(
    dataset: Dataset, before: Result, new: Rows, times: Floats | None, model: Predictor | None
) -> SubjectChange | None:
    """`times` are each row's, where the rows are dated."""
    averager, old = _Averager(dataset), np.delete(np.arange(len(dataset.y)), new)
    if not len(new) or (dataset.weighting and not len(old)):
        return None
    if model and (before.winner.quantile or not model.can_read(dataset.columns)):
        model = None
    groups = dataset.arrangement.group_codes
    # New rows of some stores only are no change against the rows of the other stores.
    alike = old if groups is None else old[np.isin(groups[old], groups[new])]
    is_of_some = len(new) <= len(alike) < len(old)
    old = alike if is_of_some else old
    target = before.data.column(dataset.target)
    earlier = averager.average(old) if len(old) else before.data.target_mean
    spread = averager.error(old) * np.sqrt(len(old)) if len(old) else target.std
    compared, now = len(old) or before.data.rows_used, averager.average(new)
    start, end, stretches = np.nan, np.nan, np.empty((0, 0), np.intp)
    if times is not None and len(old) >= len(new) and _come_last(times, new, old):
        start, end = np.min(times[new]), np.max(times[new])
        stretches = _stretches(old[np.argsort(times[old], kind="stable")], new)
        earlier, compared = averager.average(stretches[-2]), len(new)
    least = MIN_SHIFT * spread
    if target.min >= 0:
        least = min(least, NOTABLE_SHARE * earlier)
    expected = averager.average(new, _predicted(model, dataset, new)) if model else np.nan

    is_unexpected = False
    if len(stretches) > MIN_WINDOWS + 1:
        # Seasons and weekdays move one stretch against the next without any news.
        averages = np.array([averager.average(rows) for rows in stretches])
        has_moved = _ends_with_a_jump(averages)
        if model and abs(now - expected) > least:
            is_unexpected = _is_unexpected(averager, model, before, stretches, now - expected)
    elif len(new) >= MIN_NEW_ROWS:
        own = max(averager.error(new), spread / np.sqrt(len(new)))
        noise = np.hypot(own, spread / np.sqrt(compared))
        has_moved = abs(now - earlier) > _limit(len(new) - 1) * noise
    else:
        return None
    # What the inputs cannot account for is news even where seasons make such steps common.
    is_same_way = is_unexpected and (now - earlier) * (now - expected) > 0
    return SubjectChange(
        rows=len(new),
        now=now,
        before=earlier,
        expected=expected,
        start=start,
        end=end,
        is_clear=bool((has_moved or is_same_way) and abs(now - earlier) > least),
        is_unexpected=is_unexpected,
        same_groups=is_of_some,
    )


def _come_last(times: Floats, new: Rows, old: Rows) -> bool:
    known, fresh = times[old][np.isfinite(times[old])], times[new]
    return bool(len(known) and np.isfinite(fresh).all() and fresh.min() >= known.max())


def _stretches(old_in_order: Rows, new: Rows) -> Rows:
    """Successive runs of as many rows as are new, one to a row, ending with the new ones."""
    most = np.clip(MOST_ROWS // len(new), 2 * MIN_WINDOWS, MOST_WINDOWS)
    count = min(len(old_in_order) // len(new), int(most))
    return np.append(old_in_order[-count * len(new) :], new).reshape(count + 1, -1)


def _limit(freedom: int) -> float:
    return float(-special.stdtrit(freedom, FALSE_ALARM_RATE / 2))


def _ends_with_a_jump(values: Floats, allowance: float = 1.0) -> bool:
    *steps, last = np.diff(values)
    return bool(abs(last) > allowance * _limit(len(steps)) * np.sqrt(np.mean(np.square(steps))))


def _predicted(model: Predictor, dataset: Dataset, rows: Rows) -> Floats:
    return model.interval.within_limits(model.fit.predict(dataset.columns, rows))


def _is_unexpected(
    averager: _Averager, model: Predictor, before: Result, stretches: Rows, gap: float
) -> bool:
    """Whether the previous model's average miss jumps with the new rows, towards `gap`."""
    dataset, in_order = averager.dataset, np.sort(stretches, axis=None)
    misses = np.zeros(len(dataset.y))
    misses[in_order] = dataset.y[in_order] - _predicted(model, dataset, in_order)
    averages = np.array([averager.average(rows, misses[rows]) for rows in stretches])
    # It has learnt the earlier rows, and so misses them by less than it would new ones.
    learnt = np.sqrt(np.mean(np.square(misses[stretches[:-1]])))
    allowance = np.fmax(1, np.divide(before.accuracy.scores.rmse, learnt))
    is_that_way = (averages[-1] - averages[-2]) * gap > 0
    return bool(is_that_way and _ends_with_a_jump(averages, float(allowance)))
