"""The libraries make a million lasting objects as they load, and a run makes little garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


@contextmanager
def rarely_collected() -> Iterator[None]:
    """For a run in somebody else's process, which gets its own setting back."""
    before = gc.get_threshold()
    if not 0 < before[0] < OBJECTS_BETWEEN_COLLECTIONS:  # as during another thread's run
        yield
        return
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*before)
