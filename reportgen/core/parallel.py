"""Threads over blocks of rows. numpy and scikit-learn release the interpreter while they work."""

import operator
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, partial, reduce
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")
U = TypeVar("U")

BLOCK_CELLS = 1_000_000
MIN_BLOCK_ROWS = 2048
LANES = 8  # fixed, so that sums add up in the same order on any number of cores

# A worker thread sees the default, so nested work never multiplies the threads.
_threads = ContextVar("threads", default=1)


def core_count(jobs: int | None) -> int:
    """The config's `jobs`, or else what affinity and a container's quota allow."""
    if jobs:
        return jobs
    from joblib import cpu_count

    return int(cpu_count())


def thread_budget() -> int:
    return _threads.get()


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> Any:
    """The search for them is slow, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def limit_threads(count: int, api: str) -> Any:
    """A context in which the native libraries of `api` use at most `count` threads."""
    return _thread_pools(len(sys.modules)).limit(limits=count, user_api=api)


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    import scipy.linalg  # noqa: F401  # its BLAS must be loaded before it can be limited

    token = _threads.set(count)
    try:
        with limit_threads(1, "blas"), np.errstate(all="ignore"):
            yield
    finally:
        _threads.reset(token)


def parallel_map(function: Callable[[T], U], items: Iterable[T]) -> list[U]:
    items = list(items)
    if thread_budget() == 1 or len(items) < 2:
        return [function(item) for item in items]
    pool = ThreadPoolExecutor(thread_budget(), initializer=partial(np.seterr, all="ignore"))
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def block_rows(width: int) -> int:
    return max(MIN_BLOCK_ROWS, min(65_536, BLOCK_CELLS // max(width, 1)))


def over_blocks(
    count: int,
    width: int,
    function: Callable[[slice], T],
    merge: Callable[[T, T], T] = operator.add,
) -> T:
    """Merges `function` over slices of `count` rows, each small enough for `width` columns."""
    step = block_rows(width)
    blocks = [slice(start, min(start + step, count)) for start in range(0, max(count, 1), step)]
    lanes = [blocks[lane::LANES] for lane in range(min(LANES, len(blocks)))]
    return reduce(merge, parallel_map(lambda lane: reduce(merge, map(function, lane)), lanes))


def for_blocks(count: int, width: int, function: Callable[[slice], None]) -> None:
    over_blocks(count, width, function, merge=lambda first, second: None)
