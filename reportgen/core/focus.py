"""The answer to the question that the config's `focus` asks."""

import math
from typing import Literal

from reportgen.core.drivers import Claim
from reportgen.core.inference import Censoring, CovarianceKind
from reportgen.core.record import Real, Record

NAN = math.nan
# Why this model answers. Of those listed: it is the only one, allows for most, or is the first of
# several that do. Otherwise: straight terms were enough, they were not, or the rows are too few
# for every column. `fallback` is a straight line in place of a model that has no sound answer.
Basis = Literal["only", "most", "first", "straight", "bent", "selected", "fallback"]
Finding = Literal["clear", "uncertain", "drift", "gaps"]
State = Literal["higher", "lower", "uncertain"]


class FocusContrast(Record):
    """`level` less `versus`. Without them, a slope per unit of the column or of its log."""

    level: str | None = None
    versus: str | None = None
    adjusted: bool
    estimate: Real
    std_error: Real
    ci_low: Real
    ci_high: Real
    p_value: Real  # robust; like the interval, corrected for the number of comparisons
    classical_p_value: Real  # Tukey's, between several levels
    clear: bool


class LevelMean(Record):
    """In the target's units."""

    level: str
    rows: int
    raw: Real
    adjusted: Real
    ci_low: Real = NAN
    ci_high: Real = NAN


class ModelAnswer(Record):
    """The headline's comparison in one model."""

    model: str | None  # None for the regression that bends, which has no table
    allowed_for: list[str]
    quantile: float | None = None
    claim: Claim
    p_value: Real


class FocusHeadline(Record):
    """Enough for one line of an overview."""

    finding: Finding
    adjusted: Claim
    raw: Claim
    p_value: Real
    raw_p_value: Real


class Focus(Record):
    column: str
    headline: FocusHeadline
    scale: Literal["target", "log"]  # of the contrasts: the target's units, or their natural log
    is_geometric: bool = False  # the target was logged, so percentages compare geometric means
    per: Literal["level", "unit", "log"]  # what a contrast compares, or is a slope against
    contrasts: list[FocusContrast]
    means: list[LevelMean] = []
    averaged_over: list[str] = []  # the columns that it varies with
    split: list[Claim] = []  # where the answer depends on another column
    control: str | None = None  # the level that was named as the reference, or is plainly it
    model: str | None
    basis: Basis
    quantile: float | None = None
    censoring: Censoring | None = None
    rows: int
    covariance: CovarianceKind
    allowed_for: list[str]
    inseparable: list[str] = []  # columns that are left out, since they only restate the focus
    taken_up_by: list[str] = []  # where only the raw difference is clear: what accounts for it
    models: list[ModelAnswer]  # the one that answers among them

    @property
    def is_clear(self) -> bool:
        return self.headline.finding == "clear"

    @property
    def means_have_intervals(self) -> bool:
        return any(math.isfinite(each.ci_low) for each in self.means)

    @property
    def is_from_listed(self) -> bool:
        return self.basis in ("only", "most", "first")

    @property
    def state(self) -> State:
        if not self.is_clear:
            return "uncertain"
        return "higher" if self.headline.adjusted.effect > 0 else "lower"

    def state_before(self, former: "Focus | None") -> State | None:
        """The earlier run's answer to the same comparison, where it was another."""
        if former is None or former.column != self.column:
            return None
        if len(self.means) > 2 or len(former.means) > 2:  # the clearest pair may be another
            return former.state if former.is_clear != self.is_clear else None
        now, before = self.headline.adjusted, former.headline.adjusted
        if self.is_clear and former.is_clear and now.level != before.level:
            is_turned = (now.level, now.reference) == (before.reference, before.level)
            if not (is_turned and former.state == self.state):
                return None
            return "lower" if self.state == "higher" else "higher"
        return former.state if former.state != self.state else None

    @property
    def comparable(self) -> list[ModelAnswer]:
        """Another quantile answers another question."""
        alike = (each for each in self.models if each.quantile == self.quantile)
        return [each for each in alike if math.isfinite(each.claim.effect)]

    @property
    def is_contested(self) -> bool:
        """A model that allows for as much has an interval wholly on the other side of nil."""
        sign = math.copysign(1, self.headline.adjusted.effect)
        peers = (each for each in self.comparable if len(each.allowed_for) >= len(self.allowed_for))
        return any(max(sign * each.claim.low, sign * each.claim.high) < 0 for each in peers)
