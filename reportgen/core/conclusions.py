"""What a result amounts to. The checks decide it, and the documents only word it."""

from dataclasses import dataclass
from typing import Literal

from reportgen.core.drivers import Driver
from reportgen.core.findings import Finding
from reportgen.core.headline import Verdicts
from reportgen.core.record import TransformName

ROWS_PER_FIXED_EFFECT = 20  # with fewer, a logistic model overstates its other estimates

Strength = Literal[
    "closely", "well", "partly", "roughly", "unsure", "better", "no_better", "effects_only"
]
Tone = Literal["critical", "warning", "passed"]
ChoiceReason = Literal["baseline", "retested", "only", "tie", "kept", "best_of_tie", "best"]
ResidualPattern = Literal["nonlinear", "heteroscedastic", "even", "untested"]
# The same amount either side of every prediction, or else one that needs an example.
RangeForm = Literal["even", "uneven"]
# What page one opens with.
Lead = Literal["fault", "focus", "scenarios", "change", "calibration", "drivers", "accuracy"]
Topic = Literal[
    "focus",
    "subject",
    "rows",
    "live",
    "accuracy",
    "drift",
    "moved",
    "findings",
    "winner",
    "shrunk",
    "columns_added",
    "columns_removed",
    "levels_added",
    "levels_removed",
    "incomparable",
]


@dataclass(frozen=True)
class Conclusions:
    # The model
    has_model: bool  # something was chosen over the baseline
    choice_reason: ChoiceReason
    ties: dict[str, str]  # for a model that needs no charts, the one that it ties with
    strength: Strength
    limits_hide_scores: bool  # the true values of the target could give quite other ones
    gains: dict[str, float]  # the share of the linear model's error that each model removes
    bends_to_advantage: bool  # the winner is no straight line, and is clearly ahead of one
    range_form: RangeForm | None  # None where there is no range to promise
    range_fell_short: bool  # it held clearly fewer of the test rows than it promises
    range_looks_short: bool  # enough for a reader to ask, though it may be chance
    residual_pattern: ResidualPattern
    suggested_transform: TransformName | None  # of the target, should its errors be uneven
    dropped_terms: dict[str, int]  # by each model that selects its terms
    more_rows_would_help: bool  # the learning curve is still falling
    range_is_the_band: bool  # a calibration's, and not from cross-validation
    overstated_tables: list[str]  # logistic models with few rows to each fixed effect

    # Whether to believe it
    verdicts: Verdicts
    tone: Tone
    critical: list[Finding]  # the first one takes the verdict's place
    warnings: list[Finding]
    cautions: list[Finding]  # the warnings that bear on a verdict, and so on the readers

    # What it says
    lead: Lead
    stated_drivers: list[Driver]  # those with an effect to state
    doubted_drivers: list[Driver]  # tested, and not stated
    headline_drivers: list[Driver]  # for page one and the mail
    equation_is_the_answer: bool

    # Since the previous run
    news: list[Topic]  # beyond noise, most pressing first
    routine: list[Topic]
    new_findings: list[Finding]

    # The mail
    worth_mailing: bool  # under `when: changed`
    holding: list[Finding]  # the findings for which the gate holds it
    for_the_analyst: list[Finding]  # what `alert_to` must hear besides
