"""The processes that paint and typeset. They start early, and import while the caller fits.

They are plain subprocesses, since multiprocessing would run the caller's script again.
"""

import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from reportgen.core.errors import SetupError

if TYPE_CHECKING:
    from reportgen.config.schema import Config

LAST_WORDS = 300  # characters of a dead process's errors that are shown


class Worker:
    def __init__(self, role: str, module: str = "") -> None:
        """With `module`, the process serves that module's functions."""
        self._role = role
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115  # closed with the process
        # The worker makes this folder. Named here, it can be gone by the time `close` returns.
        self._scratch = Path(tempfile.gettempdir(), f"reportgen-{role}-{os.urandom(8).hex()}")
        program = "import sys; from reportgen.render.worker import serve; serve(*sys.argv[1:])"
        environment = {
            "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
            "OPENBLAS_NUM_THREADS": "1",
            "MPLBACKEND": "agg",
        }
        # -P keeps the working folder off the path, where a user's file could shadow a library.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", program, role, self._scratch, module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env=os.environ | environment,
        )

    def call(self, method: str, *arguments: Any) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        try:
            pickle.dump((method, arguments), self._process.stdin)
            self._process.stdin.flush()
            answer = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            code = self._process.wait()
            self._errors.seek(0)
            last_words = self._errors.read().decode(errors="replace").strip()[-LAST_WORDS:]
            raise SetupError(
                f"The {self._role} process ended with code {code}. {last_words} "
                "Check the machine's free memory, and run `reportgen check`."
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process, self._errors:
            pass
        shutil.rmtree(self._scratch, ignore_errors=True)


class RenderProcesses:
    """One set of processes serves any number of reports."""

    def __init__(self) -> None:
        self._workers: dict[str, Worker] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._workers:
            self._workers.popitem()[1].close()

    def worker(self, role: str) -> Worker:
        if role in self._workers and not self._workers[role].is_alive:
            self._workers.pop(role).close()
        if role not in self._workers:
            self._workers[role] = Worker(role)
        return self._workers[role]

    def warm_up(self, config: "Config", only_one: bool = False) -> None:
        """`only_one` leaves the second of two cores to a caller that is still importing."""
        if config.compute.jobs == 1:
            return
        roles = ["typesetter", "painter"] if "pdf" in config.output.formats else ["painter"]
        for role in roles[:1] if only_one else roles:
            self.worker(role)
