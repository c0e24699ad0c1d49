"""Columns that are the target on another scale: twice it, its log, its root or its rank."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.analysis.leak_rules import EXACT_SHARE, MIN_ROWS, rounding_step
from reportgen.core.table import Floats

Scale = Callable[[Floats], Floats]

MIN_RANK_CORRELATION = 0.9
FEW_VALUES, ROWS_FOR_FEW_VALUES = 5, 30  # a curve can be drawn through any few points
MANY_VALUES = 50  # so many fall into one order only by a rule
COARSEST, COARSEST_IF_NAMED = 0.03, 0.15  # rounding, in standard deviations
SHORT_FLOAT = 5e-6  # six significant digits
SCALES: tuple[Scale, ...] = (
    np.log,
    np.log1p,
    np.sqrt,
    np.square,
    np.cbrt,
    np.reciprocal,
    np.arcsinh,
    lambda share: np.log(share / (1 - share)),
    lambda percent: np.log(percent / (100 - percent)),
)
_TIME = re.compile(
    r"(?i)^t$|time|trend|date|period|epoch|step|(?<![a-z])(year|yr|quarter|month|week|day|hour)"
    r"|연도|년도|시점|기간|회차|일차|주차"
)
_RANK = re.compile(r"(?i)rank|percentile|pctl|quantile|순위|등수|석차|백분위")


@dataclass(frozen=True)
class Pair:
    """A column and the target, on rows that have both, in the table's order."""

    name: str
    target: str
    x: Floats
    y: Floats

    @cached_property
    def distinct(self) -> int:
        return min(len(np.unique(self.x)), len(np.unique(self.y)))

    @property
    def are_named_alike(self) -> bool:
        """As wage and lwage are."""
        short, long = sorted((self.name.lower(), self.target.lower()), key=len)
        words = re.split(r"[\W_]+", long)
        return short in words or (len(short) > 2 and short in long)

    @cached_property
    def moves_together(self) -> bool:
        if len(self.x) < (MIN_ROWS if self.distinct >= FEW_VALUES else ROWS_FOR_FEW_VALUES):
            return False
        return bool(abs(np.corrcoef(_ranks(self.x), _ranks(self.y))[0, 1]) > MIN_RANK_CORRELATION)

    @property
    def is_time(self) -> bool:
        """A growing series rises with its clock, and that is a forecast, not a leak."""
        if self.are_named_alike or _RANK.search(self.name):
            return False
        steps = np.diff(self.x)
        is_counter = steps[0] != 0 and np.allclose(steps, steps[0], rtol=1e-3, atol=0)
        are_years = self.x.min() >= 1700 and self.x.max() <= 2100 and not (self.x % 1).any()
        return bool(is_counter or are_years or _TIME.search(self.name))

    def is_rescaled(self) -> bool:
        """Whether a straight line joins the two, on some scale of either or both."""
        are_flags = np.isin([self.x, self.y], (0, 1)).all()
        if self.distinct < 3 and not (are_flags or self.are_named_alike):
            return False  # any two points lie on a line
        coarsest = COARSEST_IF_NAMED if self.are_named_alike else COARSEST
        x_slack, y_slack = _slack(self.x), _slack(self.y)
        for of_x, of_y in self._scales():
            u, v = of_x(self.x), of_y(self.y)
            u_slack, v_slack = abs(of_x(self.x + x_slack) - u), abs(of_y(self.y + y_slack) - v)
            known = np.isfinite(u + v + u_slack + v_slack)
            if known.mean() > 0.5 and _on_a_line(
                u[known], v[known], u_slack[known], v_slack[known], coarsest
            ):
                return True
        return False

    def _scales(self) -> Iterator[tuple[Scale, Scale]]:
        yield np.positive, np.positive
        if self.distinct >= FEW_VALUES:
            for scale in SCALES:
                yield from ((np.positive, scale), (scale, np.positive))
            yield np.log, np.log

    def keeps_the_order(self) -> bool:
        """Whether each rises strictly with the other, or falls, and the rows' order is not why."""
        is_rank = bool(_RANK.search(self.name) or _RANK.search(self.target))
        if self.distinct < (MIN_ROWS if is_rank else MANY_VALUES):
            return False
        rises = np.diff(self.y)
        if not is_rank and max((rises >= 0).mean(), (rises <= 0).mean()) > 0.9:
            return False
        sign = np.sign(np.corrcoef(_ranks(self.x), _ranks(self.y))[0, 1])
        order = np.lexsort((sign * self.x, self.y))
        x_steps, y_steps = sign * np.diff(self.x[order]), np.diff(self.y[order])
        if (x_steps < 0).any():
            return False
        # A rank may break ties, or be rounded. Replicates of a dose are ties in x alone.
        is_tied = (x_steps == 0) != (y_steps == 0)
        return is_rank or self.are_named_alike or bool(is_tied.mean() < 0.1)


def _ranks(values: Floats) -> Floats:
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[position]


def _slack(values: Floats) -> Floats:
    """How far rounding may have moved each value. A few set doses were never rounded."""
    step, distinct = rounding_step(values), np.unique(values)
    is_set = step >= 1 and (len(distinct) < MIN_ROWS or not (distinct % 5).any())
    return np.maximum(0 if is_set else step / 2, SHORT_FLOAT * np.abs(values))


def _on_a_line(u: Floats, v: Floats, u_slack: Floats, v_slack: Floats, coarsest: float) -> bool:
    if not (u.std() > 0 and v.std() > 0):
        return False
    slack = u_slack / u.std() + v_slack / v.std() + 1e-9
    is_unusual = v != np.median(v)
    u, v = (u - u.mean()) / u.std(), (v - v.mean()) / v.std()
    matrix, wanted = np.column_stack([np.ones(len(u)), v]) / slack[:, None], u / slack
    close = np.ones(len(u), bool)
    for _ in range(3):  # again, without the rows that may be mistyped
        line = np.linalg.lstsq(matrix[close], wanted[close])[0]
        misses = np.abs(matrix @ line - wanted)
        close = misses <= max(np.quantile(misses, 0.95), 1)
    exact = (misses <= 1.25) & (misses * slack <= coarsest)  # the line has an error of its own
    # A target that is nearly always zero would otherwise match any other such column.
    return bool(exact.mean() >= EXACT_SHARE and exact[is_unusual].mean() >= 0.9)
