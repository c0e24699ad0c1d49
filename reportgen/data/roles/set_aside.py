"""Which columns are of no use to a model, and why."""

import numpy as np

from reportgen.core.reading import Role
from reportgen.core.table import Column, Floats
from reportgen.data.cells.labels import is_prose
from reportgen.data.layout.column_names import is_unnamed
from reportgen.data.roles import name_hints
from reportgen.data.roles.years import counts_periods

MOSTLY, ENOUGH_VALUES = 0.5, 50
ALWAYS = 0.98
NEARLY_UNIQUE = 0.9
MOSTLY_UNIQUE = 0.8  # as for any short text
MIN_ROWS_FOR_A_UNIT = 20
NOT_IDS = ("paid", "bid", "acid", "humid", "liquid", "fluid", "solid", "lipid", "covid")
# These also name real quantities (a price index, the number of staff), so the values must count.
COUNTER_WORDS = {"index", "idx", "row", "rownum", "rownames", "no", "nr", "num", "number", "seq"}
COUNTER_WORDS |= {"order", "instant", "obs", "observation", "record", "case", "sno", "순번", "연번"}


def reason_to_set_aside(column: Column, missing: int, y: Floats | None = None) -> Role | None:
    """Without the target `y`, no column that is mostly blank can be cleared for use."""
    rows = len(column.values)
    if missing == rows:
        return "empty"
    if column.kind == "text":
        return "free_text" if is_prose(column.levels, words=3) else "identifier"
    if missing > MOSTLY * rows and (y is None or not _has_enough_left(column, y)):
        return "mostly_empty"
    # In a category, a blank is a level of its own: "x" or nothing is a flag.
    if is_constant(column) and not (column.kind == "category" and missing):
        return "constant"
    return "identifier" if _is_identifier(column) else None


def _has_enough_left(column: Column, y: Floats) -> bool:
    """A date that most rows lack orders nothing. A reason for leaving is filled in afterwards."""
    blank = column.missing()
    if column.kind == "date" or np.count_nonzero(~blank) < ENOUGH_VALUES:
        return False
    return not (_has_a_target_of_its_own(blank, y) or _has_a_target_of_its_own(~blank, y))


def _has_a_target_of_its_own(rows: np.ndarray, y: Floats) -> bool:
    """One that these rows nearly all have, and most others lack."""
    has_it = y == np.median(y[rows])
    return bool(has_it[rows].mean() >= ALWAYS and has_it[~rows].mean() < MOSTLY)


def is_constant(column: Column) -> bool:
    if column.kind == "category":
        return len(column.levels) < 2
    start = column.values[:64]
    if np.fmin.reduce(start) < np.fmax.reduce(start):
        return False
    return bool(np.nanmin(column.values) == np.nanmax(column.values))


def _is_identifier(column: Column) -> bool:
    if column.reading.private:
        return len(column.levels) > MOSTLY_UNIQUE * int((~column.missing()).sum())
    words = name_hints.words_of(column.name)
    last = words[-1] if words else ""
    is_key = name_hints.is_key(column.name) or is_unnamed(column.name) or column.name == "#"
    if len(column.values) >= MIN_ROWS_FOR_A_UNIT:
        is_key = is_key or name_hints.is_unit(column.name, loosely=True)
    may_count = last in COUNTER_WORDS or (last.endswith("id") and not last.endswith(NOT_IDS))
    if column.kind == "date" or not (is_key or may_count) or counts_periods(column):
        return False
    values = column.values[~column.missing()]
    distinct = np.unique(values)
    if len(distinct) < NEARLY_UNIQUE * len(values) or (distinct != np.floor(distinct)).any():
        return False
    if is_key or column.kind == "category":
        return True
    is_dense = distinct[-1] - distinct[0] < 1.25 * len(distinct)
    return bool(is_dense or (len(words) == 1 and last != "index" and (np.diff(values) > 0).all()))
