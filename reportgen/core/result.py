"""`results.json`: everything a run found, as numbers and codes in no language."""

import math
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

from reportgen.core.drivers import Driver, EffectsModel
from reportgen.core.findings import Changes, Check, Finding, Gate
from reportgen.core.focus import Focus
from reportgen.core.forecast import Forecast
from reportgen.core.headline import Headline, Verdicts
from reportgen.core.inference import Inference, ScenarioMean, Separation
from reportgen.core.limits import Limits
from reportgen.core.reading import FEW_LIMITS, ColumnReading, Role, SourceReading, Weighting
from reportgen.core.record import (
    BASELINE,
    FORMAT_VERSION,
    Kind,
    Link,
    MetricName,
    Real,
    Record,
    Shape,
    TargetKind,
    TransformName,
    metric_sign,
)
from reportgen.core.terms import INTERCEPT, Term

if TYPE_CHECKING:
    from reportgen.core.table import Arrangement

NAN = math.nan
MANY_REPEATS = 0.05  # of the rows

SplitReason = Literal["asked", "date_in_use", "no_date", "few_dates"]
FailureCode = Literal["too_few_rows", "diverged", "undefined", "undefined_score", "error"]
Verdict = Literal["underfit", "good", "overfit", "unconfirmed"]


class ColumnSummary(Record):
    """Statistics are over the used rows, before imputation. Dates count days from 1970."""

    name: str
    kind: Kind
    role: Role
    used: bool
    missing: int
    reading: ColumnReading
    distinct: int | None = None
    mean: Real | None = None
    std: Real = NAN
    min: Real = NAN
    q1: Real = NAN
    median: Real = NAN
    q3: Real = NAN
    max: Real = NAN
    correlation: Real = NAN  # with the target
    levels: dict[str, int] = {}  # the most common ones, with their rows
    reference: str | None = None
    pooled_levels: int = 0
    time_terms: list[str] = []  # trend, step, year, week, day
    used_limits: list[Limits] | None = None  # None where only `reading` has counted them

    @property
    def limits(self) -> list[Limits]:
        if self.used_limits is not None:
            return self.used_limits
        above = Limits(side="above", rows=self.reading.cells_above_limit)
        below = Limits(side="below", rows=self.reading.cells_below_limit)
        return [each for each in (above, below) if each.rows]

    @property
    def limit_rows(self) -> int:
        return sum(each.rows for each in self.limits)


class DataSummary(Record):
    source: SourceReading
    fingerprint: str  # of the used rows and columns, in any order
    rows_read: int
    rows_used: int
    target: str
    target_mean: Real
    zero_targets: int  # rows that MAPE leaves out
    columns: list[ColumnSummary]
    weighting: list[Weighting] = []
    effective_rows: Real = NAN  # as many rows of equal weight would tell as much

    def column(self, name: str) -> ColumnSummary:
        return next(column for column in self.columns if column.name == name)

    @property
    def has_censored_target(self) -> bool:
        return self.column(self.target).limit_rows > FEW_LIMITS * self.rows_used


class SplitSummary(Record):
    method: str
    reason: SplitReason
    column: str | None
    seed: int
    train_rows: int
    test_rows: int
    folds: int
    folds_asked: int
    too_small_to_test: bool
    test_from: float | None  # under a time split
    undated_rows: int
    repeated_rows: int
    repeats_excessive: bool

    @property
    def repeats_many(self) -> bool:
        """Enough of them to flatter an error."""
        rows = self.train_rows + self.test_rows
        return self.repeats_excessive and self.repeated_rows >= MANY_REPEATS * rows


class Structure(Record):
    """What kind of thing the target is, and how the rows came about."""

    target_kind: TargetKind = "number"
    lower: float | None = None  # what the target cannot pass
    upper: float | None = None
    event: str | None = None  # of a binary target: the value that counts as 1, and the other
    other: str | None = None
    time: str | None = None
    time_parts: list[str] = []  # the week, month or quarter, and the day, that go with a year
    groups: str | None = None
    group_count: int = 0
    nested: list[str] = []  # the features that never vary within a group

    def with_rows(self, found: "Arrangement") -> "Structure":
        facts = {
            "time": found.time,
            "time_parts": list(found.time_parts),
            "groups": found.groups,
            "group_count": found.group_count,
            "nested": list(found.nested),
        }
        return self.model_copy(update=facts)


class FitFailure(Record):
    code: FailureCode
    message: str


class Scores(Record):
    mse: Real
    rmse: Real
    mae: Real
    mape: Real
    msle: Real
    r2: Real
    adj_r2: Real
    total_sum_of_squares: Real
    explained_sum_of_squares: Real
    residual_sum_of_squares: Real
    negative_predictions: int  # which MSLE counts as zero
    log_loss: Real = NAN  # these three are for a binary target
    brier: Real = NAN
    auc: Real = NAN
    pinball: Real = NAN  # of a quantile model


class QuantileScores(Record):
    """Pinball losses, against always guessing the training rows' quantile."""

    quantile: float
    cv_loss: Real = NAN
    cv_baseline_loss: Real = NAN
    loss: Real = NAN  # these three are on the test rows, or else in the folds
    baseline_loss: Real = NAN
    share_below: Real = NAN  # of the outcomes: at or under their prediction


class CrossValidated(Record):
    metric: MetricName
    scores: list[Real]
    mean: Real
    std: Real
    rmse: Real  # the mean of the folds' RMSE, whatever the metric
    explained: Real = NAN  # the share of the baseline's squared error that it removes
    failure: FitFailure | None = None  # why a fold has no score


class GridPoint(Record):
    params: dict[str, Any]
    mean: Real
    std: Real
    target_transform: TransformName | None = None
    train_mean: Real


class ModelResult(Record):
    name: str
    type: str
    status: Literal["ok", "failed"]
    failure: FitFailure | None = None
    params: dict[str, Any]
    target_transform: TransformName | None = None
    link: Link | None = None
    automatic: bool = False  # `auto` put it in the comparison
    formula: str | None = None
    cv: CrossValidated
    search: list[GridPoint]
    default_grid: bool = False
    tuned_parameter: str | None = None
    tuned_points: list[int] = []  # positions in `search` along that parameter
    shape: Shape | None = None  # None where it failed
    train: Scores | None = None
    test: Scores | None = None
    intercept: Real | None = None
    coefficients: dict[str, Real] | None = None
    nonzero_terms: int | None = None
    withheld: dict[str, int] = {}  # private columns' nonzero terms, which those two leave out
    interactions: list[tuple[str, str]] = []  # that it found, strongest first
    converged: bool = True
    verdict: Verdict | None = None
    fixed_effects: list[str] = []  # which `coefficients` leaves out
    dispersion: float | None = None  # a negative binomial's, on the training rows
    separation: list[Separation] = []  # among all the rows
    quantile: QuantileScores | None = None
    apart: bool = False  # it is of another quantile than the report, and took no part in the race

    @property
    def share(self) -> float | None:
        """Of the outcomes that should stay under its prediction; None for a model of the mean."""
        return self.quantile.quantile if self.quantile else None

    @property
    def all_nonzero_terms(self) -> int | None:
        if self.nonzero_terms is None:
            return None
        return self.nonzero_terms + sum(self.withheld.values())

    @property
    def all_coefficients(self) -> dict[str, float]:
        intercept = {} if self.intercept is None else {INTERCEPT: self.intercept}
        return intercept | (self.coefficients or {})


class Choice(Record):
    metric: MetricName
    leader: str  # the lowest cross-validated error
    tied: list[str]  # the other models in the tie that the winner won by being simplest
    kept: bool = False  # or by having won the previous run
    retested: bool = False  # it beat the baseline only in repeated folds
    passed_over: list[str] = []  # a little ahead, but unable to follow the trend
    screened_out: list[str] = []  # no better than a simpler model on a sample of a large table
    screening_rows: int = 0
    fold_rows: dict[str, int] = {}  # of the models that learnt from only so many in each fold


class SourceRow(Record):
    row: int
    file: str | None = None  # where several were read


class Miss(SourceRow):
    actual: Real
    predicted: Real
    # By column; a date is its days since 1970. No private column is among them.
    keys: dict[str, float | str | None] = {}  # the row's time and group
    inputs: dict[str, float | str | None] = {}  # the most important of the others


class Slice(Record):
    column: str | None  # None for a band of the prediction
    level: str | None = None
    low: Real = NAN
    high: Real = NAN
    rows: int
    mae: Real
    bias: Real  # mean of predicted minus actual
    coverage: Real  # of the prediction interval


class Accuracy(Record):
    """Of the chosen model on rows it did not see: the test rows, or else the folds' held rows."""

    basis: Literal["test", "cv"]
    rows: int
    scores: Scores
    intervals: dict[str, tuple[Real, Real]]
    confidence: float
    bias: Real  # mean of predicted minus actual
    baseline_mae: Real
    baseline_rmse: Real
    prediction_level: float
    radius: Real  # half the typical prediction interval, on the model's (transformed) scale
    typical_range: tuple[Real, Real, Real]  # lower, the median prediction, upper
    coverage: Real  # measured on the test rows
    coverage_error: Real = NAN  # its standard error, were the range right
    coverage_unknown: Real = 0.0  # the part of it that is limits, which may lie past the range
    range_follows_prediction: bool = False
    range_follows: list[str] = []  # columns
    limited_rows: int = 0  # whose prediction passed a limit of the target, and was set to it
    segments: list[Slice]
    worst: list[Miss]


class Caution(Record):
    """Why a prediction itself is in doubt, whatever its inputs."""

    code: Literal["undefined", "at_limit", "held", "negative", "above", "below"]
    limit: Real = NAN  # above or below which the target was not measured


class Scenario(Record):
    name: str
    inputs: dict[str, str]
    prediction: Real
    lower: Real
    upper: Real
    outside_range: list[str]
    ignored: list[str] = []  # inputs that the chosen model does not use
    mean: ScenarioMean | None = None
    cautions: list[Caution] = []


class Result(Record):
    format_version: int = FORMAT_VERSION
    run_id: str
    created: datetime
    versions: dict[str, str]
    data: DataSummary
    split: SplitSummary
    structure: Structure = Structure()
    best: str
    choice: Choice
    models: list[ModelResult]
    terms: list[Term]  # what the names in `coefficients` and `inference` are made of
    inference: list[Inference]
    accuracy: Accuracy
    importance_method: Literal["loss", "permutation", "share"]  # format 1 had `share`
    importance_lacks_a_row: bool = False  # which held most of the target's variance
    drivers: list[Driver]
    effects_model: EffectsModel | None = None
    focus: Focus | None = None
    headline: Headline | None = None
    verdict: Verdicts | None = None
    scenarios: list[Scenario] = []
    forecast: Forecast | None = None
    changes: Changes | None = None
    checks: list[Check] = []
    findings: list[Finding] = []
    gate: Gate = Gate()

    def model(self, name: str) -> ModelResult:
        return next(model for model in self.models if model.name == name)

    @property
    def winner(self) -> ModelResult:
        return self.model(self.best)

    @property
    def baseline(self) -> ModelResult:
        return self.model(BASELINE)

    @property
    def contenders(self) -> list[ModelResult]:
        return [model for model in self.models if model.name != BASELINE and not model.apart]

    @property
    def apart(self) -> list[ModelResult]:
        return [model for model in self.models if model.apart]

    @property
    def tested(self) -> Headline:
        """The headline, which a run of format 1 has only in its accuracy."""
        found = self.accuracy
        return self.headline or Headline(
            basis=found.basis,
            rows=found.rows,
            **found.scores.model_dump(include={"mae", "rmse", "r2", "auc"}),
            rule_mae=found.baseline_mae,
            rule_rmse=found.baseline_rmse,
        )

    @property
    def main_table(self) -> Inference | None:
        """The chosen model's coefficient table, or else a linear one."""
        ranked = sorted(self.inference, key=lambda t: (t.model != self.best, t.type != "linear"))
        return ranked[0] if ranked else None

    @property
    def leaderboard(self) -> list[ModelResult]:
        """The winner, then the others by cross-validated score; those without one come last."""

        def rank(model: ModelResult) -> tuple[bool, float]:
            loss = metric_sign(self.choice.metric) * model.cv.mean
            return model.name != self.best, math.inf if math.isnan(loss) else loss

        return sorted((model for model in self.models if not model.apart), key=rank)
