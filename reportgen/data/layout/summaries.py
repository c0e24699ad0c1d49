"""Totals, subtotals and statistics that only the target's numbers tell from real rows."""

import re
from collections.abc import Iterable
from itertools import takewhile

import numpy as np
from numpy.typing import ArrayLike

from reportgen.core.table import Column, Floats
from reportgen.data.arrays import Mask
from reportgen.data.layout.tidy import EDGE_ROWS, edge_rows
from reportgen.data.raw import RawTable

MIN_SUMMED = 5  # among fewer rows, one may equal the sum of the rest by chance
MAX_LEVELS = 10_000
SUM = re.compile(r"(?i)\b(sub)?tota(ls?|le|al)\b|\bsumm?e?\b|ergebnis|[합소총] ?계|^계$|요약$")
MEAN = re.compile(r"(?i)(mean|average|avg|all|overall|mittelwert|평 ?균|전체)\W?")
STATISTIC = re.compile(
    rf"{MEAN.pattern}|(sd|sem?|std|(std?|standard)[. ]*(dev(iation)?|err(or)?)|var(iance)?"
    r"|m(in|ax)(imum)?|median|count|sum|total|표준 ?편차|최[소대솟댓]값?|중앙값|합 ?계)\W?"
)


def summary_rows(target: Column, columns: Iterable[Column], raw: RawTable) -> Mask:
    others = [column for column in columns if column is not target]
    found = np.zeros(len(raw), bool)
    if len(raw) <= MIN_SUMMED:
        return found
    is_hand_made = raw.source.format in ("text", "spreadsheet", "html")
    last_rows = edge_rows(raw, max(0, len(raw) - EDGE_ROWS)) if is_hand_made else [()]
    first_row = edge_rows(raw, 0)[0] if is_hand_made else ()
    with np.errstate(all="ignore"):
        for labels in zip(*last_rows, strict=True):
            found[len(raw) - _closing_statistics(target.values, labels) :] = True
        for column in others:
            if column.levels or column.reading.stray_cells:
                found |= _subtotals(target.values, column)
        for row, cells in ((0, first_row), (-1, last_rows[-1])):
            # A row that sums the target needs one more sign of being no real row.
            found[row] |= _sums_the_rest(target, row) and (
                any(map(SUM.search, cells))
                or any(_sums_the_rest(each, row) or _is_only_gap(each, row) for each in others)
            )
    return found


def _sums_the_rest(column: Column, row: int) -> bool:
    if column.kind != "number":
        return False
    value, rest = column.values[row], np.delete(column.values, row)
    # In a centred column, every value is the sum of the others, but for its sign.
    return bool(abs(value) > np.fmax.reduce(np.abs(rest)) and _agree(np.nansum(rest), value))


def _is_only_gap(column: Column, row: int) -> bool:
    missing = column.missing()
    return bool(missing[row] and missing.sum() == 1)


def _closing_statistics(target: Floats, labels: tuple[str, ...]) -> int:
    """How many last rows are such as Mean, SD and Max, if that mean is truly the target's."""
    closing = list(takewhile(STATISTIC.fullmatch, reversed(labels)))
    means = [-back for back, label in enumerate(closing, 1) if MEAN.fullmatch(label)]
    if not means or any(labels.count(label) > 1 for label in closing):
        return 0
    above = target[: -len(closing)]
    if len(above := above[~np.isnan(above)]) < MIN_SUMMED:
        return 0
    is_mean = np.abs(target[means] - above.mean()) <= 0.01 * above.std()
    return len(closing) if is_mean.any() else 0


def _subtotals(target: Floats, column: Column) -> Mask:
    """Rows such as `East Total`, if each one sums the rows between it and a neighbouring one."""
    none = np.zeros(len(target), bool)
    if column.levels:
        codes = [code for code, level in enumerate(column.levels[:MAX_LEVELS]) if SUM.search(level)]
        marked = np.isin(column.values, codes) if codes else none
    else:
        marked = column.missing()  # among numbers or dates, the label was a stray word
    rows = np.flatnonzero(marked)
    if not 2 <= len(rows) <= len(target) // 3 + 1:
        return none
    sums = np.bincount(marked.cumsum(), np.where(marked, 0, np.nan_to_num(target)))
    stated = target[rows]
    is_grand = _agree(sums.sum(), stated)
    for groups in (sums[:-1], sums[1:]):  # the rows above each, or below it
        fits = _agree(groups, stated)
        if (fits | is_grand).all() and np.count_nonzero(stated[fits]) >= 2:
            return marked
    return none


def _agree(computed: ArrayLike, stated: Floats) -> Mask:
    return np.isclose(computed, stated, rtol=1e-6, atol=0)
