"""Coefficient tables, fitted on training and test rows together."""

from typing import Literal

from reportgen.core.calibration import LackOfFit
from reportgen.core.record import Link, Real, Record, TransformName

MissingTreatment = Literal["none", "complete_rows", "imputed"]
CovarianceKind = Literal["HC3", "HAC", "cluster"]


class TermEstimate(Record):
    name: str
    estimate: Real
    std_error: Real
    t: Real
    p_value: Real
    ci_low: Real
    ci_high: Real
    robust_std_error: Real
    robust_ci_low: Real
    robust_ci_high: Real
    standardised: Real
    vif: Real


class InfluentialRow(Record):
    row: int
    file: str | None = None
    leverage: Real
    residual: Real  # studentised
    cooks_distance: Real


class Inference(Record):
    model: str
    type: str
    added: bool  # for reference: the config has no linear model
    target_transform: TransformName | None
    link: Link | None = None  # with one, t is a z statistic and r2 is McFadden's
    absorbed: dict[str, int] = {}  # categories whose levels are fitted but not listed, and how many
    formula: str | None
    rows: int
    missing: MissingTreatment
    robust: CovarianceKind
    robust_lags: int | None
    confidence: float
    has_intercept: bool
    r2: Real
    adj_r2: Real
    f: Real
    f_p_value: Real
    aic: Real
    bic: Real
    durbin_watson: Real
    jarque_bera: Real
    jarque_bera_p_value: Real
    condition_number: Real
    residual_std: Real
    terms: list[TermEstimate]
    constant_terms: list[str]
    collinear_terms: list[str]
    influential: list[InfluentialRow]
    lack_of_fit: LackOfFit | None = None
