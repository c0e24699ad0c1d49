"""Typing many columns at once, with each failure kept until it is known to matter."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from reportgen.core.table import Column
from reportgen.data.columns import read_column
from reportgen.data.raw import RawTable
from reportgen.data.request import CellError, Request

Outcome = Column | CellError
Item = TypeVar("Item")

THREADED_ROWS = 50_000  # shorter columns spend their time in Python, where threads do not help
MAX_THREADS = 8  # each holds a column's working copies


def attempt(table: RawTable, position: int, request: Request) -> Outcome:
    try:
        return read_column(table.column(position), request)
    except CellError as error:
        return error.with_traceback(None)


def for_columns(
    work: Callable[[str], Item], names: list[str], rows: int, jobs: int | None
) -> dict[str, Item]:
    threads = min(jobs or os.cpu_count() or 1, MAX_THREADS)
    if threads == 1 or rows < THREADED_ROWS:
        return {name: work(name) for name in names}
    with ThreadPoolExecutor(threads) as pool:
        return dict(zip(names, pool.map(work, names), strict=True))
