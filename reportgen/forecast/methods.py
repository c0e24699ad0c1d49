"""Every method's forecast from one origin."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reportgen.core.forecast import LAST_SEASON, LAST_VALUE
from reportgen.core.record import BASELINE
from reportgen.core.table import Floats
from reportgen.forecast.effects import known_effects
from reportgen.forecast.gaps import carried_forward, known_mean, trailing_mean
from reportgen.forecast.regression import regression
from reportgen.forecast.scaling import MOST_NOISE, Scale
from reportgen.forecast.seasons import seasonal_pattern
from reportgen.forecast.series import Series
from reportgen.forecast.smoothing import LEVEL_RATES, SLOW_RATES, smoothing, theta

RECENT = 60  # periods, or three seasons, whose moves size a series' range
WEEKS = 4
FEWEST_MOVES = 4
UNTRIED = 1.5  # a new series' moves, against those of the others
UNKNOWN_MOVE = 0.2  # of its level, where there are no others
LONGEST_CHANGING_SEASON = 24
STILL_PERIODS = (12, 24)  # a season, within these
SEASONS_CLOSED, MOST_CLOSED = 4, 0.7


@dataclass(frozen=True, eq=False)
class Attempt:
    forecasts: dict[str, Floats]  # by method: series × steps. NaN for a series not yet begun
    scale: Scale
    spread: Floats  # how far each series tends to move in so many steps, on the fitted scale
    is_still: NDArray[np.bool_]  # for each series: it has lately stood at one value


def attempt(series: Series) -> Attempt:
    """The methods share the season, holidays and known inputs, and differ on what is left."""
    values, horizon, season = series.values, series.horizon, series.rhythm.season
    scale = Scale.of(series)
    fitted = scale.to_fitted(values)
    pattern = known_effects(fitted, series)
    for cycle in series.rhythm.cycles:
        pattern += seasonal_pattern(fitted - pattern[:, :-horizon], cycle, horizon)
    adjusted = fitted - pattern[:, :-horizon]

    # Days and hours echo their neighbours, so a level that suits the next one chases noise.
    rates = SLOW_RATES if series.rhythm.week else LEVEL_RATES
    drifted = theta(np.where(scale.logged, np.exp(adjusted), adjusted), horizon, scale.lumpy, rates)
    changing = season if season <= LONGEST_CHANGING_SEASON else 1
    levels = {
        "regression": regression(adjusted, series.inputs, season, horizon, scale.lumpy),
        "smoothing": smoothing(adjusted, changing, horizon, scale.lumpy, rates),
        "theta": np.where(scale.logged, np.log(np.maximum(drifted, 1e-9)), drifted),
    }
    if series.rhythm.week:
        levels["recent_weeks"] = _recent_weeks(adjusted, series.rhythm.week, horizon, scale.lumpy)
    spread = _spread(adjusted, season, horizon)
    # Undoing a logarithm gives the median, and totals need the mean.
    half_variance = np.minimum(spread[:, :1], MOST_NOISE) ** 2 / 2
    ahead = pattern[:, -horizon:] + np.where(scale.logged, half_variance, 0)
    is_open = ~_closed(values, season, horizon)
    forecasts = {name: scale.to_plain(level + ahead) * is_open for name, level in levels.items()}
    forecasts |= _baselines(values, season, horizon)
    begun = np.isfinite(values).any(axis=1, keepdims=True)
    forecasts = {name: np.where(begun, each, np.nan) for name, each in forecasts.items()}
    return Attempt(forecasts, scale, spread, _is_still(values, season))


def _is_still(values: Floats, season: int) -> NDArray[np.bool_]:
    recent = values[:, -np.clip(season, *STILL_PERIODS) :]
    is_same = np.fmax.reduce(recent, axis=1) == np.fmin.reduce(recent, axis=1)
    return is_same & (np.isfinite(recent).sum(axis=1) >= FEWEST_MOVES)


def _by_place(values: Floats, season: int) -> Floats:
    """Series × places in the season, from the one that comes next × seasons."""
    padded = np.pad(values, [(0, 0), (-values.shape[1] % season, 0)], constant_values=np.nan)
    return padded.reshape(len(values), -1, season).transpose(0, 2, 1)


def _recent_weeks(values: Floats, week: int, horizon: int, lumpy: NDArray[np.bool_]) -> Floats:
    """The median of the same day or hour, which a holiday nearby does not disturb."""
    recent = _by_place(values[:, -WEEKS * week :], week)
    ordered, known = np.sort(recent), np.isfinite(recent).sum(axis=2, keepdims=True)
    middle = [
        np.take_along_axis(ordered, at, 2) for at in (np.maximum(known - 1, 0) // 2, known // 2)
    ]
    usual = np.where(lumpy, known_mean(recent), np.mean(middle, axis=0)[:, :, 0])
    usual = np.where(np.isfinite(usual), usual, carried_forward(values)[:, -1:])
    return usual[:, np.arange(horizon) % week]


def _closed(values: Floats, season: int, horizon: int) -> NDArray[np.bool_]:
    """The steps that are always zero, as Sundays are in a shop, while the others never are."""
    zeros = _by_place(values, season)[:, :, -SEASONS_CLOSED:] == 0
    always = zeros.sum(axis=2) == SEASONS_CLOSED
    is_regular = zeros.sum(axis=(1, 2)) <= SEASONS_CLOSED * always.sum(axis=1) + 2
    is_busy = always.mean(axis=1) < MOST_CLOSED
    return (always & (is_regular & is_busy)[:, None])[:, np.arange(horizon) % season]


def _baselines(values: Floats, season: int, horizon: int) -> dict[str, Floats]:
    last = np.repeat(carried_forward(values)[:, -1:], horizon, axis=1)
    found = {LAST_VALUE: last}
    if season > 1:
        repeated = carried_forward(_by_place(values, season))[:, np.arange(horizon) % season, -1]
        found[LAST_SEASON] = np.where(np.isfinite(repeated), repeated, last)
    return found | {BASELINE: np.repeat(known_mean(values)[:, None], horizon, axis=1)}


def _spread(adjusted: Floats, season: int, horizon: int) -> Floats:
    recent = adjusted[:, -(max(RECENT, 3 * season) + horizon) :]
    level, steps = trailing_mean(recent, 2), np.arange(1, horizon + 1)
    moves = np.full((len(recent), horizon), np.nan)
    for step in steps[: recent.shape[1] // 2]:
        moves[:, step - 1] = known_mean(np.abs(recent[:, step:] - level[:, :-step]))
    moves[np.isfinite(recent).sum(axis=1)[:, None] < 2 * steps + FEWEST_MOVES] = np.nan
    # Beyond what its past can show, a series is taken to wander as a random walk does.
    moves = carried_forward(moves / np.sqrt(steps)) * np.sqrt(steps)
    of_others = UNTRIED * known_mean(moves, axis=0)
    of_others = np.where(np.isfinite(of_others), of_others, UNKNOWN_MOVE * np.sqrt(steps))
    moves = np.where(np.isfinite(moves), moves, of_others)
    return np.maximum(np.maximum.accumulate(moves, axis=1), 1e-9)
