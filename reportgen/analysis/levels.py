"""The levels of a category that can be compared, and the rows to compare them on.

A level may mark the very rows that another input marks, as "no internet" does in each of a
customer's services. No row could change it and keep that input equal, so the two change together.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from reportgen.analysis.claims import MIN_LEVEL_ROWS, Lead, level_codes, level_lead, well_filled
from reportgen.analysis.contrasts import Probe, Setting
from reportgen.core.table import Column

MOST_ROWS, MOST_MARKS = 20_000, 20


@dataclass(frozen=True)
class Levels:
    probe: Probe  # it averages over the rows that have no shared level
    settings: list[Setting]  # that of a shared level sets the other inputs too
    names: list[str]
    partners: list[str] = field(default_factory=list)  # the inputs that share a level

    def lead(self) -> Lead:
        return level_lead(self.probe, self.probe.means(self.settings), self.names)

    def unshared(self) -> "Levels":
        kept = [at for at, setting in enumerate(self.settings) if len(setting) == 1]
        settings, names = [self.settings[at] for at in kept], [self.names[at] for at in kept]
        return Levels(self.probe, settings, names)


def levels_of(probe: Probe, name: str, reference: str | None) -> Levels:
    column = probe.fitted_part(name)
    codes, names = level_codes(column, reference)
    if column.kind != "category":
        return Levels(probe, [{name: code} for code in codes], names)
    filled = well_filled(column.level_counts()[np.array(codes) + 1])
    codes, names = [codes[at] for at in filled], [names[at] for at in filled]
    shared = _shared_levels(probe, name)
    if not shared or set(codes) <= set(shared):
        return Levels(probe, [{name: code} for code in codes], names)
    return Levels(
        replace(probe, averaged=~np.isin(column.values, list(shared))),
        [{name: code} | shared.get(code, {}) for code in codes],
        names,
        list(dict.fromkeys(other for setting in shared.values() for other in setting)),
    )


def _shared_levels(probe: Probe, name: str) -> dict[int, Setting]:
    """By the level's code, the other inputs' values that mark just its rows."""
    columns = probe.background(MOST_ROWS)
    own = columns.pop(name)
    counts = own.level_counts()
    found: dict[int, Setting] = {}
    for other in columns.values():
        matches = []
        for value, marked in _marks(other, counts):
            code = int(own.values[marked.argmax()])
            if np.array_equal(own.values == code, marked):
                matches.append((code, value))
        # With more than one, the column restates this one, and overlaps it as a whole.
        if len(matches) == 1:
            ((code, value),) = matches
            found.setdefault(code, {})[other.name] = value
    return found


def _marks(column: Column, sizes: np.ndarray) -> list[tuple[Any, np.ndarray]]:
    """Its values that have a term of their own and one of these counts, each with its rows."""
    sizes = sizes[sizes >= MIN_LEVEL_ROWS]
    if column.kind == "category":
        codes = np.flatnonzero(np.isin(column.level_counts(), sizes)) - 1
        return [(int(code), column.values == code) for code in codes[:MOST_MARKS]]
    marks = [(np.nan, column.missing())]
    ends = np.fmin.reduce(column.values), np.fmax.reduce(column.values)
    if np.isin(column.values, ends).all():
        marks += [(end, column.values == end) for end in ends]
    return [(value, marked) for value, marked in marks if np.count_nonzero(marked) in sizes]
