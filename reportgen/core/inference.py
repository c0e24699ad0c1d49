"""Coefficient tables, fitted on training and test rows together."""

import math
from typing import Literal

from reportgen.core.calibration import LackOfFit
from reportgen.core.record import Link, Real, Record, TransformName

# `mixed` leaves out the rows with some gaps, and fills the other gaps.
MissingTreatment = Literal["none", "complete_rows", "imputed", "mixed"]
CovarianceKind = Literal["HC3", "HAC", "cluster"]
OpenSide = Literal["above", "below", "both"]


class TermEstimate(Record):
    name: str
    estimate: Real
    std_error: Real
    t: Real
    p_value: Real
    ci_low: Real
    ci_high: Real
    robust_std_error: Real
    robust_p_value: Real = math.nan  # format 1 had none
    robust_ci_low: Real
    robust_ci_high: Real
    standardised: Real
    vif: Real
    # Where its true value may lie any way off, since it rests on rows that have only limits.
    # Its intervals have no end there.
    open_side: OpenSide | None = None


class AnovaRow(Record):
    """A type II test. `f` and `p_value` are the classical ones."""

    term: str
    df: int
    f: Real
    p_value: Real
    robust_p_value: Real


class Interval(Record):
    estimate: Real
    ci_low: Real
    ci_high: Real


class ScenarioMean(Interval):
    """The average over rows like the scenario, by the winner's table or the effects' regression."""

    difference: Interval | None = None  # from the first scenario
    at_limit: bool = False  # the regression passed the target's limit, which is given instead


class InfluentialRow(Record):
    row: int
    file: str | None = None
    leverage: Real
    residual: Real  # studentised
    cooks_distance: Real


class Separation(Record):
    """Rows whose outcome is settled without error, so that an estimate would be infinite."""

    columns: list[str]  # that settle it; none where only many terms together do
    term: str | None = None  # a level, or a term; None for several levels, or private ones
    levels: int = 0  # how many of the column's, where whole levels are one-sided
    rows: int


class Censoring(Record):
    """The targets that are only limits, and that a Tobit fit allows for."""

    rows: int
    unbounded: int  # of them, those with no finite estimate, which are taken at their limits
    is_doubtful: bool = False  # the errors are clearly not normal and even, as the fit takes them


class Inference(Record):
    model: str
    type: str
    added: bool  # for reference: the config has no linear model
    target_transform: TransformName | None
    link: Link | None = None  # with one, t is a z statistic and r2 the deviance explained
    weights: str | None = None  # column names
    exposure: str | None = None
    quantile: float | None = None
    dispersion: Real = math.nan  # negative binomial: α in μ + αμ². Gamma: φ in φμ²
    overdispersion: Real = math.nan  # Poisson: Pearson's χ² over its degrees of freedom
    is_overdispersed: bool = False  # beyond chance, and by enough to matter
    separation: list[Separation] = []  # these rows are left out
    censoring: Censoring | None = None  # with it, t is a z statistic
    conditioned_on: str | None = None  # a conditional logit, within this category's levels
    in_place_of_logistic: bool = False  # whose coefficients small levels would have inflated
    absorbed: dict[str, int] = {}  # categories whose levels are fitted but not listed, and how many
    references: dict[str, str] = {}  # the level that each public category's terms are against
    formula: str | None
    rows: int
    missing: MissingTreatment
    entangled: list[str] = []  # the columns whose coefficients are biased by filled gaps
    robust: CovarianceKind
    robust_lags: int | None
    confidence: float
    has_intercept: bool
    r2: Real
    adj_r2: Real = math.nan
    f: Real = math.nan
    f_p_value: Real = math.nan
    aic: Real = math.nan
    bic: Real = math.nan
    durbin_watson: Real = math.nan
    jarque_bera: Real = math.nan
    jarque_bera_p_value: Real = math.nan
    condition_number: Real
    residual_std: Real
    terms: list[TermEstimate]
    constant_terms: list[str]
    collinear_terms: list[str]
    influential: list[InfluentialRow]
    lack_of_fit: LackOfFit | None = None
    anova: list[AnovaRow] = []
