"""A report's drawings being painted in another process, while the writers get on."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from reportgen.render.painting.drawing import Drawing, LargeUnits
from reportgen.render.processes import Worker

Painted = tuple[dict[str, bytes], set[str]]  # PNGs by address, and the characters no font has


class Painting:
    def __init__(self, painter: Worker, large_units: LargeUnits) -> None:
        self._painter, self._large_units = painter, large_units
        self._queue = ThreadPoolExecutor(1)
        self._batches: list[Future[Painted]] = []

    def add(self, drawings: dict[str, Drawing]) -> None:
        # A copy, since the writers may file more drawings while this is being sent.
        arguments = "paint_all", dict(drawings), self._large_units
        self._batches.append(self._queue.submit(self._painter.call, *arguments))

    def then(self, call: Callable[[], object]) -> Future[object]:
        """Made once all that was added is painted."""
        return self._queue.submit(call)

    def result(self) -> Painted:
        """Waits for all that was added."""
        batches = [each.result() for each in self._batches]
        pictures = {address: png for each, _ in batches for address, png in each.items()}
        return pictures, set().union(*(missing for _, missing in batches))

    def stop(self, wait: bool) -> None:
        self._queue.shutdown(wait, cancel_futures=True)


@contextmanager
def painting(
    painter: Worker, drawings: dict[str, Drawing], large_units: LargeUnits
) -> Iterator[Painting]:
    started = Painting(painter, large_units)
    started.add(drawings)
    try:
        yield started
    except Exception:
        started.stop(wait=True)  # the painter must be free before the next report asks for it
        raise
    finally:
        started.stop(wait=False)
