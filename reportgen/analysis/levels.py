"""The levels of a category that can be compared, and the rows to compare them on.

A level may mark the very rows that another input marks, as "no internet" does in each of a
customer's services. No row could change it and keep that input equal, so the two change together.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.analysis.claims import MIN_LEVEL_ROWS, Lead, level_codes, level_lead, well_filled
from reportgen.analysis.contrasts import Probe, Setting
from reportgen.core.table import Column

MOST_ROWS, MOST_MARKS = 20_000, 20


@dataclass(frozen=True)
class Levels:
    probe: Probe
    settings: list[Setting]
    names: list[str]

    def lead(self) -> Lead:
        return level_lead(self.probe, self.probe.means(self.settings), self.names)

    def unshared(self) -> "Levels":
        kept = [at for at, setting in enumerate(self.settings) if len(setting) == 1]
        settings, names = [self.settings[at] for at in kept], [self.names[at] for at in kept]
        return Levels(self.probe, settings, names)


def levels_of(probe: Probe, name: str, reference: str | None) -> Levels:
    column = probe.fitted_part(name)
    codes, names = level_codes(column, reference)
    if column.kind == "category":
        filled = well_filled(column.level_counts()[np.array(codes) + 1])
        codes, names = [codes[at] for at in filled], [names[at] for at in filled]
    settings = level_settings(probe, name, codes)
    probe = short_of_shared(probe, settings)
    kept = probe.comparable(settings)
    return Levels(probe, [settings[at] for at in kept], [names[at] for at in kept])


def level_settings(probe: Probe, name: str, codes: Sequence[Any]) -> list[Setting]:
    """Each sets the column, and then any inputs that share the level."""
    shared = _shared_levels(probe, name) if probe.fitted_part(name).kind == "category" else {}
    if set(codes) <= set(shared):  # no rows would be left to compare them on
        shared = {}
    return [{name: code} | shared.get(code, {}) for code in codes]


def short_of_shared(probe: Probe, settings: list[Setting]) -> Probe:
    """It averages over the rows that have no shared level, since they could have any other."""
    name = next(iter(settings[0]))
    if shared := [setting[name] for setting in settings if len(setting) > 1]:
        return replace(probe, averaged=~np.isin(probe.fitted_part(name).values, shared))
    return probe


def moved_along(settings: list[Setting]) -> list[str]:
    """The inputs that change with the column."""
    return list(dict.fromkeys(name for setting in settings for name in list(setting)[1:]))


def _shared_levels(probe: Probe, name: str) -> dict[int, Setting]:
    """By the level's code, the other inputs' values that mark just its rows."""
    columns = probe.background(MOST_ROWS, [name, *probe.fit.inputs])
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
