"""Whether the newest period is still being filled, and would pass for a fall."""

import numpy as np

from reportgen.core.dated import Nature
from reportgen.core.forecast import Unfinished
from reportgen.core.table import Floats
from reportgen.forecast.calendar import Calendar
from reportgen.forecast.gaps import or_zero

RECENT = 3
LOW_IF_RUNNING, LOW, BELOW_ANY_BEFORE = 0.85, 0.6, 0.75  # of what was to be expected
FEWEST_PRECEDENTS = 10


def why_unfinished(
    asked: bool | None,
    values: Floats,
    calendar: Calendar,
    own: Calendar,
    days: Floats,
    now: float,
    nature: Nature,
    gaps_are_zero: bool,
) -> Unfinished | None:
    """`days` are the rows' times, and `own` is their calendar."""
    if asked is not None:
        return "asked" if asked else None
    if values.shape[1] <= RECENT:
        return None
    newest = days.max(keepdims=True)
    last = calendar.numbers(newest)[0]
    if calendar.days > own.days:
        following = own.following(int(own.numbers(newest)[0]), 1)
        if calendar.numbers(own.starts(following))[0] == last:
            return "dates"
    present = np.isfinite(values).sum(axis=0)
    if not gaps_are_zero and present[-1] < present[-1 - RECENT : -1].min() / 2:
        return "series"
    if nature == "level" or (values < 0).mean() > 0.05:
        return None
    shares = _shares_of_expected(values, calendar)
    is_low = shares[-1] < LOW_IF_RUNNING
    is_running = calendar.numbers(np.array([now]))[0] == last
    if is_running and (is_low or calendar.unit[0] in ("month", "quarter")):
        return "clock"
    if is_low and _stops_early(calendar, days):
        return "dates"
    before = shares[:-1][np.isfinite(shares[:-1])]
    if len(before) >= FEWEST_PRECEDENTS and shares[-1] < min(LOW, BELOW_ANY_BEFORE * before.min()):
        return "low"
    return None


def _shares_of_expected(values: Floats, calendar: Calendar) -> Floats:
    """Each period's total against the one before, allowing for how they compared a season ago."""
    both = np.isfinite(values[:, 1:] + values[:, :-1])
    now, before = (or_zero(each * both).sum(axis=0) for each in (values[:, 1:], values[:, :-1]))
    growth = now / np.where(before > 0, before, np.nan)
    season = calendar.rhythm.week or calendar.rhythm.season
    if season == 1 or len(growth) <= season + 1:
        return growth
    usual = np.where(growth[:-season] > 0, growth[:-season], np.nan)
    # A spike in the period before is no fall in this one.
    totals = or_zero(values).sum(axis=0)[1:]
    on_last_season = totals[season:] / np.where(totals[:-season] > 0, totals[:-season], np.nan)
    return np.maximum(growth[season:] / usual, np.minimum(on_last_season, 1) ** 4)


def _stops_early(calendar: Calendar, days: Floats) -> bool:
    """Whether its latest row comes sooner within it than that of any recent period."""
    stamps = np.unique(days)
    numbers = calendar.numbers(stamps)
    is_last = np.append(np.diff(numbers) > 0, True)
    left = (calendar.starts(numbers[is_last] + 1) - stamps[is_last])[-FEWEST_PRECEDENTS:]
    return bool(left[-1] > left[:-1].max() + 0.12 * calendar.days)
