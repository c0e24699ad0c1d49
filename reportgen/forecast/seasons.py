"""Patterns that repeat, each kept only as far as it stands out from the noise."""

import numpy as np
from numpy.typing import NDArray

from reportgen.core.table import Floats
from reportgen.forecast.gaps import known_mean, moving_line, moving_mean, or_zero

Harmonics = NDArray[np.complex128]

MOST_CYCLES = 30
FADE = 0.75  # the weight of a cycle, against the one after it
OUTLIER = 2  # mean absolute deviations
SHORT_FADE = 0.85  # for a week of days, whose cycles are many and noisy
LEAST_REPEATED = 0.25  # of a cycle, for its noise to be measurable
FEWEST_TO_POOL = 3


def seasonal_pattern(values: Floats, cycle: float, horizon: int) -> Floats:
    """Over the periods of `values` and the horizon after them."""
    periods, length = values.shape[1], round(cycle)
    place = np.round((np.arange(periods + horizon) - periods) % cycle).astype(int) % length
    profile = _profile(values - moving_mean(values, length), cycle)
    # With the first estimate removed, the trend can be followed right to the ends.
    trend = moving_line(values - profile[:, place[:periods]], max(2, round(0.75 * length)))
    return _profile(values - trend, cycle)[:, place]


def _profile(detrended: Floats, cycle: float) -> Floats:
    """One cycle, from the period that comes next."""
    folded = _folded(detrended, cycle)
    fade = SHORT_FADE if 4 < cycle <= 7 else FADE
    weights = np.isfinite(folded) * fade ** np.arange(folded.shape[1])[:, None]
    shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-12)
    means = (shares * or_zero(folded)).sum(axis=1)
    # A holiday or a one-off must not become part of the pattern.
    limit = OUTLIER * known_mean(np.abs(folded - means[:, None]), axis=(1, 2))[:, None, None]
    for _ in range(2):
        folded = means[:, None] + np.clip(folded - means[:, None], -limit, limit)
        means = (shares * or_zero(folded)).sum(axis=1)
    deviations = folded - means[:, None]

    # The noise in each harmonic of the mean, from how the cycles differ.
    repeated = (np.isfinite(folded).sum(axis=1) > 1).mean(axis=1, keepdims=True)
    parts = or_zero(deviations) * shares / np.sqrt(np.maximum(1 - shares, 1e-9))
    noise = (np.abs(np.fft.rfft(parts)) ** 2).sum(axis=1) / np.maximum(repeated, 1e-9)
    noise = np.where(repeated >= LEAST_REPEATED, _smoothed(noise), np.inf)

    own = np.fft.rfft(means)
    shared = _shared(own, noise)
    harmonics = shared + (own - shared) * _signal_share(own - shared, noise)
    harmonics[:, 0] = 0
    return np.fft.irfft(harmonics, folded.shape[2])


def _folded(values: Floats, cycle: float) -> Floats:
    """Series × cycles × places, the newest cycle first."""
    periods = values.shape[1]
    count = min(MOST_CYCLES, int(np.ceil(periods / cycle)))
    starts = periods - np.round(cycle * np.arange(1, count + 1)).astype(int)
    at = starts[:, None] + np.arange(round(cycle))
    return np.where((at >= 0) & (at < periods), values[:, np.clip(at, 0, periods - 1)], np.nan)


def _shared(own: Harmonics, noise: Floats) -> Harmonics:
    """What the series have in common. A new one, with no pattern of its own yet, takes this."""
    measured = own[np.isfinite(noise[:, 0])]
    if len(measured) < FEWEST_TO_POOL:
        return np.zeros(own.shape[1], complex)
    mean = measured.mean(axis=0)
    differences = measured.var(axis=0)
    return mean * np.abs(mean) ** 2 / np.maximum(np.abs(mean) ** 2 + differences, 1e-30)


def _signal_share(harmonics: Harmonics, noise: Floats) -> Floats:
    power = np.abs(harmonics) ** 2
    power = np.maximum((power + _smoothed(power)) / 2, 1e-30)
    by_harmonic = np.clip(1 - noise / power, 0, 1)
    overall = np.clip(1 - known_mean(noise[:, 1:]) / power[:, 1:].mean(axis=1), 0, 1)
    return by_harmonic * np.sqrt(or_zero(overall))[:, None]


def _smoothed(spectrum: Floats) -> Floats:
    """Each harmonic with its neighbours. The first entry is a level, and is passed over."""
    smooth = moving_mean(spectrum[:, 1:], max(3, spectrum.shape[1] // 12))
    return np.column_stack([smooth[:, 0], smooth])
