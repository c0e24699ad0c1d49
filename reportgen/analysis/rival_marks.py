"""0/1 columns that exclude each other, as one category spread over several columns does."""

from typing import Any

import numpy as np

from reportgen.analysis.contrasts import Probe
from reportgen.analysis.sampling import spread_out
from reportgen.core.result import ColumnSummary, DataSummary
from reportgen.core.table import Columns, Floats

EXPECTED_TOGETHER, BEYOND_CHANCE = 5, 20  # rows by chance, for having none to mean something
MOST_MARKS, MOST_ROWS = 60, 20_000


def rival_facts(probe: Probe, name: str, columns: Columns, data: DataSummary) -> dict[str, Any]:
    """Holding its rivals at 0, a mark is compared with the rows that have none of them."""
    if not _is_a_mark(data.column(name)):
        return {}
    marks = [each.name for each in data.columns if each.role == "feature" and _is_a_mark(each)]
    marks = [name, *[each for each in marks if each != name][:MOST_MARKS]]
    rows = spread_out(len(columns[name].values), MOST_ROWS)
    marked = np.array([columns[each].values[rows] == 1 for each in marks], float)
    together = marked @ marked.T
    sizes = together.diagonal()
    own = _widest_set(together, 0)

    def misses_by_chance(at: int) -> bool:
        """It is part of a wider set, as a branch that happens to have no manager is."""
        has_other_rivals = np.count_nonzero(together[at] == 0) >= len(own)
        if not has_other_rivals or sizes[0] * sizes[at] >= BEYOND_CHANCE * len(rows):
            return False
        return bool(sizes[_widest_set(together, at)].sum() > sizes[own].sum())

    rivals = [at for at in own[1:] if not misses_by_chance(at)]
    if sizes[0] * sizes[rivals].sum() < EXPECTED_TOGETHER * len(rows):
        return {}
    names = [marks[at] for at in sorted(rivals)]
    held = [each for each in names if _is_in_the_fit(probe, each)]
    is_whole = sizes[0] + sizes[rivals].sum() == len(rows)
    versus = [each for each in names if each not in held] if is_whole else []
    return {"rivals": held, "versus": versus} if held else {}


def _widest_set(together: Floats, mark: int) -> list[int]:
    """The mark, then those that share no row with it or each other and cover the most rows."""
    sizes = together.diagonal()
    apart = [int(at) for at in np.argsort(-sizes) if at != mark and not together[mark, at]]
    widest = [mark]
    for seed in apart:
        found, is_met = [mark, seed], together[seed] > 0
        for at in apart:
            if at != seed and not is_met[at]:
                found.append(at)
                is_met |= together[at] > 0
        if sizes[found].sum() > sizes[widest].sum():
            widest = found
    return widest


def _is_a_mark(column: ColumnSummary) -> bool:
    return (column.distinct, column.min, column.max) == (2, 0, 1)


def _is_in_the_fit(probe: Probe, name: str) -> bool:
    """Of a whole set of marks, one is set aside."""
    if name not in probe.fit.inputs:
        return False
    without, with_it = probe.means([{name: 0.0}, {name: 1.0}]).values
    return bool(without != with_it)
