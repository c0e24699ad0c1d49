"""A category whose levels are ranges of another input, as a study's phases are of its weeks."""

import numpy as np

from reportgen.analysis.contrasts import Probe
from reportgen.core.table import Floats, Rows

MOST_ROWS, FEWEST_ROWS = 20_000, 5  # in fewer, two levels may lie apart by chance


def banded_input(probe: Probe, name: str) -> str | None:
    """No row can change its level and keep that input, so a difference is a step in its trend."""
    columns = probe.background(MOST_ROWS, [name, *probe.fit.inputs])
    own = columns.pop(name)
    if own.kind != "category":
        return None
    for other in columns.values():
        if other.kind in ("number", "date") and not probe.reads_as_levels(other.name):
            known = ~(own.missing() | other.missing())
            if _are_ranges(own.values[known], other.values[known]):
                return other.name
    return None


def _are_ranges(codes: Rows, values: Floats) -> bool:
    _, levels, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    if np.count_nonzero(sizes >= FEWEST_ROWS) < 2:
        return False
    lows, highs = np.full(len(sizes), np.inf), np.full(len(sizes), -np.inf)
    np.minimum.at(lows, levels, values)
    np.maximum.at(highs, levels, values)
    order = lows.argsort()
    return bool((lows < highs).any() and (highs[order][:-1] < lows[order][1:]).all())
