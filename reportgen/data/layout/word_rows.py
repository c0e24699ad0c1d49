"""Rows of names or units that stand above the data. Imports nothing heavy."""

import re
from collections.abc import Sequence

from reportgen.data.markers import is_figure, lacks_quantity

Row = Sequence[str]

MAX_WORD_ROWS = 5
ROWS_COMPARED = 30
COLUMNS_COMPARED = 200
LETTERED = re.compile(r"\d\s?[^\W\d]+\s*$")


def holds_figures(rows: Sequence[Row], column: int) -> bool:
    cells = [row[column] for row in rows if column < len(row) and not lacks_quantity(row[column])]
    return 2 * sum(map(is_figure, cells)) > len(cells)


def is_word_row(rows: Sequence[Row], index: int) -> bool:
    """Whether a row has words where the data below it has figures, and no figure of its own."""
    if index + 1 >= len(rows) or len(row := rows[index][:COLUMNS_COMPARED]) < 2:
        return False
    figures = [column for column, cell in enumerate(row) if is_figure(cell)]
    if not all(LETTERED.search(row[column]) for column in figures):
        return False
    below = rows[index + 1 : index + 1 + ROWS_COMPARED]
    data = [each for each in below if any(map(is_figure, each[:COLUMNS_COMPARED]))]
    values = [cell.partition(": ")[0] for cell in row]  # `: c` is no value, with a status
    words = [column for column, cell in enumerate(values) if not lacks_quantity(cell)]
    over_figures = [column for column in words if holds_figures(data, column)]
    # `1000 t` is a unit only in the company of words. Otherwise it is a value, as `1.02 e` is.
    if figures == over_figures:
        return False
    # A word that also occurs lower down, or stands over text, is a value of a real row.
    if any(row[column] in other[column : column + 1] for column in words for other in data):
        return False
    over_text = [c for c in words if c not in over_figures and not re.match(r"[(\[]", row[c])]
    return len(over_figures) > (1 if over_text else 0)
