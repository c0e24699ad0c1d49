"""What page one says of the model: how well it does, and whether to go by it."""

import math
from typing import Literal

from reportgen.core.calibration import WorkingRange
from reportgen.core.limits import TrueBounds
from reportgen.core.record import Real, Record

SimpleRule = Literal["average", "group_average", "last_value", "last_season"]
Answer = Literal["yes", "with_care", "no"]
Aspect = Literal["predictions", "ranges", "effects"]


class WeightedTarget(Record):
    mean: Real
    q1: Real
    q3: Real


class Headline(Record):
    """On the test rows. Where they are few, on all the rows in repeated cross-validation."""

    basis: Literal["test", "cv", "repeated"]
    rows: int
    repeats: int = 1
    mae: Real
    rmse: Real
    r2: Real
    auc: Real = math.nan
    rule: SimpleRule = "average"  # the one that misses least on the same rows
    rule_mae: Real
    rule_rmse: Real
    new_groups_mae: Real = math.nan  # on those rows, with their own groups left out
    new_groups_auc: Real = math.nan
    weighted_target: WeightedTarget | None = None  # on all the rows
    working_range: WorkingRange | None = None  # of a calibration
    true_bounds: TrueBounds | None = None  # where some targets are only limits


class Verdicts(Record):
    predictions: Answer
    ranges: Answer
    effects: Answer
    reasons: dict[Aspect, str]  # a finding's code, or a word for what else decided it
