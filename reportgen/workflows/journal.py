"""A run's progress and its log, with the time that each stage took."""

import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Listener = Callable[[str, float | None], None]  # a stage, and its seconds once it has ended


class Journal:
    def __init__(self, listener: Listener | None = None) -> None:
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
        kinds = {(each.category.__name__, each.lineno): each.message for each in caught}
        self.lines += [
            f"  {kind}: {str(text).partition(chr(10))[0]}" for (kind, _), text in kinds.items()
        ]
        self._listener(name, seconds)
