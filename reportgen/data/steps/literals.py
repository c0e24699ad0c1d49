"""Telling a misspelt level in an expression from one that is only absent."""

import difflib
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from reportgen.core.names import fold_name, shortlist, suggest
from reportgen.data.steps.walker import Unmatched

NEARLY_THE_SAME = 0.75


def check_literals(unmatched: list[Unmatched], is_where: bool) -> None:
    """A level to be left out, or to be flagged, may well be absent tonight. A slip is not."""
    neighbours_of = cache(_Neighbours)
    for found in unmatched:
        word, text = found.literal.word, found.text
        selects = is_where and not found.excludes
        owner = f"'{text.node.word}'" if text.node.kind == "column" else "what it is compared with"
        if text.private:
            if selects:
                raise found.literal.error(f"this is no value of {owner}. Check its spelling.")
            continue
        near = neighbours_of(text.levels).near(word)
        if near or selects:
            offer = suggest(word, near or text.levels)
            if text.node.kind == "column" and len(text.levels) > len(text.values) / 2 and not near:
                offer = "Check its spelling."  # identifiers and free text are never listed
            raise found.literal.error(f"'{word}' is no value of {owner}. {offer}")


class _Neighbours:
    def __init__(self, levels: Sequence[str]) -> None:
        self._by_outline: dict[tuple[str, ...], dict[str, list[str]]] = defaultdict(dict)
        for level in levels:
            folded = fold_name(level)
            self._by_outline[_outline(folded)].setdefault(folded, []).append(level)

    def near(self, word: str) -> list[str]:
        """The levels that the word may be a slip for."""
        typed = fold_name(word)
        alike = self._by_outline[_outline(typed)]
        close = (each for each in shortlist(typed, alike) if _is_close(typed, each))
        return [level for each in close for level in alike[each]]


def _outline(folded: str) -> tuple[str, ...]:
    """What a slip keeps: 'Test' is none for 'West', nor 'Store 13' for 'Store 12'."""
    return folded[:1], *re.findall(r"\d+", folded)


def _is_close(typed: str, level: str) -> bool:
    matcher = difflib.SequenceMatcher(None, typed, level)
    return matcher.quick_ratio() >= NEARLY_THE_SAME and matcher.ratio() >= NEARLY_THE_SAME
