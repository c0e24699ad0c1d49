"""The year, month and other parts of dates, which are held as days from 1970."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reportgen.core.table import Floats


def weekday(days: Floats) -> Any:
    """Monday is 0."""
    return (np.floor(days).astype(np.intp) + 3) % 7  # 1970-01-01 was a Thursday


def _months(dates: Any) -> Any:
    return dates.astype("datetime64[M]").astype(np.int64)


_PARTS: dict[str, Callable[[Any], Any]] = {
    "year": lambda dates: 1970 + _months(dates) // 12,
    "quarter": lambda dates: 1 + _months(dates) % 12 // 3,
    "month": lambda dates: 1 + _months(dates) % 12,
    "day": lambda dates: 1 + (dates - dates.astype("datetime64[M]")).astype(np.int64),
    "weekday": lambda dates: 1 + weekday(dates.astype(np.int64)),
}


def calendar_part(part: str, days: Floats) -> Floats:
    """Each counts from 1, and is NaN for a blank."""
    dates = np.floor(np.nan_to_num(days)).astype(np.int64).astype("datetime64[D]")
    return np.where(np.isnan(days), np.nan, _PARTS[part](dates))
