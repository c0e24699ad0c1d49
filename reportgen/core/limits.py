"""What is stored of cells such as >50, which are only limits."""

import math
from typing import Literal

from reportgen.core.record import Real, Record

Side = Literal["above", "below"]
SIGNS: dict[Side, int] = {"above": 1, "below": -1}


class Limits(Record):
    """A column's limits on one side."""

    side: Side
    rows: int
    least: Real = math.nan  # of the limits as they were written
    most: Real = math.nan


class TrueBounds(Record):
    """The least and the most that page one's figures can be, whatever the limits hide.

    NaN is an open end.
    """

    mean: tuple[Real, Real]
    mae: tuple[Real, Real]
    # How far the mean can move if the target keeps to its usual ends, such as 0. Those are only
    # guessed, so the bounds above do without them.
    room: Real = math.nan
