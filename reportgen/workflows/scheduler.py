"""Running configs on time: a thread watches each config, and each run is a process of its own."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from functools import partial

from filelock import FileLock, Timeout

from reportgen.core.errors import ConfigError, Exit, ReportgenError
from reportgen.core.scratch import sweep
from reportgen.delivery.job import ScheduledJob, Timer
from reportgen.delivery.record import RECORD_FILE
from reportgen.delivery.watch import own_outcome, run_watched
from reportgen.store.folder import OutputFolder
from reportgen.store.names import SUMMARY
from reportgen.workflows.failed_run import report_failure_of_file
from reportgen.workflows.sending import send_waiting

POLL_SECONDS = 10  # how soon an edited config, or a jump of the clock, is noticed


class Scheduler:
    def __init__(self, log: Callable[[str], None], warn: Callable[[str], None]) -> None:
        self.log = log
        self.warn = warn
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
            timer.folder = config.output_dir
        if only_due:
            return self._run_if_due(timer) or Exit.DONE
        with _turn(timer) as is_ours:
            if not is_ours:
                return self._supervise(timer)  # which finds the folder busy, and reports that
            self._settle(timer)
            return self._supervise_on_record(timer)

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
        needs_us = timer.seconds_left() <= 0 or timer.unfinished_since()
        if needs_us and self._run_if_due(timer) is None:
            return "is being run by another scheduler.", POLL_SECONDS
        status = f"next run at {timer.next_time():%Y-%m-%d %H:%M %Z}.{mistakes}"
        return status, min(POLL_SECONDS, max(timer.seconds_left(), 0))

    def _run_if_due(self, timer: Timer) -> int | None:
        """None where another scheduler is already at it."""
        with _turn(timer) as is_ours:
            if not is_ours:
                return None
            self._settle(timer)
            if timer.seconds_left() > 0:
                return Exit.DONE
            return self._supervise_on_record(timer, serving=True)

    def _settle(self, timer: Timer) -> None:
        """Takes over from a scheduler that did not see its run to the end."""
        if (started := timer.unfinished_since()) is None:
            return
        if _has_stored_mail(timer, started):
            timer.serve(started)  # running again would mail the same night twice
            self._send_owed(timer.job)
        else:
            self._report(
                timer.job,
                f"The run of {datetime.fromtimestamp(started):%Y-%m-%d %H:%M} was cut short: "
                "its scheduler was killed, or the machine went down.",
            )
        timer.end()

    def _supervise_on_record(self, timer: Timer, *, serving: bool = False) -> int:
        started = time.time()
        timer.begin()
        code = self._supervise(timer)
        if code == Exit.INTERRUPTED:
            if _has_stored_mail(timer, timer.unfinished_since() or started):
                return code  # the next start settles it
        elif serving:
            timer.serve(started)  # last, so that a run that is cut short is made up for
        timer.end()
        return code

    def _supervise(self, timer: Timer) -> int:
        job, limit = timer.job, timer.schedule.timeout
        self.log(f"{job.config}: running.")
        try:
            code = run_watched(job.command("run", "--quiet"), limit.total_seconds(), self.stopping)
        except OSError as error:
            return self._report(job, f"The run could not be started ({error.strerror}).")
        if (outcome := own_outcome(code)) is not None:
            self.log(f"{job.config}: ended with exit code {outcome:d}.")
            return outcome
        sweep()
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

    def _report(self, job: ScheduledJob, cause: str) -> int:
        self.warn(f"{job.config}: {cause}")
        code = Exit.UNEXPECTED
        lines = report_failure_of_file(job.config, job.env_file, job.out, cause, code, mail=True)
        for line in lines:
            self.warn(line)
        return code

    def _send_owed(self, job: ScheduledJob) -> None:
        # Busy means that the run is still sending; any other trouble is the next run's to report.
        with suppress(ReportgenError):
            config = job.load("email")  # a channel left out would be taken for removed
            with OutputFolder.of(config).locked(publishing=False) as folder:
                delivery = send_waiting(config, folder)
            for line in delivery.messages:
                (self.warn if line in delivery.problems else self.log)(line)


@contextmanager
def _turn(timer: Timer) -> Iterator[bool]:
    """Yields whether this is the only scheduler at work on the config."""
    with ExitStack() as stack:
        is_ours = True
        try:
            stack.enter_context(FileLock(timer.mark.with_suffix(".lock"), blocking=False))
        except Timeout:
            is_ours = False
        except OSError:
            pass  # the run reports an unwritable folder
        yield is_ours


def _has_stored_mail(timer: Timer, since: float) -> bool:
    with suppress(OSError, ReportgenError):
        for run in OutputFolder(timer.folder, timer.job.config).runs():
            if (run.path / SUMMARY).stat().st_mtime < since:
                break
            if run.has(RECORD_FILE):
                return True
    return False
