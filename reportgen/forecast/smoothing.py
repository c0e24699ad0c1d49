"""Exponential smoothing and Theta, for every series and every setting at once.

Libraries fit one series at a time, which backtests of thousands of series cannot afford.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from reportgen.core.table import Floats
from reportgen.forecast.gaps import carried_forward, known_mean, or_zero, slopes

LEVEL_RATES = (0.02, 0.06, 0.12, 0.2, 0.35, 0.5, 0.7, 0.85, 1.0)
SLOW_RATES = LEVEL_RATES[:5]
TRENDS = ((0.0, 0.0), (0.1, 0.98), (0.02, 1.0))  # the share of the level's rate, and the damping
SEASON_RATES = (0.15, 0.35)  # of what the level leaves
STARTING_VALUES = 6
MOST_EVIDENCE = 200  # periods
TEMPER = 0.8  # of the likelihood by which settings are averaged; a best guess alone is jumpy
SERIES_AT_A_TIME = 400
OUTLIER = 2  # typical steps; a larger error moves the level no further


@dataclass(frozen=True)
class Smoothed:
    """Series × settings, and × steps for the forecasts."""

    forecasts: Floats
    losses: Floats  # the mean absolute error one step ahead


def smooth(
    values: Floats, settings: Floats, season: int, horizon: int, start: Floats, limit: Floats
) -> Smoothed:
    """Holt and Winters' additive recursion. A row of `settings` is alpha, beta, phi and gamma."""
    alpha, beta, phi, gamma = settings.T
    periods = values.shape[1]
    level = np.repeat(start[:, None], len(settings), axis=1)
    trend, losses = np.zeros_like(level), np.zeros_like(level)
    seasonal = np.zeros((season, *level.shape))
    known, filled = np.isfinite(values).T[:, :, None], or_zero(values).T[:, :, None]
    for period in range(periods):
        trend *= phi
        level += trend
        pattern = seasonal[period % season]
        error = (filled[period] - level - pattern) * known[period]
        losses += np.abs(error)
        error = np.minimum(np.maximum(error, -limit), limit)
        level += alpha * error
        trend += beta * error
        pattern += gamma * error
    steps = np.arange(horizon)
    growth = np.cumsum(phi[:, None] ** (steps + 1), axis=1)
    ahead = seasonal[(periods + steps) % season].transpose(1, 2, 0)
    forecasts = level[:, :, None] + trend[:, :, None] * growth + ahead
    return Smoothed(forecasts, losses / np.maximum(known.sum(axis=0), 1))


def smoothing(
    values: Floats, season: int, horizon: int, lumpy: NDArray[np.bool_], rates: tuple[float, ...]
) -> Floats:
    """A level, a damped trend, and any change in the seasonal pattern."""
    season_rates = SEASON_RATES if season > 1 else (0.0,)
    settings = [
        (alpha, alpha * share, phi, (1 - alpha) * rate)
        for alpha, (share, phi), rate in product(rates, TRENDS, season_rates)
    ]
    return _averaged(values, np.array(settings), season, horizon, lumpy)


def theta(
    values: Floats, horizon: int, lumpy: NDArray[np.bool_], rates: tuple[float, ...]
) -> Floats:
    """A smoothed level that drifts at half the slope of the whole past."""
    drift = slopes(values)[:, None] / 2 * np.arange(-values.shape[1], horizon)
    settings = np.array([(alpha, 0, 0, 0) for alpha in rates])
    level = _averaged(values - drift[:, :-horizon], settings, 1, horizon, lumpy)
    return level + drift[:, -horizon:]


def _averaged(
    values: Floats, settings: Floats, season: int, horizon: int, lumpy: NDArray[np.bool_]
) -> Floats:
    """Over the settings, by how well each has done."""
    seen = np.isfinite(values).cumsum(axis=1)
    is_early = seen <= np.where(lumpy, 4 * STARTING_VALUES, STARTING_VALUES)
    start = or_zero(known_mean(np.where(is_early, values, np.nan)))
    step = or_zero(known_mean(np.abs(np.diff(carried_forward(values)))))[:, None]
    limit = np.where(lumpy, np.inf, OUTLIER * step)
    evidence = TEMPER * np.minimum(seen[:, -1:], MOST_EVIDENCE)
    forecasts = np.empty((len(values), horizon))
    for first in range(0, len(values), SERIES_AT_A_TIME):
        rows = slice(first, first + SERIES_AT_A_TIME)
        found = smooth(values[rows], settings, season, horizon, start[rows], limit[rows])
        losses = np.maximum(found.losses, 1e-12)
        weights = (losses.min(axis=1, keepdims=True) / losses) ** evidence[rows]
        weights /= weights.sum(axis=1, keepdims=True)
        forecasts[rows] = (weights[:, :, None] * found.forecasts).sum(axis=1)
    return forecasts
