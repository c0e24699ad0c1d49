"""Running configs on time: a thread watches each config, and each run is a process of its own."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from functools import partial

from filelock import FileLock, Timeout

from reportgen.config.load import salvage_config
from reportgen.config.schema import Config
from reportgen.core.errors import ConfigError, Exit
from reportgen.delivery.job import ScheduledJob, Timer

POLL_SECONDS = 10  # how soon an edited config, or a jump of the clock, is noticed
GRACE_SECONDS = 5  # container runtimes allow ten between SIGTERM and SIGKILL
SELF_REPORTED = set(Exit) - {Exit.INTERRUPTED}  # such a run has told `alert_to` itself


class Scheduler:
    def __init__(
        self,
        log: Callable[[str], None],
        warn: Callable[[str], None],
        alert: Callable[[Config, str], list[str]],
    ) -> None:
        self.log, self.warn, self.alert = log, warn, alert
        self.stopping = threading.Event()

    def run_forever(self, jobs: Sequence[ScheduledJob]) -> int:
        """Until `stopping` is set. Refuses to start with a broken config."""
        timers = [Timer(job) for job in jobs]
        for timer in timers:
            timer.follow(timer.job.load())
        return self._in_parallel(self._watch, timers)

    def run_once(self, jobs: Sequence[ScheduledJob], *, only_due: bool) -> int:
        """For an outside timer such as cron. Returns the first exit code that is not 0."""
        return self._in_parallel(partial(self._once, only_due), [Timer(job) for job in jobs])

    def _in_parallel(self, work: Callable[[Timer], int], timers: Sequence[Timer]) -> int:
        with ThreadPoolExecutor(len(timers)) as pool:
            futures = [pool.submit(work, timer) for timer in timers]
            while wait(futures, timeout=0.5).not_done:
                pass  # Windows handles a signal only between waits
        return next(filter(None, [future.result() for future in futures]), Exit.DONE)

    def _once(self, only_due: bool, timer: Timer) -> int:
        try:
            config = timer.job.load()
        except ConfigError:
            if not timer.job.config.exists():
                raise  # any other mistake is left to the run, which mails it
        else:
            if only_due or config.schedule:
                timer.follow(config)
        if only_due:
            return self._run_if_due(timer) or Exit.DONE
        return self._supervise(timer)

    def _watch(self, timer: Timer) -> int:
        if not timer.served():
            timer.serve(time.time())  # nothing was missed before the first start
        shown, pause = "", 0.0
        while not self.stopping.wait(pause):
            try:
                status, pause = self._look_in(timer)
            except Exception as error:  # a thread that died would end this schedule in silence
                status = f"cannot be scheduled ({type(error).__name__}: {error}). Trying again."
                pause = POLL_SECONDS
            if status != shown and not self.stopping.is_set():
                shown = status
                self.log(f"{timer.job.config}: {status}")
        return Exit.DONE

    def _look_in(self, timer: Timer) -> tuple[str, float]:
        """Runs the job if it is due. Returns its status, and the seconds until the next look."""
        mistakes = ""
        try:
            config = timer.job.load()
        except ConfigError as error:
            mistakes = f" That is by its last sound schedule, because:\n{error}"
        else:
            if config.schedule is None:
                return "has no schedule now, so it is not run.", POLL_SECONDS
            timer.follow(config)
        if timer.seconds_left() <= 0 and self._run_if_due(timer) is None:
            return "is being run by another scheduler.", POLL_SECONDS
        status = f"next run at {timer.next_time():%Y-%m-%d %H:%M %Z}.{mistakes}"
        return status, min(POLL_SECONDS, max(timer.seconds_left(), 0))

    def _run_if_due(self, timer: Timer) -> int | None:
        """None where nothing is due, or another scheduler is already at it."""
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(timer.mark.with_suffix(".lock"), blocking=False))
            except Timeout:
                return None
            except OSError:
                pass  # the run reports an unwritable folder
            if timer.seconds_left() > 0:
                return None
            started = time.time()
            code = self._supervise(timer)
            # Marked last, so that a run cut short by a stop or a power cut is made up for.
            if code != Exit.INTERRUPTED or not self.stopping.is_set():
                timer.serve(started)
            return code

    def _supervise(self, timer: Timer) -> int:
        job, limit = timer.job, timer.schedule.timeout
        self.log(f"{job.config}: running.")
        try:
            process = subprocess.Popen(
                job.command("run", "--quiet"), stdin=subprocess.DEVNULL, start_new_session=True
            )
        except OSError as error:
            return self._report(job, f"The run could not be started ({error.strerror}).")
        code = self._wait(process, limit.total_seconds())
        if code in SELF_REPORTED:
            self.log(f"{job.config}: ended with exit code {code}.")
            return code
        if self.stopping.is_set():
            self.warn(f"{job.config}: the run was stopped with the scheduler.")
            return Exit.INTERRUPTED
        if code is None:
            return self._report(
                job,
                f"The run was stopped after {limit} (h:mm:ss). "
                "Check that its data source answers, or raise schedule.timeout.",
            )
        return self._report(
            job, f"The run was killed or crashed (status {code}). Check the machine's free memory."
        )

    def _wait(self, process: subprocess.Popen[bytes], seconds: float) -> int | None:
        """The exit code, or None where the process had to be killed."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            with suppress(subprocess.TimeoutExpired):
                return process.wait(0.25)
            if self.stopping.is_set():
                deadline = min(deadline, time.monotonic() + GRACE_SECONDS)
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)  # its workers too
        process.wait()
        return None

    def _report(self, job: ScheduledJob, cause: str) -> int:
        self.warn(f"{job.config}: {cause}")
        if config := salvage_config(job.config, job.env_file):
            for line in self.alert(config, cause):
                self.warn(line)
        return Exit.UNEXPECTED
