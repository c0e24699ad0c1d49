"""Forecasts from earlier origins, which weigh the methods and size the ranges.

Each origin is treated as the present would be: its weights and ranges come only from errors that
were known by then. So the scores are those of the whole procedure.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

from reportgen.core.forecast import BLENDED, LAST_VALUE
from reportgen.core.parallel import parallel_map
from reportgen.core.record import BASELINE
from reportgen.core.table import Floats, Rows
from reportgen.forecast.gaps import known_mean, or_zero
from reportgen.forecast.methods import Attempt, attempt
from reportgen.forecast.ranges import multipliers
from reportgen.forecast.series import Series

ORIGINS, ORIGINS_OF_A_FEW, ORIGINS_OF_MANY = 16, 24, 8
A_FEW, MANY_FORECASTS = 8, 200_000
FEWEST_TO_FIT = 3
PRIOR_WEIGHTS = {LAST_VALUE: 0.1, BASELINE: 0.05}  # against 1 for the others
SHARPNESS = 5  # a method with a seventh more error gets about half the weight
HALF_SURE = 12  # the evidence that gives half of that sharpness
CLEARLY_BETTER, SURE = 0.9, 200  # series × origins, since the steps of one forecast err together
WIDEST_RATIO = 100  # of a range's end to its forecast, which a logarithm would take far beyond
STEADY, FEWEST_SEPARATE = 0.975, 4  # the confidence in a lead, and the horizons behind it


@dataclass(frozen=True, eq=False)
class Trials:
    """Arrays are origins × series × steps. The last origin is the present."""

    origins: Rows
    actual: Floats
    forecasts: dict[str, Floats]
    weights: dict[str, Floats]  # at the present, by step
    best: str
    lower: Floats
    upper: Floats

    @property
    def chosen(self) -> Floats:
        return self.forecasts[self.best]

    @property
    def inside(self) -> NDArray[np.bool_]:
        return (self.actual >= self.lower) & (self.actual <= self.upper)


def origins_for(series: Series) -> Rows:
    count = ORIGINS_OF_A_FEW if len(series.values) < A_FEW else ORIGINS
    if len(series.values) * series.horizon > MANY_FORECASTS:
        count = ORIGINS_OF_MANY
    lengths = series.periods - np.isfinite(series.values).argmax(axis=1)
    usual = int(np.quantile(lengths, 0.75))
    span = max(4 * series.horizon, count, series.rhythm.memory // 8)
    span = max(1, min(span, usual // 2, usual - FEWEST_TO_FIT))
    # Denser of late, and so never in step with the season.
    back = 1 + (span - 1) * np.linspace(0, 1, count) ** 1.3
    return np.unique(series.periods - back.round().astype(np.intp))


def run_trials(series: Series, level: float) -> Trials:
    origins = np.append(origins_for(series), series.periods)
    attempts = parallel_map(lambda origin: attempt(series.before(origin)), origins)
    names = list(attempts[0].forecasts)
    forecasts = {name: np.stack([each.forecasts[name] for each in attempts]) for name in names}
    actual = np.stack([series.after(origin) for origin in origins])
    actual[np.isnan(forecasts[names[0]])] = np.nan  # a series that had not begun is not tested
    targets = origins[:, None, None] + np.arange(series.horizon)
    # A series that stands still, as an unsold item does, says nothing of those that move.
    telling = np.where(np.stack([each.is_still for each in attempts])[:, :, None], np.nan, actual)

    blended = np.empty_like(actual)
    for at, origin in enumerate(origins):
        known = np.where(targets < origin, telling, np.nan)[:at]
        misses = {name: np.abs(forecasts[name][:at] - known) for name in names}
        weights = _weights(misses, _evidence(known, origins[: at + 1]))
        weighted = np.sum([weights[name] * forecasts[name][at] for name in names], axis=0)
        blended[at] = attempts[at].scale.within_limits(weighted)  # rounding may pass one
    forecasts = {BLENDED: blended} | forecasts
    best = _best(forecasts, telling, origins)
    lower, upper = _ranges(attempts, forecasts[best], telling, targets, origins, level)
    return Trials(origins, actual, forecasts, weights, best, lower, upper)


def relative_errors(misses: dict[str, Floats]) -> dict[str, Floats]:
    """By step, with each series counting alike whatever its size."""
    usual = np.median([known_mean(each, axis=(0, 2)) for each in misses.values()], axis=0)
    largest = np.max([known_mean(each, axis=(0, 2)) for each in misses.values()], axis=0)
    usual = np.maximum(usual, 1e-3 * largest)
    usual = np.where(usual > 0, usual, np.nan)[:, None]
    return {name: known_mean(each / usual, axis=(0, 1)) for name, each in misses.items()}


def _evidence(known: Floats, origins: Rows) -> float:
    """Backtests overlap, so this counts the separate horizons of series that they amount to."""
    tested = np.isfinite(known).any(axis=2).sum()
    separate = (origins[-1] - origins[0]) / known.shape[2]
    return float(tested * min(1, separate / max(len(known), 1)))


def _weights(misses: dict[str, Floats], evidence: float) -> dict[str, Floats]:
    sharpness = SHARPNESS * evidence / (evidence + HALF_SURE)
    logs = {}
    for name, errors in relative_errors(misses).items():
        overall = known_mean(errors)
        by_step = np.log(np.where(np.isfinite(errors), errors, overall) + 1e-6)
        loss = or_zero((by_step + np.log(overall + 1e-6)) / 2)
        logs[name] = np.log(PRIOR_WEIGHTS.get(name, 1)) - sharpness * loss
    total = np.logaddexp.reduce(list(logs.values()), axis=0)
    return {name: np.exp(each - total) for name, each in logs.items()}


def _best(forecasts: dict[str, Floats], actual: Floats, origins: Rows) -> str:
    """The combination, unless one method clearly beat it. A narrow lead is mostly luck."""
    misses = {name: np.abs(each - actual) for name, each in forecasts.items()}
    errors = {name: float(known_mean(each)) for name, each in relative_errors(misses).items()}
    leader = min(errors, key=lambda name: errors[name])
    if not errors[leader] < CLEARLY_BETTER * errors[BLENDED]:
        return BLENDED
    is_sure = np.isfinite(actual).any(axis=2).sum() >= SURE
    return leader if is_sure or _is_steady(misses[leader], misses[BLENDED], origins) else BLENDED


def _is_steady(leading: Floats, blended: Floats, origins: Rows) -> bool:
    """Whether a lead recurs from origin to origin: a paired t test on the separate horizons."""
    ours, theirs = (known_mean(each) for each in (leading, blended))
    leads = known_mean((theirs - ours) / np.where(theirs + ours > 0, theirs + ours, np.nan))
    leads = leads[np.isfinite(leads)]
    separate = min(len(leads), np.ptp(origins) / leading.shape[2])
    if separate < FEWEST_SEPARATE:
        return False
    needed = special.stdtrit(separate - 1, STEADY) * leads.std(ddof=1) / np.sqrt(separate)
    return bool(leads.mean() > needed)


def _ranges(
    attempts: list[Attempt],
    chosen: Floats,
    actual: Floats,
    targets: Rows,
    origins: Rows,
    level: float,
) -> tuple[Floats, Floats]:
    sizes, lower, upper = (np.empty_like(actual) for _ in range(3))
    for at, each in enumerate(attempts):
        centre = each.scale.to_fitted(chosen[at])
        sizes[at] = np.abs(each.scale.to_fitted(actual[at]) - centre) / each.spread
        known = np.where(targets[:at] < origins[at], sizes[:at], np.nan)
        reach = multipliers(known, level) * each.spread
        reach = np.where(each.scale.logged, np.minimum(reach, np.log(WIDEST_RATIO)), reach)
        lower[at] = np.minimum(each.scale.to_plain(centre - reach), chosen[at])
        upper[at] = np.maximum(each.scale.to_plain(centre + reach), chosen[at])
    return lower, upper
