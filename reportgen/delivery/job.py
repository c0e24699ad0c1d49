"""A config as something to run on time, and how far its schedule has been served."""

import os
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from reportgen.config.document import Document
from reportgen.config.load import Need, load_config
from reportgen.config.nightly import Schedule
from reportgen.config.schema import Config
from reportgen.core.days import SECONDS_IN_A_DAY
from reportgen.delivery.schedule import next_times


@dataclass(frozen=True)
class ScheduledJob:
    config: Path
    env_file: Path | None = None
    out: Path | None = None

    def command(self, *words: str) -> list[str]:
        """Needs no PATH or working folder; -P keeps a folder named reportgen from shadowing us."""
        command = [sys.executable, "-P", "-m", "reportgen", *words, str(self.config.absolute())]
        for option, path in (("--env-file", self.env_file), ("--out", self.out)):
            command += [option, str(path.absolute())] if path else []
        return command

    def load(self, *needs: Need) -> Config:
        return load_config(self.config, needs=needs, env_file=self.env_file, out=self.out)


def required_schedule(config: Config) -> Schedule:
    if config.schedule is None:
        remedy = 'Add one, such as schedule: {cron: "0 2 * * *"}.'
        raise config.document.error([(("schedule",), f"is missing. {remedy}")])
    return config.schedule


class Timer:
    """Remembers the last scheduled run as the time of an empty file, which needs no disk space."""

    def __init__(self, job: ScheduledJob) -> None:
        self.job = job
        # A config that has never been readable is run daily, to report its own mistakes.
        self.schedule = Schedule(cron="0 0 * * *")
        self.folder = job.out or Document(job.config).default_output_dir
        self._served_here = 0.0  # holds even where the file cannot be written

    @property
    def mark(self) -> Path:
        return self.folder / ".schedule" / f"{self.job.config.name}.served"

    @property
    def _running_mark(self) -> Path:
        return self.mark.with_suffix(".running")

    def begin(self) -> None:
        with suppress(OSError):
            self._running_mark.touch()

    def end(self) -> None:
        with suppress(OSError):
            self._running_mark.unlink()

    def unfinished_since(self) -> float | None:
        """When a run began whose end no scheduler has seen."""
        with suppress(OSError):
            return self._running_mark.stat().st_mtime
        return None

    def follow(self, config: Config) -> None:
        self.schedule, self.folder = required_schedule(config), config.output_dir

    def served(self) -> float:
        """When the last scheduled run began, or else the time of the newest report, or 0."""
        times = [self._served_here]
        for path in (self.mark, self.folder / "results.json"):
            with suppress(OSError):
                times.append(path.stat().st_mtime)
                break
        # A clock that once ran far ahead must not suspend the schedule until then.
        return max((each for each in times if each < time.time() + SECONDS_IN_A_DAY), default=0.0)

    def serve(self, moment: float) -> None:
        self._served_here = moment
        with suppress(OSError):  # the run itself reports an unwritable folder
            self.mark.parent.mkdir(parents=True, exist_ok=True)
            self.mark.touch()
            os.utime(self.mark, (moment, moment))

    def next_time(self) -> datetime:
        """In the past when a run is due, however many times were missed."""
        after = max(self.served(), time.time() - 3660 * SECONDS_IN_A_DAY)
        return next_times(self.schedule, 1, datetime.fromtimestamp(after, UTC))[0]

    def seconds_left(self) -> float:
        return self.next_time().timestamp() - time.time()
