"""Matching what a user typed to the names that exist."""

import difflib
import heapq
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from itertools import pairwise

from reportgen.core.personal import are_cells

MAX_LISTED = 12
MAX_COMPARED = 200  # names that difflib weighs, at some 30 microseconds each


def fold_name(name: str) -> str:
    """The name without differences of case, spacing or Unicode form."""
    name = name.replace("\u200b", "")  # a space of no width, as in a name copied from a chat
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def find_name(typed: str, names: Collection[str]) -> str | None:
    """The one name that `typed` means, or None where none or several fit."""
    if typed in names:
        return typed
    matches = _spellings(tuple(names)).get(fold_name(typed), [])
    return matches[0] if len(matches) == 1 else None


@lru_cache(maxsize=4)  # one table's names are searched for each name in a config
def _spellings(names: tuple[str, ...]) -> dict[str, list[str]]:
    by_fold: dict[str, list[str]] = {}
    for name in names:
        by_fold.setdefault(fold_name(name), []).append(name)
    return by_fold


def suggest_column(typed: str, names: Collection[str]) -> str:
    """As `suggest`, but a table that has lost its header does not have a row quoted."""
    offer = suggest(typed, names)
    if offer.startswith("Choose") and are_cells(names):
        return "Its first row looks like data. Add a header, or set data.header_row."
    return offer


def suggest(typed: str, names: Collection[str]) -> str:
    """A sentence offering the nearest names, or else the choices."""
    folded, spellings = fold_name(typed), _spellings(tuple(names))
    nearest = difflib.get_close_matches(folded, shortlist(folded, spellings), n=1)
    if nearest:
        offers = " or ".join(f"'{name}'" for name in spellings[nearest[0]])
        return f"Did you mean {offers}?"
    listed = ", ".join(name[:60] for name in list(names)[:MAX_LISTED])
    more = f" and {len(names) - MAX_LISTED:,} more" if len(names) > MAX_LISTED else ""
    return f"Choose from: {listed}{more}." if names else "There is nothing to choose from."


def shortlist(typed: str, names: Collection[str]) -> list[str]:
    """Those of many names that share the most pairs of letters with `typed`, for their length."""
    if len(names) <= MAX_COMPARED:
        return list(names)
    pairs = set(pairwise(typed))

    def likeness(name: str) -> float:
        return len(pairs.intersection(pairwise(name))) / (1 + len(typed) + len(name))

    return heapq.nlargest(MAX_COMPARED, names, key=likeness)
