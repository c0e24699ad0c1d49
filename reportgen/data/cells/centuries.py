"""The century of two-digit years."""

from datetime import date

import numpy as np

from reportgen.core.table import Floats

FAR_FUTURE = 20  # years from now
CLEAR_GAP = 10  # years without a date, which show where a column's hundred years begin
STRPTIME_LAST_YEAR = 2068


def choose_last_year(days: Floats) -> int:
    """The end of the hundred years that keep the dates together and out of the far future."""
    now = date.today().year
    years = np.unique(_years(days[~np.isnan(days)]) % 100)
    if not len(years):
        return now
    placed = _closest(years, now + FAR_FUTURE, choices=100)
    if np.ptp(placed) >= 100 - CLEAR_GAP:  # dates that fill a century end about now
        placed = _closest(years, now, choices=CLEAR_GAP)
    # Centred on the dates, so that new rows just before or after them join them.
    return min(int(placed.min() + placed.max()) // 2 + 50, now + FAR_FUTURE)


def _closest(years: np.ndarray, latest_end: int, choices: int) -> np.ndarray:
    """The years in whichever hundred holds them closest together, and the latest such."""
    ends = latest_end - np.arange(choices)[:, None]
    placed = ends - (ends - years) % 100
    return placed[np.ptp(placed, axis=1).argmin()]


def ending_in(days: Floats, last_year: int) -> Floats:
    """The dates, each moved by whole centuries into the hundred years up to `last_year`."""
    moved = days.copy()
    known = ~np.isnan(days)
    months = _months(days[known])
    centuries = (last_year - _years(days[known])) // 100
    shifted = months + (1200 * centuries).astype("timedelta64[M]")
    moved[known] += (shifted.astype("datetime64[D]") - months.astype("datetime64[D]")).astype(float)
    return moved


def _months(days: Floats) -> np.ndarray:
    return np.floor(days).astype(np.int64).astype("datetime64[D]").astype("datetime64[M]")


def _years(days: Floats) -> np.ndarray:
    return 1970 + _months(days).astype(np.int64) // 12
