"""A folder for a process's temporary files, which goes however that process ends."""

import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path


def use_scratch_folder(folder: Path) -> None:
    """Call it before any thread starts, since it forks."""
    if sys.platform != "win32":
        _start_sweeper(folder)
    folder.mkdir(mode=0o700)
    tempfile.tempdir = str(folder)


def _start_sweeper(folder: Path) -> None:
    """A killed process cannot tidy up. The sweeper is detached, so a group's kill misses it."""
    watched, held = os.pipe()  # `held` stays open for as long as this process lives
    if child := os.fork():
        os.close(watched)
        os.waitpid(child, 0)
        return
    try:
        os.setsid()
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a service manager signals every process
        if os.fork() == 0:
            _sweep(folder, watched, held)
    finally:
        os._exit(0)


def _sweep(folder: Path, watched: int, held: int) -> None:
    for descriptor in (0, 1, 2, held):  # or nobody would see them close
        os.close(descriptor)
    os.read(watched, 1)
    shutil.rmtree(folder, ignore_errors=True)
