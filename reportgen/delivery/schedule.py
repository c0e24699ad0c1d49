"""When a schedule fires."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from zoneinfo import ZoneInfo

from cronsim import CronSim

from reportgen.config.nightly import Schedule


def next_times(schedule: Schedule, count: int, after: datetime | None = None) -> list[datetime]:
    """The next `count` times after `after` (by default, now), in the schedule's zone."""
    return list(islice(_times(schedule, (after or datetime.now(UTC)).timestamp()), count))


def _times(schedule: Schedule, latest: float) -> Iterator[datetime]:
    zone = ZoneInfo(schedule.timezone) if schedule.timezone else None
    for moment in CronSim(schedule.cron, datetime.fromtimestamp(latest, zone)):
        # Started inside the hour that repeats in autumn, cronsim offers times already past.
        if moment.timestamp() > latest:
            latest = moment.timestamp()
            yield datetime.fromtimestamp(latest, UTC).astimezone(zone)
