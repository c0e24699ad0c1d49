"""Cells that stand for no value."""

import re

MISSING = frozenset(
    {"", "?", "-", "--", "–", "—", "n/a", "n.a.", "nan", "null", "<na>", "\\n", "#n/a"}
    | {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
# Real levels in a text column (North America, no garage), but never a number or a date.
MISSING_QUANTITY = MISSING | {"na", "none", "nil", "nat", ".", "..", "...", "-nan", "missing"}

# A spreadsheet that re-saves a semicolon file pads its lines with commas.
BLANK = r"^[\s,;]*$"
_BLANK = re.compile(BLANK)
_FIGURE = re.compile(r"[^\w#]{0,3}\d[\d\W]*(?:[eET][\d\W]+Z?)?")


def is_blank(cell: str) -> bool:
    return _BLANK.match(cell) is not None


def is_figure(cell: str) -> bool:
    """Whether the cell looks like a number or a date, rather than a name or a remark."""
    return len(cell) < 100 and _FIGURE.fullmatch(cell.strip()) is not None


def lacks_quantity(cell: str) -> bool:
    return cell.strip().casefold() in MISSING_QUANTITY
