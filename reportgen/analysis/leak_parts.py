"""Columns that make up most of the target, as some of a bill's items do."""

import numpy as np

from reportgen.analysis.leak_rules import EXACT_SHARE, Values, rounding_step
from reportgen.core.table import Floats

FEWEST_ROWS = 30
OF_THE_TOTAL, OF_THE_VARIANCE = 0.75, 0.9
OWN_SHARE = 0.2  # of the variance that the earlier parts left, for a column to be another


def parts_of(columns: Values, y: Floats) -> list[str]:
    """Two or more that never come to more than the target, and in some rows nearly reach it.

    A blank is nil.
    """
    if len(y) < FEWEST_ROWS:
        return []
    filled = {name: np.nan_to_num(values) for name, values in columns.items()}
    parts, rest, slack = [], y, rounding_step(y) / 2
    for name in sorted(filled, key=lambda name: -filled[name].mean()):
        values = filled[name]
        left, rounding = rest - values, rounding_step(values) / 2
        fits = values.min() >= 0 and (left >= -slack - rounding).mean() >= EXACT_SHARE
        if fits and left.var() < (1 - OWN_SHARE) * rest.var():
            parts.append(name)
            rest, slack = left, slack + rounding
    is_most = rest.mean() < (1 - OF_THE_TOTAL) * y.mean()
    is_most &= rest.var() < (1 - OF_THE_VARIANCE) * y.var()
    # What is left of a total is an amount, which starts near nil. A mere error may lie anywhere.
    starts_at_nil = abs(np.quantile(rest, 1 - EXACT_SHARE)) < rest.std()
    return parts if len(parts) > 1 and is_most and starts_at_nil else []
