"""A run as a process of its own: the scheduler's end of the watch, and the run's."""

import faulthandler
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import AbstractContextManager, nullcontext, suppress

from reportgen.core.errors import Exit

GRACE_SECONDS = 5  # container runtimes allow ten between SIGTERM and SIGKILL
# A watched run says this in place of 1, which is also what `taskkill /F` and a broken Python give.
REPORTED_FAULT = 70

_is_watched = threading.Event()
_sending = threading.Lock()


def run_watched(command: list[str], seconds: float, stopping: threading.Event) -> int | None:
    """The exit code, or None where the run had to be ended."""
    deadline = time.monotonic() + seconds
    with subprocess.Popen(
        [*command, "--watched", str(seconds)], stdin=subprocess.PIPE, start_new_session=True
    ) as process:
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
            if stopping.is_set():
                deadline = min(deadline, time.monotonic() + GRACE_SECONDS)
        code = process.poll()
        if code is not None and own_outcome(code) is not None:
            return code
        with suppress(OSError):
            _kill_with_workers(process.pid)
    return code if time.monotonic() < deadline else None


def own_outcome(code: int | None) -> Exit | None:
    """The outcome of a watched run that ended by itself, and so has told `alert_to` of it."""
    if code == REPORTED_FAULT:
        return Exit.UNEXPECTED
    own = {Exit.DONE, Exit.BAD_INPUT, Exit.UNDELIVERED, Exit.HELD, Exit.BUSY}
    return Exit(code) if code in own else None


def submit_to_watch(seconds: float) -> None:
    """Ends this process when its scheduler dies, and after `seconds` whatever it is doing."""
    _is_watched.set()
    nowhere = os.open(os.devnull, os.O_RDWR)
    # On Windows, libraries hang as they load while a thread waits on descriptor 0.
    lifeline = os.dup(0)
    os.dup2(nowhere, 0)
    threading.Thread(target=_end_with_scheduler, args=(lifeline,), daemon=True).start()
    # This timer needs no turn at the interpreter, which a library that hangs may never give up.
    faulthandler.dump_traceback_later(seconds, file=nowhere, exit=True)


def uninterrupted() -> AbstractContextManager[object]:
    """Lets a run whose scheduler dies finish sending: cut short, it could repeat a message."""
    return _sending if _is_watched.is_set() else nullcontext()


def _end_with_scheduler(lifeline: int) -> None:
    os.read(lifeline, 1)  # nothing is ever written: it returns when the other end is gone
    with _sending:
        _kill_with_workers(os.getpid())


def _kill_with_workers(pid: int) -> None:
    if sys.platform == "win32":
        os.kill(pid, signal.SIGTERM)
    else:
        os.killpg(pid, signal.SIGKILL)
