"""The names that a header's cells give their columns. Imports nothing heavy."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence

from reportgen.core.errors import DataError
from reportgen.core.names import fold_name
from reportgen.data.layout.word_rows import Row
from reportgen.data.markers import CURRENCY, UNIT, is_blank

MAX_COLUMNS = 100_000
ONLY_A_UNIT = re.compile(rf"\(.*\)|\[.*\]|%|{CURRENCY}")


def joined_names(rows: Sequence[Row], wanted: Collection[str]) -> list[str]:
    """Each column's name nearest the data, after those above it where it would be repeated."""
    if len(rows) == 1:
        return list(rows[0])
    width = max(map(len, rows))
    cells = [[_cell(row, column) for column in range(width)] for row in rows]
    asked_for = set(map(fold_name, wanted))
    names = []
    for stack in zip(*cells, strict=True):
        words = [cell for cell in stack if cell]
        if len(words) > 1 and _is_unit(words[-1]) and fold_name(words[-1]) not in asked_for:
            words.pop()
        names.append(words[-1] if words else "")
    for groups in reversed(_spread(cells)):
        for columns in _repeated(names):
            if len({groups[column] for column in columns}) > 1:
                for column in columns:
                    if not names[column].startswith(groups[column]):
                        names[column] = f"{groups[column]} {names[column]}"
    return names


def _cell(row: Row, column: int) -> str:
    return "" if column >= len(row) or is_blank(row[column]) else row[column].strip()


def _is_unit(word: str) -> bool:
    # W, L, Day and Year are names as often as units.
    return bool(ONLY_A_UNIT.fullmatch(word) or (UNIT.fullmatch(word) and len(word) == 2))


def _spread(cells: list[list[str]]) -> list[list[str]]:
    """The rows with each group's name over all its columns, as a merged cell shows it."""
    spread = [list(row) for row in cells]
    for level, row in enumerate(spread[:-1]):
        for column in range(1, len(row)):
            in_same_group = all(above[column] == above[column - 1] for above in spread[:level])
            if not row[column] and in_same_group:
                row[column] = row[column - 1]
    return spread


def _repeated(names: list[str]) -> list[list[int]]:
    columns = defaultdict(list)
    for column, name in enumerate(names):
        columns[name].append(column)
    return [each for name, each in columns.items() if name and len(each) > 1]


def unique_names(header: Sequence[str]) -> list[str]:
    """The names that configs and reports use: trimmed, never empty and never repeated."""
    cleaned = [
        f"column {position}" if is_blank(cell) else unicodedata.normalize("NFC", cell).strip()
        for position, cell in enumerate(header, 1)
    ]
    taken, copies, names = set(cleaned), dict.fromkeys(cleaned, 0), []
    for name in cleaned:
        copies[name] += 1
        if copies[name] > 1:
            while f"{name} ({copies[name]})" in taken:
                copies[name] += 1
            name = f"{name} ({copies[name]})"
            taken.add(name)
        names.append(name)
    return names


def is_unnamed(name: str) -> bool:
    """Whether the name is one that a program made up for a column that had none."""
    return re.fullmatch(r"column \d+|Unnamed: [\d.]+|__index_level_\d+__", name) is not None


def check_width(columns: int, source_name: str) -> None:
    if columns > MAX_COLUMNS:
        raise DataError(
            f"{source_name}: has {columns:,} columns; the limit is {MAX_COLUMNS:,}. "
            "Keep only the columns you need, one row to a line."
        )
