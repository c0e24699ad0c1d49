"""What the analysis measures for the checks to judge. None means that it could not be measured."""

import math
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Edge:
    """A column's smallest or largest value, set against the rest."""

    column: str
    is_top: bool
    value: float
    rows: int
    neighbour_rows: float  # how often each of the next few values occurs
    gap: float  # to the next value
    step: float  # between the next few values
    spread: float  # of the rest, robustly
    rest_min: float
    rest_max: float
    distinct: int


@dataclass(frozen=True)
class Leak:
    columns: list[str]
    kind: Literal["copy", "monotone", "threshold", "arithmetic", "rate", "index", "parts"]
    expression: str


@dataclass(frozen=True)
class Pattern:
    """How residuals vary across bands of a column, of two's product, or of the prediction."""

    columns: tuple[str, ...]
    size: float
    p_value: float  # allowing for every column that was tried


@dataclass(frozen=True)
class Residuals:
    rows: int
    bend: Pattern | None  # size: the share of their variance that the bands' means explain
    # A small table has none of the rest.
    fan: Pattern | None = None  # size: the widest band's typical residual over the narrowest's
    fan_left: Pattern | None = (
        None  # size: the widest band's over all, in units of each row's range
    )
    lag_correlation: float = math.nan
    skew: float = math.nan
    excess_kurtosis: float = math.nan
    jarque_bera: float = math.nan
    left_out: tuple[str, ...] = ()  # the bend's columns that the model does not read


@dataclass(frozen=True)
class Skill:
    """The share of a constant guess's squared error that the model leaves."""

    left: float  # on the folds' held rows and the test rows together
    left_on_test: float  # NaN where the test rows are too few to decide anything
    shortfall_on_test: float  # how much worse than the guess it is there, in standard errors
    independent_rows: float
    # The mean prediction and outcome of all but the highest predictions, where they are far apart.
    inflated: tuple[float, float] | None = None


@dataclass(frozen=True)
class Measurements:
    skill: Skill
    edges: list[Edge]
    leak: Leak | None
    residuals: Residuals | None
    age_in_days: float | None  # of the newest date
