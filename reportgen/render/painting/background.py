"""A report's drawings being painted in another process, while the writers get on."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from reportgen.render.painting.drawing import Drawing, LargeUnits
from reportgen.render.processes import Worker

# The PNGs by their addresses, and the characters that no font has.
Painting = Future[tuple[dict[str, bytes], set[str]]]


@contextmanager
def painting(
    painter: Worker, drawings: dict[str, Drawing], large_units: LargeUnits
) -> Iterator[Painting]:
    pool = ThreadPoolExecutor(1)
    # A copy, since the writers may file more drawings while this is being sent.
    started = pool.submit(painter.call, "paint_all", dict(drawings), large_units)
    try:
        yield started
    except Exception:
        started.exception()  # the painter must be free before the next report asks for it
        raise
    finally:
        pool.shutdown(wait=False)
