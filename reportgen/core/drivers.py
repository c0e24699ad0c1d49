"""What each column is worth to the model, and what goes with a change in it."""

import math
from typing import Literal

from reportgen.core.inference import Censoring
from reportgen.core.record import Real, Record

NAN = math.nan
ClaimShape = Literal[
    "step",  # `step` more
    "percent_step",  # `step` percent more
    "level",  # `level` against `reference`
    "extremes",  # the same, by plain averages `end` and `start`, among levels of `step` rows
    "rise",  # `end` against `start`
    "swing",  # the same, where they are the highest and the lowest point
    "trend",  # `step` days later
    "shift",  # from the time `start` on, against the time before
    "season",  # `end` against `start`, as times of the year; the dates are `step` days apart
    "hours",  # the same, as times of the day
    "matters",  # no figure is given
]
# Why an effect is not stated: it may be chance; it would stand were it the only one tested; the
# chosen model does not show it; or it is gone once the changes over time are compared. The focus
# is `uncertain` where its interval holds nil. `gaps`: a filled column may have lent it.
Doubt = Literal["uncertain", "chance", "suggestive", "disputed", "drift", "gaps"]


class Condition(Record):
    column: str
    level: str | None = None
    value: Real = NAN


class Claim(Record):
    """`effect` goes with the change that `shape` names, and lies between `low` and `high`."""

    shape: ClaimShape | None = None
    effect: Real = NAN
    percent: bool = False
    low: Real = NAN
    high: Real = NAN
    step: Real = NAN
    start: Real = NAN
    end: Real = NAN
    level: str | None = None
    reference: str | None = None
    given: Condition | None = None
    # Of a 0/1 column: those that exclude it, so that it is compared with the rows that have none.
    rivals: list[str] = []
    versus: list[str] = []  # the columns that mark just those rows, if any do
    # Of `extremes`: how many other levels have just the same average as each of the two.
    as_high: int = 0
    as_low: int = 0

    @property
    def is_a_least(self) -> bool:
        """Its interval has no far end: one side of it has only cells such as >30."""
        return math.isnan(self.low) != math.isnan(self.high)

    @property
    def excludes_nil(self) -> bool:
        return self.low > 0 or self.high < 0


class Driver(Claim):
    column: str
    importance: Real
    stated: bool = False  # the report presents its effect as real
    doubt: Doubt | None = None
    split: list[Claim] = []  # where the effect depends on another column, it is told by these
    depends_on: str | None = None  # that column; with no `split`, its own sentence tells how
    is_reversed: bool = False  # taken alone, the column goes the other way with the target
    also: list[Claim] = []  # a date's other effects, or a category's beside a shared level
    overlaps: list[str] = []  # the importance is that of this column and these together
    moves_with: list[str] = []  # columns that the effect does not hold equal
    bands_of: str | None = None  # an input of which its levels are ranges


class EffectsModel(Record):
    """The regression that the effects are read from."""

    type: str
    name: str | None  # of its coefficient table, where it has one
    transform: str | None
    covariance: Literal["HC3", "HAC", "cluster"]
    curves: list[str] = []
    pairs: list[tuple[str, str]] = []
    is_selected: bool = False  # it has only the columns that stand out
    rows: int | None = None
    settled_by: list[str] = []  # it leaves out the rows whose outcome these settle without error
    has_step: bool = False  # a term for a new level over time
    censoring: Censoring | None = None
