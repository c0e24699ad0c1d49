"""Every time is held as days from 1970. These are the lengths and conversions that go with that."""

from datetime import datetime, timedelta

EPOCH = datetime(1970, 1, 1)
SECONDS_IN_A_DAY = 86_400
MINUTES_IN_A_DAY = SECONDS_IN_A_DAY // 60

# In days.
YEAR = 365.2425  # on average; stored models' trends and waves rest on it
JULIAN_YEAR = 365.25  # by which series dated in decimal years count, and a forecast's seasons
YEAR_OF_WEEKS = 364  # back to the same weekday


def days_from_1970(moment: datetime) -> float:
    """By its own clock, whatever its zone."""
    return (moment.replace(tzinfo=None) - EPOCH).total_seconds() / SECONDS_IN_A_DAY


def moment_of(days: float) -> datetime:
    return EPOCH + timedelta(days=days)
