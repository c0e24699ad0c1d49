"""Private columns that tell the same people apart as another: a name beside an e-mail address."""

import numpy as np

from reportgen.core.table import Column

NEARLY_AS_MANY = 0.8  # some people share a name or a phone; far fewer levels make a grouping
MOST_COMPARED = 30


def repeats_of(people: list[Column], asked_for: set[str]) -> set[str]:
    """Those that add nothing to the others, and would only split each person's effect."""
    kept: list[Column] = []
    for column in sorted(people, key=lambda each: (each.name not in asked_for, -len(each.levels))):
        nearest = kept[-MOST_COMPARED:]  # in their number of levels
        if column.name in asked_for or not any(_follows(column, other) for other in nearest):
            kept.append(column)
    return {each.name for each in people} - {each.name for each in kept}


def _follows(column: Column, other: Column) -> bool:
    if len(column.levels) < NEARLY_AS_MANY * len(other.levels):
        return False
    known = ~column.missing()
    own, others = column.values[known], other.values[known]
    by_other = np.zeros(len(other.levels) + 1, np.int32)
    by_other[others] = own
    return bool((by_other[others] == own).all())
