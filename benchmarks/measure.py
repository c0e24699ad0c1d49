"""Timing whole processes, with the peak memory of all their children."""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

import reportgen

Command = Sequence[object]
# Bytecode is compiled for both sides, and neither is held to an older BLAS kernel.
_UNSET = ("PYTHONDONTWRITEBYTECODE", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in _UNSET}
REPORTGEN = (sys.executable, "-m", "reportgen")


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float


def compile_bytecode() -> None:
    compileall.compile_dir(Path(reportgen.__file__).parent, quiet=1)


def measure(command: Command, watch_memory: bool = False) -> Measured:
    """Watching memory takes time from the command, so it is done in a run of its own."""
    peak = 0
    with tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors, env=ENVIRONMENT
        )
        while watch_memory and process.poll() is None:
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.02)
        if process.wait():
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read().decode()}")
    return Measured(time.perf_counter() - started, peak / 1e6)


def alternate(commands: dict[str, Callable[[], Command]], repeats: int) -> dict[str, Measured]:
    """Median seconds of each. A first round warms the caches and measures memory."""
    memory = {name: measure(make(), watch_memory=True).megabytes for name, make in commands.items()}
    rounds = [
        {name: measure(make()).seconds for name, make in commands.items()} for _ in range(repeats)
    ]
    return {
        name: Measured(statistics.median(each[name] for each in rounds), memory[name])
        for name in commands
    }
