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
MOST_WINDOWS = 200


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
    target = before.data.column(dataset.target)
    earlier = averager.average(old) if len(old) else before.data.target_mean
    spread = averager.error(old) * np.sqrt(len(old)) if len(old) else target.std
    start = end = np.nan
    if times is not None and len(old) >= len(new) and _come_last(times, new, old):
        start, end = np.nanmin(times[new]), np.nanmax(times[new])
        stretches = _stretches(averager, old[np.argsort(times[old], kind="stable")], len(new))
        earlier, steps = stretches[-1], np.diff(stretches)
        compared = len(new)
    else:
        steps, compared = np.empty(0), len(old) or before.data.rows_used
    if len(steps) >= MIN_WINDOWS:
        # Seasons and weekdays move one stretch against the next without any news.
        noise, freedom = np.sqrt(np.mean(np.square(steps))), len(steps)
    elif len(new) >= MIN_NEW_ROWS:
        own = max(averager.error(new), spread / np.sqrt(len(new)))
        noise, freedom = np.hypot(own, spread / np.sqrt(compared)), len(new) - 1
    else:
        return None
    now = averager.average(new)
    least = MIN_SHIFT * spread
    if target.min >= 0:
        least = min(least, NOTABLE_SHARE * earlier)
    limit = -special.stdtrit(freedom, FALSE_ALARM_RATE / 2) * noise
    return SubjectChange(
        rows=len(new),
        now=now,
        before=earlier,
        expected=_expected(averager, model, before, new),
        start=start,
        end=end,
        is_clear=bool(abs(now - earlier) > max(limit, least)),
    )


def _come_last(times: Floats, new: Rows, old: Rows) -> bool:
    known, fresh = times[old][np.isfinite(times[old])], times[new]
    return bool(len(known) and np.isfinite(fresh).all() and fresh.min() >= known.max())


def _stretches(averager: _Averager, in_order: Rows, length: int) -> list[float]:
    """The averages of successive runs of `length` rows, ending with the latest."""
    count = min(len(in_order) // length, MOST_WINDOWS)
    return [averager.average(rows) for rows in in_order[-count * length :].reshape(count, -1)]


def _expected(averager: _Averager, model: Predictor | None, before: Result, new: Rows) -> float:
    columns = averager.dataset.columns
    if model is None or before.winner.quantile or not model.can_read(columns):
        return np.nan
    return averager.average(new, model.interval.within_limits(model.fit.predict(columns, new)))
