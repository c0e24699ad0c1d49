"""Matching what a user typed to the names that exist."""

import difflib
import unicodedata
from collections.abc import Collection

from reportgen.core.personal import are_cells

MAX_LISTED = 12


def fold_name(name: str) -> str:
    """The name without differences of case, spacing or Unicode form."""
    name = name.replace("\u200b", "")  # a space of no width, as in a name copied from a chat
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def find_name(typed: str, names: Collection[str]) -> str | None:
    """The one name that `typed` means, or None where none or several fit."""
    if typed in names:
        return typed
    folded = fold_name(typed)
    matches = [name for name in names if fold_name(name) == folded]
    return matches[0] if len(matches) == 1 else None


def suggest_column(typed: str, names: Collection[str]) -> str:
    """As `suggest`, but a table that has lost its header does not have a row quoted."""
    offer = suggest(typed, names)
    if offer.startswith("Choose") and are_cells(names):
        return "Its first row looks like data. Add a header, or set data.header_row."
    return offer


def suggest(typed: str, names: Collection[str]) -> str:
    """A sentence offering the nearest names, or else the choices."""
    folded = {name: fold_name(name) for name in names}
    nearest = difflib.get_close_matches(fold_name(typed), set(folded.values()), n=1)
    if nearest:
        offers = " or ".join(f"'{name}'" for name in names if folded[name] == nearest[0])
        return f"Did you mean {offers}?"
    listed = ", ".join(name[:60] for name in list(names)[:MAX_LISTED])
    more = f" and {len(names) - MAX_LISTED:,} more" if len(names) > MAX_LISTED else ""
    return f"Choose from: {listed}{more}." if names else "There is nothing to choose from."
