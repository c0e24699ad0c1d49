"""Sums and means along series that have gaps."""

import numpy as np

from reportgen.core.table import Floats, Rows


def known_mean(values: Floats, axis: int | tuple[int, ...] | None = -1) -> Floats:
    """NaN where nothing is known, without numpy's warning."""
    known = np.isfinite(values)
    counts = known.sum(axis)
    return np.where(known, values, 0).sum(axis) / np.where(counts, counts, np.nan)


def or_zero(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, 0)


def last_known(values: Floats) -> Rows:
    """For each period, the latest one up to it that has a value; -1 before the first."""
    places = np.where(np.isfinite(values), np.arange(values.shape[-1]), -1)
    return np.maximum.accumulate(places, axis=-1)


def carried_forward(values: Floats) -> Floats:
    return np.take_along_axis(values, np.maximum(last_known(values), 0), axis=-1)


def window_sums(values: Floats, low: Rows, high: Rows) -> Floats:
    """From period `low` up to, and not including, `high`."""
    running = np.zeros((len(values), values.shape[1] + 1))
    np.cumsum(values, axis=1, out=running[:, 1:])
    low, high = (np.clip(end, 0, values.shape[1]) for end in (low, high))
    if low.ndim == 1:
        return running[:, high] - running[:, low]
    return np.take_along_axis(running, high, 1) - np.take_along_axis(running, low, 1)


def moving_mean(values: Floats, width: int) -> Floats:
    """Centred, except that near either end of a series the window stays whole."""
    known, periods = np.isfinite(values), values.shape[1]
    first = known.argmax(axis=1)[:, None]
    low = np.maximum(np.minimum(np.arange(periods) - width // 2, periods - width), first)
    counts = window_sums(known.astype(float), low, low + width)
    return window_sums(or_zero(values), low, low + width) / np.where(counts, counts, np.nan)


def moving_line(values: Floats, reach: int) -> Floats:
    """At each period, the straight line through the values within `reach` of it."""
    times = np.arange(values.shape[1])
    known, filled = np.isfinite(values).astype(float), or_zero(values)
    count, time, square, value, product = (
        window_sums(each, times - reach, times + reach + 1)
        for each in (known, known * times, known * times**2, filled, filled * times)
    )
    count = np.where(count, count, np.nan)
    slope = (product - time * value / count) / (square - time**2 / count + 1)
    return value / count + slope * (times - time / count)


def slopes(values: Floats) -> Floats:
    """Of each series' least-squares line."""
    times = np.where(np.isfinite(values), np.arange(values.shape[1]), np.nan)
    times -= known_mean(times)[:, None]
    return or_zero(known_mean(times * values) / np.maximum(known_mean(times**2), 1e-9))


def trailing_mean(values: Floats, width: int) -> Floats:
    """Of the known values among the last `width`, at each period."""
    ends = np.arange(values.shape[1]) + 1
    counts = window_sums(np.isfinite(values).astype(float), ends - width, ends)
    return window_sums(or_zero(values), ends - width, ends) / np.where(counts, counts, np.nan)
