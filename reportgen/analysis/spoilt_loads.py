"""New rows that a faulty job made: a batch that came twice, or an input stuck at one value."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.analysis.sampling import first_places
from reportgen.core.findings import LoadFault
from reportgen.core.result import Result
from reportgen.core.table import Column, Dataset, Floats, Rows
from reportgen.features.identity import Keys, row_keys

BEYOND_CHANCE = 1e-8  # real rows come in clumps, so this is far below the alarms' own rate
MIN_ROWS, LEAST_SHARE = 10, 0.1  # of the new rows, which may be those of several held nights
REPEATS_RATIO, UNSEEN_TWINS = 2, 2
STRETCH_RATIO = 3
IN_BLOCKS = 0.5  # of the changes from row to row that its values would make if shuffled


def is_loaded_twice(repeats: Keys, added: int, rows: int, earlier: Keys) -> bool:
    """Whether far more of the added rows repeat another than the last run's twins foretell.

    `repeats` are the keys of those that do, and `earlier` those of the last run, sorted.
    """
    unlike = len(np.unique(repeats))  # one common row many times over is no batch
    if unlike < max(MIN_ROWS, LEAST_SHARE * added):
        return False
    copies = _Stretches.of(earlier).lengths
    growth = max((rows - added / 2) / len(earlier), 1)  # among more rows, more have a twin
    usual = growth * (copies[copies > 1].sum() + UNSEEN_TWINS) / len(earlier)
    if unlike < REPEATS_RATIO * usual * added:
        return False
    return bool(special.bdtrc(unlike - 1, added, usual) < BEYOND_CHANCE)


def stuck_inputs(
    dataset: Dataset, before: Result, new: Rows, times: Floats | None
) -> dict[str, Rows]:
    """The inputs that mattered and always varied, with the new rows in which they do not."""
    arrivals = _arrivals(len(dataset.y), new, times)
    found = {}
    for column in _watched(dataset, before) if arrivals else []:
        stretches = [_stuck_rows(column, *each) for each in arrivals]
        old, rows = arrivals[0][0], stretches[0]
        if all(map(len, stretches)) and not _describes_one_group(dataset, column, old, rows):
            found[column.name] = rows
    return found


def fault_in(dataset: Dataset, rows: Rows, column: str | None = None) -> LoadFault:
    values = {"rows": len(rows), "places": first_places(dataset.table, rows)}
    return LoadFault(kind="stuck" if column else "twice", column=column, values=values)


def _watched(dataset: Dataset, before: Result) -> list[Column]:
    mattered = {each.column for each in before.drivers if each.stated}
    mattered |= {before.focus.column} if before.focus else set()
    mattered -= {dataset.arrangement.time, *dataset.arrangement.time_parts}
    return [each for each in dataset.modelled[1:] if each.name in mattered and each.kind != "date"]


def _describes_one_group(dataset: Dataset, column: Column, old: Rows, rows: Rows) -> bool:
    """The rows may be all one shop's, or a new level's, with whatever never varies within one."""
    keys = dataset.arrangement.groups, *dataset.arrangement.series
    for key in dataset.columns.values():
        if key.kind != "category" and key.name not in keys:
            continue
        own, earlier = np.unique(key.values[rows]), key.values[old]
        if len(own) == 1 and (key.name in keys or own[0] not in earlier):
            pairs = row_keys([key.take(old), column.take(old)])
            if len(np.unique(pairs)) == len(np.unique(earlier)):
                return True
    return False


def _arrivals(count: int, new: Rows, times: Floats | None) -> list[tuple[Rows, Rows]]:
    """The old rows and those that came after them, in each order that they may have come in.

    New rows among the old ones were restated, or their order tells nothing of the loads.
    """
    old = np.delete(np.arange(count), new)
    if not len(old):
        return []
    found = [(old, new[new > old[-1]]), (old, new[new < old[0]])]
    if times is not None:
        later = new[times[new] >= times[old].max()]
        first, then = (rows[np.argsort(times[rows], kind="stable")] for rows in (old, later))
        found.append((first, then))
    return [each for each in found if len(each[1]) >= max(MIN_ROWS, LEAST_SHARE * len(new))]


@dataclass(frozen=True)
class _Stretches:
    """Of neighbouring rows with one value."""

    values: np.ndarray
    starts: Rows
    lengths: Rows

    @classmethod
    def of(cls, values: np.ndarray) -> "_Stretches":
        starts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
        return cls(values[starts], starts, np.diff(starts, append=len(values)))


def _stuck_rows(column: Column, old: Rows, new: Rows) -> Rows:
    is_blank, least = column.missing(), max(MIN_ROWS, LEAST_SHARE * len(new))
    old, new = old[~is_blank[old]], new[~is_blank[new]]
    if min(len(old), len(new)) < MIN_ROWS:
        return new[:0]
    now = _Stretches.of(column.values[new])
    at = now.lengths.argmax()
    if (length := now.lengths[at]) < least or _comes_in_blocks(column.values[old]):
        return new[:0]
    past = _Stretches.of(column.values[old])
    own = past.lengths[past.values == now.values[at]]
    chance = len(new) * _chance_of(length, own if len(own) >= MIN_ROWS else past.lengths)
    if length < STRETCH_RATIO * past.lengths.max() or chance > BEYOND_CHANCE:
        return new[:0]
    return new[now.starts[at] :][:length]


def _comes_in_blocks(values: Floats) -> bool:
    """As a season, a batch's label, the day's weather or a sorted column does."""
    shares = np.unique(values, return_counts=True)[1] / len(values)
    return bool(np.mean(values[1:] != values[:-1]) <= IN_BLOCKS * (1 - shares @ shares))


def _chance_of(length: int, lengths: Rows) -> float:
    """That a stretch lasts so long, where the chance of ending is known only from these."""
    stays, ends = lengths.sum() - len(lengths) + 1, len(lengths)
    return float(np.exp(special.betaln(stays + length - 1, ends) - special.betaln(stays, ends)))
