"""Typing many columns at once, with each failure kept until it is known to matter."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

from reportgen.core.parallel import core_count
from reportgen.core.table import Column
from reportgen.data.arrays import among
from reportgen.data.cells.columns import read_column
from reportgen.data.cells.request import CellError, Request
from reportgen.data.markers import UNCALCULATED
from reportgen.data.raw import RawTable, Variable

ColumnOrError = Column | CellError
Item = TypeVar("Item")

THREADED_ROWS = 50_000  # shorter columns spend their time in Python, where threads do not help
MAX_THREADS = 8  # each holds a column's working copies


def read_or_error(table: RawTable, position: int, request: Request) -> ColumnOrError:
    cells = table.column(position)
    if table.source.format == "spreadsheet" and (idle := among(cells, [UNCALCULATED])).any():
        problem = (
            "its formula was never calculated. Open the workbook in a spreadsheet, and save it."
        )
        return CellError(int(idle.argmax()), problem)
    if variable := table.variables.get(table.header[position]):
        request = _described(request, variable)
    try:
        return read_column(cells, request)
    except CellError as error:
        return error.with_traceback(None)


def _described(request: Request, variable: Variable) -> Request:
    kind = request.kind or ("category" if variable.is_category else None)
    markers = tuple(dict.fromkeys([*request.markers, *variable.missing]))
    return replace(request, kind=kind, markers=markers, variable=variable)


def for_columns(
    work: Callable[[str], Item], names: list[str], rows: int, jobs: int | None
) -> dict[str, Item]:
    threads = min(core_count(jobs) if rows >= THREADED_ROWS else 1, MAX_THREADS)
    if threads == 1:
        return {name: work(name) for name in names}
    with ThreadPoolExecutor(threads) as pool:
        return dict(zip(names, pool.map(work, names), strict=True))
