"""Formats that leave out empty cells, so that a small file can stand for a vast table."""

from reportgen.core.errors import DataError

MAX_CELLS = 20_000_000
SPARSE = 0.01  # of the cells are written


def is_sparse(cells: int, written: int) -> bool:
    return written < SPARSE * cells


def check_sparse(rows: int, columns: int, written: int, source_name: str) -> None:
    if rows * columns > MAX_CELLS and is_sparse(rows * columns, written):
        raise DataError(
            f"{source_name}: {rows:,} of its rows fill under {SPARSE:.0%} of their {columns:,} "
            f"columns; the limit for such a table is {MAX_CELLS:,} cells. Keep only the columns "
            "you need."
        )
