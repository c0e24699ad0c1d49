"""Names for a workbook's sheets, within Excel's rules."""

import itertools
import re
from collections.abc import Iterable

LONGEST = 31  # in UTF-16 units
RESERVED = "history"
_FORBIDDEN = r"[\[\]:*?/\\\x00-\x1f\ufffe\uffff]"


def sheet_names(titles: Iterable[str]) -> list[str]:
    """No two are alike in either case; a repeat is numbered."""
    names, taken = [], {RESERVED}
    for title in titles:
        allowed = " ".join(re.sub(_FORBIDDEN, " ", title).split()).strip("' ") or "-"
        endings = itertools.chain([""], (f" ({number})" for number in itertools.count(2)))
        tries = (_shortened(allowed, LONGEST - len(ending)) + ending for ending in endings)
        names.append(next(name for name in tries if name.casefold() not in taken))
        taken.add(names[-1].casefold())
    return names


def _shortened(text: str, room: int) -> str:
    """From the middle, since names differ at the end."""
    short, kept = text, room
    while len(short.encode("utf-16-le", "replace")) > 2 * room:
        kept -= 1
        tail = kept // 3
        short = f"{text[: kept - tail].rstrip()}…{text[-tail:].lstrip()}"
    return short
