"""Finding the header among a table's first rows. Imports nothing heavy."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from statistics import median_high

from reportgen.core.errors import DataError
from reportgen.core.names import fold_name
from reportgen.data.markers import is_blank, is_figure

SAMPLE_ROWS = 200
MAX_COLUMNS = 100_000
WELL_FILLED = 0.6  # a title or a row of group names fills less of the table's width

TOTAL = re.compile(
    r"(?i)(?:(?P<sum>(?:grand |sub-? ?)?totals?|sum|summe|gesamt|totale?s?|합 ?계|총 ?계|소 ?계"
    r"|총 ?합계?|계)|average|avg|mean|median|평 ?균)(?: ?\(.*\))?\W?"
)
NOTE = re.compile(r"(?i)[*※†©]|#(?![\w/]+[!?]?$)|(?:sources?|notes?|출처|자료|주|비고|단위) ?[:)]")


def find_header(rows: Sequence[Sequence[str]], wanted: Collection[str]) -> tuple[int, int]:
    """The header's position, and how many of the wanted names it holds."""
    filled = [sum(not is_blank(cell) for cell in row) for row in rows]
    # Long preambles are common and long footnotes are not, so the later rows set the width.
    counts = [count for count in filled if count] or [0]
    usual = median_high(sorted(counts[len(counts) // 2 :])[len(counts) // 4 :])
    folded = set(map(fold_name, wanted))

    def merit(index: int) -> tuple[int, bool, bool]:
        words = [cell for cell in rows[index] if not is_figure(cell) or cell in wanted]
        spans = filled[index] >= usual - 1 and len(rows[index]) >= usual > 1
        # Only an index column's name may be left out of a narrow header.
        unnamed_index = spans and is_blank(rows[index][0])
        is_full = filled[index] > WELL_FILLED * usual or unnamed_index
        return len(folded & set(map(fold_name, words))), is_full, filled[index] > 0

    best = (0, (0, False, False))
    for index in range(len(rows)):
        if (found := merit(index)) > best[1]:
            best = index, found
        if found[:2] == (len(folded), True):
            break
    return best[0], best[1][0]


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
