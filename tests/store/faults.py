"""Killing a process, or filling its disk, at its nth change to a folder."""

import errno
import multiprocessing
import os
import signal
import sys

import pytest

from reportgen.core.errors import ReportgenError

needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")


def at_change(folder, number, fault, named=""):
    """Strikes before the nth change under `folder` whose path holds `named`, and each later one."""
    seen = 0

    def watch(event, arguments):
        nonlocal seen
        is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if is_write or event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir"):
            path = f"{arguments[:2]}"
            # shutil.rmtree names files relative to an open folder.
            is_inside = str(folder) in path or (event == "os.remove" and arguments[1] != -1)
            if is_inside and (seen or named in path):
                seen += 1
                if seen >= number:
                    fault(event, str(arguments[0]))

    sys.addaudithook(watch)


def kill(event, path):
    os.kill(os.getpid(), signal.SIGKILL)


def fill_disk(event, path):
    if event in ("open", "os.mkdir") and not os.path.exists(path):  # noqa: PTH110
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def in_child(work):
    """The exit code of `work` in a forked process: 2 for a clear error, 1 for a traceback."""

    def guarded():
        try:
            sys.exit(work())
        except ReportgenError as error:
            sys.exit(int(error.exit_code))

    process = multiprocessing.get_context("fork").Process(target=guarded)
    process.start()
    process.join()
    return process.exitcode
