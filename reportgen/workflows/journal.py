"""A run's progress and its log, with the time that each stage took."""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from reportgen.config.schema import Config

Listener = Callable[[str, float | None], None]  # a stage, and its seconds once it has ended


class Journal:
    def __init__(
        self, listener: Listener | None = None, tell: Callable[[str], None] = lambda line: None
    ) -> None:
        self.tell = tell  # for what someone who is waiting must know
        self.lines: list[str] = []
        self._listener = listener or (lambda stage, seconds: None)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Libraries' warnings go to the log: the checks report those that matter."""
        self._listener(name, None)
        started = time.perf_counter()
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("ignore", RuntimeWarning)
            warnings.simplefilter("default", UserWarning)
            yield
        seconds = time.perf_counter() - started
        self.lines.append(f"{name}: {seconds:.2f} s")
        distinct = {(each.category.__name__, each.lineno): each.message for each in caught}
        for (category, _), message in distinct.items():
            first_line = str(message).partition("\n")[0]
            self.lines.append(f"  {category}: {first_line}")
        self._listener(name, seconds)

    def done(self, name: str, seconds: float) -> None:
        """A step within a stage, which is known only once it has ended."""
        self.lines.append(f"{name}: {seconds:.2f} s")
        self._listener(name, None)
        self._listener(name, seconds)

    def log(self, config: Config, closing: Iterable[str]) -> bytes:
        """The content of `run.log`."""
        text = "\n".join([*self.lines, *closing, ""])
        return config.document.redact(text).encode(errors="replace")
