"""One ridge regression over all the series, from their recent past to each step ahead."""

import numpy as np
from numpy.typing import NDArray

from reportgen.core.table import Floats, Rows
from reportgen.forecast.gaps import carried_forward, known_mean, or_zero, trailing_mean

MOST_EXAMPLES, FEWEST_EXAMPLES = 8000, 8
LEAST_PAST = 3  # values before an example
LAGS, INPUT_LAGS = 6, 4
LONG_SEASON = 12  # beyond it, a season's lags are too many
INPUT_WINDOW = 24
PENALTY, PENALTY_PER_EXAMPLE = 20.0, 0.01
SERIES_FOR_KINDS = 8
LARGE_ERROR = 0.6  # of the median; an example with a larger one counts for less


def regression(
    values: Floats, inputs: list[Floats], season: int, horizon: int, lumpy: NDArray[np.bool_]
) -> Floats:
    """`lumpy` marks the series whose spikes are their demand, and no outliers."""
    count, periods = values.shape
    past = _Past(values, inputs, season)
    rows, latest = _examples(np.isfinite(values) & past.varies)
    if len(rows) < FEWEST_EXAMPLES:
        return np.repeat(past.last, horizon, axis=1)
    x, level = past.features(rows, latest)
    ahead = latest[:, None] + 1 + np.arange(horizon)
    y = past.values[rows[:, None], np.minimum(ahead, periods - 1)] - level
    coefficients = _robust_ridge(x, np.where(ahead < periods, y, np.nan), lumpy[rows, 0])
    now, level = past.features(np.arange(count), np.full(count, periods - 1))
    return np.where(past.varies, (level + now @ coefficients) * past.step, past.last)


class _Past:
    """Each series in units of its typical step, which makes them comparable."""

    def __init__(self, values: Floats, inputs: list[Floats], season: int) -> None:
        filled = carried_forward(values)

        def move(lag: int) -> Floats:
            return known_mean(np.abs(filled[:, lag:] - filled[:, :-lag]))[:, None]

        self.season, self.last = season, filled[:, -1:]
        self.step = or_zero(np.fmin(move(1), move(season)))
        self.varies = self.step > 1e-9
        self.values = filled / np.where(self.varies, self.step, 1)
        self.first = np.isfinite(values).argmax(axis=1)[:, None]
        self.inputs = [np.broadcast_to(_departures(each), values.shape) for each in inputs]
        self.level = trailing_mean(self.values, min(max(season // 2, 1), 4))
        self.means = [trailing_mean(self.values, max(season, 4) * times) for times in (1, 2, 4, 8)]
        # Near 1 for noise about a level, and near 0 for a steady trend.
        slow = move(max(season, 4))
        self.noisiness = np.clip(or_zero(self.step / np.where(slow > 0, slow, np.nan)), 0, 1)

    def features(self, rows: Rows, latest: Rows) -> tuple[Floats, Floats]:
        """Lags and means up to the period `latest`, less the recent level; and that level."""

        def lagged(values: Floats, count: int) -> Floats:
            at = np.maximum(latest[:, None] - np.arange(count), self.first[rows])
            return values[rows[:, None], at]

        lags = max(LAGS, 2 * self.season + 1) if self.season <= LONG_SEASON else 2 * LAGS
        level = self.level[rows, latest][:, None]
        means = [each[rows, latest] for each in self.means]
        own = np.column_stack([lagged(self.values, lags), *means]) - level
        own = np.column_stack([own, np.ones(len(rows))])
        if len(self.values) >= SERIES_FOR_KINDS:
            # Noisy and smooth series follow different rules.
            own = np.column_stack([own * self.noisiness[rows], own * (1 - self.noisiness[rows])])
        others = [lagged(each, INPUT_LAGS) for each in self.inputs]
        return or_zero(np.column_stack([own, *others])), level


def _departures(values: Floats) -> Floats:
    """An input against its own recent level, so that its trend and its size are no signal."""
    filled = carried_forward(values)
    departures = filled - trailing_mean(filled, INPUT_WINDOW)
    spread = np.sqrt(known_mean(departures**2))[:, None]
    is_noise = ~(spread > 1e-9 * known_mean(np.abs(filled))[:, None])
    return or_zero(departures / np.where(is_noise, np.inf, spread))


def _examples(usable: NDArray[np.bool_]) -> tuple[Rows, Rows]:
    """Series and periods to learn from, the oldest period first."""
    usable = usable & (usable.cumsum(axis=1) > LEAST_PAST)
    latest, rows = np.nonzero(usable[:, :-1].T)
    if len(rows) > MOST_EXAMPLES:
        chosen = np.sort(np.random.default_rng(0).choice(len(rows), MOST_EXAMPLES, replace=False))
        return rows[chosen], latest[chosen]
    return rows, latest


def _robust_ridge(x: Floats, y: Floats, lumpy: NDArray[np.bool_]) -> Floats:
    weights = np.ones(len(x))
    for _ in range(2):
        misses = np.abs(y - x @ ridge(x, y, weights))
        errors = known_mean(misses / np.sqrt(np.arange(y.shape[1]) + 1))
        weights = 1 / np.maximum(errors / (LARGE_ERROR * np.median(errors) + 1e-12), 1)
        weights[lumpy] = weights.mean()
    fit = x @ ridge(x, y, weights)
    limit = np.where(lumpy[:, None], np.inf, known_mean(np.abs(y - fit), axis=0))
    return ridge(x, fit + np.clip(y - fit, -limit, limit), weights)


def ridge(x: Floats, y: Floats, weights: Floats) -> Floats:
    """Features × steps. A later step has fewer examples: the first ones of an earlier step's."""
    weighted = x * weights[:, None]
    moments = weighted.T @ or_zero(y)
    counts = np.isfinite(y).sum(axis=0)
    gram, used = (PENALTY + PENALTY_PER_EXAMPLE * len(x)) * np.eye(x.shape[1]), 0
    coefficients = np.zeros_like(moments)
    for step in reversed(range(y.shape[1])):
        gram += weighted[used : counts[step]].T @ x[used : counts[step]]
        used = counts[step]
        coefficients[:, step] = np.linalg.solve(gram, moments[:, step])
    return coefficients
