"""Finding the header among a table's first rows. Imports nothing heavy."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import median_high

from reportgen.core.names import fold_name
from reportgen.data.layout.column_names import joined_names
from reportgen.data.layout.word_rows import MAX_WORD_ROWS, Row, is_word_row
from reportgen.data.markers import NOTE, is_blank, is_figure

SAMPLE_ROWS = 200
WELL_FILLED = 0.6  # a title or a row of group names fills less of the table's width
YEAR = re.compile(r"(19|20)\d\d")


@dataclass(frozen=True)
class Header:
    names: list[str]
    row: int  # the position of its last row
    names_found: int  # of the wanted ones


def find_header(rows: Sequence[Row], wanted: Collection[str], is_aligned: bool = True) -> Header:
    """Between spaces no cell can be empty, so rows of other lengths are not `is_aligned`."""
    folded = set(map(fold_name, wanted))
    top = bottom = _likeliest_row(rows, wanted)

    def lines_up(index: int) -> bool:
        return is_aligned or len(rows[index]) == len(rows[bottom])

    def names_down_to(index: int) -> list[str]:
        return joined_names(rows[top : index + 1], wanted)

    def found_in(names: Row) -> int:
        return len(folded & set(map(fold_name, names)))

    while 0 < top > bottom - MAX_WORD_ROWS and lines_up(top - 1) and _names_groups(rows, top - 1):
        top -= 1
    first = bottom
    for index in range(first + 1, min(len(rows), first + MAX_WORD_ROWS)):
        if not lines_up(index) or not (is_word_row(rows, index) or _is_year_row(rows, index)):
            break
        above, row = names_down_to(index - 1), rows[index]
        holds_wanted = found_in(row) >= max(1, found_in(above)) and _tells_apart(row, above)
        is_better = holds_wanted or found_in(row) > found_in(above)
        if not is_better and not _needs_help(above, row, folded):
            break  # a row of units
        bottom = index
    names = names_down_to(bottom)
    return Header(names, bottom, found_in(names))


def _likeliest_row(rows: Sequence[Row], wanted: Collection[str]) -> int:
    """The first well-filled row that holds the wanted names, or comes nearest to that."""
    filled = [sum(not is_blank(cell) for cell in row) for row in rows]
    # Long preambles are common and long footnotes are not, so the later rows set the width.
    counts = [count for count in filled if count] or [0]
    usual = median_high(sorted(counts[len(counts) // 2 :])[len(counts) // 4 :])
    exact, folded = set(wanted), set(map(fold_name, wanted))

    def merit(index: int) -> tuple[int, bool, bool]:
        words = [cell for cell in rows[index] if not is_figure(cell) or cell.strip() in exact]
        spans = filled[index] >= usual - 1 and len(rows[index]) >= usual > 1
        # Only an index column's name may be left out of a narrow header.
        unnamed_index = spans and is_blank(rows[index][0])
        is_full = filled[index] > WELL_FILLED * usual or unnamed_index
        return len(folded & set(map(fold_name, words))), is_full, filled[index] > 0

    best, best_merit = 0, (0, False, False)
    for index in range(len(rows)):
        if (found := merit(index)) > best_merit:
            best, best_merit = index, found
        if found[:2] == (len(folded), True):
            break
    return best


def _names_groups(rows: Sequence[Row], index: int) -> bool:
    """Whether a row above the header belongs to it. A title or a `key,value` line ends sooner."""
    row = rows[index]
    filled = [column for column, cell in enumerate(row) if not is_blank(cell)]
    if len(filled) < 2 or NOTE.match(row[filled[0]]) or row[filled[0]].rstrip().endswith(":"):
        return False
    return filled[-1] > 1 and 2 * len(row) > len(rows[index + 1])


def _is_year_row(rows: Sequence[Row], index: int) -> bool:
    """Whether a row divides the names above it by year, as in `Sales` over 2023 and 2024."""
    pairs = zip(rows[index], rows[index - 1], strict=False)
    own = [cell.strip() for cell, above in pairs if not is_blank(cell) and cell != above]
    below = [cell for row in rows[index + 1 : index + 3] for cell in row if is_figure(cell)]
    are_years = len(own) > 1 and all(map(YEAR.fullmatch, own))
    return are_years and not all(map(YEAR.fullmatch, below))


def _needs_help(names: Row, below: Row, wanted: set[str]) -> bool:
    """Whether the names are those of groups of columns, which the row below divides."""
    if _tells_apart(names, below):
        return False
    if any(is_blank(name) and not is_blank(cell) for name, cell in zip(names, below, strict=False)):
        return True
    # Names are repeated over units too. Then the wanted ones stand once, over a unit of their own.
    pairs = [(fold_name(name), fold_name(cell)) for name, cell in zip(names, below, strict=False)]
    over_wanted = [(name, cell) for name, cell in pairs if name in wanted]
    return len(over_wanted) != len(wanted) or all(cell in ("", name) for name, cell in over_wanted)


def _tells_apart(names: Row, other: Row) -> bool:
    """Whether `names` has a name of its own for each column that the other row fills."""
    filled = [column for column, cell in enumerate(other) if not is_blank(cell)]
    own = {names[column] for column in filled if column < len(names)}
    return len(own) == len(filled) and not any(map(is_blank, own))
