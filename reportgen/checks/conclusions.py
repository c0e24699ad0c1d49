"""From a judged result to the decisions that its documents word."""

import math

from reportgen.checks.fit import beats_its_rule, range_fell_short
from reportgen.checks.limits import limits_hide_scores
from reportgen.checks.news import for_the_analyst, new_findings_of, news_of, routine_of
from reportgen.checks.ties import ties_of
from reportgen.checks.verdicts import cautions_of, verdicts_of
from reportgen.core.charts import LearningCurve
from reportgen.core.conclusions import (
    ROWS_PER_FIXED_EFFECT,
    ChoiceReason,
    Conclusions,
    Lead,
    RangeForm,
    ResidualPattern,
    Strength,
    Tone,
    Topic,
)
from reportgen.core.drivers import Driver
from reportgen.core.headline import Verdicts
from reportgen.core.inference import Inference
from reportgen.core.record import MetricName, TransformName, metric_sign
from reportgen.core.result import Accuracy, ModelResult, Result
from reportgen.metrics import perfect_loss
from reportgen.models.catalogue import BASELINE, model_type

ROWS_FOR_A_VERDICT = 6
# The least share of the squared error that a model must remove to earn each word.
STRENGTHS: dict[Strength, float] = {"closely": 0.9, "well": 0.7, "partly": 0.4}
RANKINGS: dict[Strength, float] = {"closely": 0.9, "well": 0.8, "partly": 0.7}  # by AUC
TYPICAL_SLACK = 0.2  # by which the same share, worked out from typical misses, may fall short
SHORT_EQUATION_INPUTS = 2
SHORT_EQUATION_TERMS = 6
PLAIN_TERMS = ("intercept", "number", "function", "product", "parameter")  # none is a code
# How many times the last error the one before must be, for a learning curve to be still falling.
STILL_FALLING = 1.04
LOOKS_SHORT = 0.05  # of the test rows, below the share that the range promises


def conclude(result: Result, learning: LearningCurve | None = None) -> Conclusions:
    """The learning curve comes apart, since it is stored with the charts."""
    critical = [each for each in result.findings if each.severity == "critical"]
    warnings = [each for each in result.findings if each.severity == "warning"]
    tone: Tone = "critical" if critical else "warning" if warnings else "passed"
    stated = _in_telling_order(
        [d for d in result.drivers if d.stated or d.shape == "matters"], result
    )
    news, focus = news_of(result), result.focus and result.focus.column
    holding = [each for each in critical if each.code in result.gate.critical]
    verdicts, new_findings = verdicts_of(result), new_findings_of(result)
    working = result.tested.working_range
    return Conclusions(
        has_model=result.best != BASELINE,
        choice_reason=_choice_reason(result),
        ties=ties_of(result),
        strength=_strength(result),
        limits_hide_scores=limits_hide_scores(result),
        gains=_gains(result),
        bends_to_advantage=_bends_to_advantage(result),
        range_form=_range_form(result),
        range_fell_short=range_fell_short(result.accuracy),
        range_looks_short=_looks_short(result.accuracy),
        residual_pattern=_residual_pattern(result),
        suggested_transform=_suggested_transform(result),
        dropped_terms=_dropped_terms(result),
        more_rows_would_help=_is_still_falling(learning, result.choice.metric),
        range_is_the_band=bool(working and working.sets_the_range),
        overstated_tables=[each.model for each in result.inference if _overstates(each, result)],
        verdicts=verdicts,
        tone=tone,
        critical=critical,
        warnings=warnings,
        cautions=cautions_of(result, verdicts),
        lead=_lead(result, verdicts, news, stated),
        stated_drivers=stated,
        doubted_drivers=[driver for driver in result.drivers if driver.doubt],
        headline_drivers=[] if critical else [d for d in stated if d.column != focus],
        equation_is_the_answer=not critical and _has_short_equation(result),
        news=news,
        routine=routine_of(result, news),
        new_findings=new_findings,
        worth_mailing=result.changes is None or bool(news),
        holding=holding,
        for_the_analyst=[each for each in for_the_analyst(result) if each not in holding],
    )


def _lead(result: Result, verdicts: Verdicts, news: list[Topic], stated: list[Driver]) -> Lead:
    working = result.tested.working_range
    candidates: dict[Lead, object] = {
        "fault": any(each.severity == "critical" for each in result.findings),
        "focus": result.focus,
        "scenarios": result.scenarios and result.best != BASELINE and verdicts.predictions != "no",
        "change": "subject" in news,
        "calibration": working and (working.is_asked or _strength(result) == "closely"),
        "drivers": stated,
    }
    return next((lead for lead, evidence in candidates.items() if evidence), "accuracy")


def _choice_reason(result: Result) -> ChoiceReason:
    if result.best == BASELINE:
        return "baseline"
    if result.choice.retested:
        return "retested"
    if len(result.contenders) == 1:
        return "only"
    choice = result.choice
    if choice.kept:
        return "kept"
    if not choice.tied:
        return "best"
    return "best_of_tie" if result.winner.shape == "flexible" else "tie"


def _plain_type(result: Result) -> str:
    return "logistic" if result.structure.target_kind == "binary" else "linear"


def _gains(result: Result) -> dict[str, float]:
    """Where the models are not all straight lines."""
    linear = next((m for m in result.contenders if m.type == _plain_type(result)), None)
    if (
        linear is None
        or linear.formula
        or all(m.shape in ("linear", None) for m in result.contenders)
    ):
        return {}
    metric = result.choice.metric

    def error(model: ModelResult) -> float:
        return metric_sign(metric) * model.cv.mean - perfect_loss(metric)

    if not error(linear) > 0:
        return {}
    return {model.name: 1 - error(model) / error(linear) for model in result.models}


def _bends_to_advantage(result: Result) -> bool:
    is_straight = result.winner.shape == "linear" and not result.winner.target_transform
    is_tied = any(result.model(name).type == _plain_type(result) for name in result.choice.tied)
    return not is_straight and not is_tied and _gains(result).get(result.best, 0) > 0


def _range_form(result: Result) -> RangeForm | None:
    accuracy, is_binary = result.accuracy, result.structure.target_kind == "binary"
    if result.best == BASELINE or is_binary or range_fell_short(accuracy):
        return None
    if accuracy.range_follows or accuracy.range_follows_prediction:
        return "uneven"
    lower, middle, upper = accuracy.typical_range
    return "even" if math.isclose(middle - lower, upper - middle, rel_tol=1e-3) else "uneven"


def _looks_short(accuracy: Accuracy) -> bool:
    return accuracy.coverage < accuracy.prediction_level - LOOKS_SHORT


def _overstates(table: Inference, result: Result) -> bool:
    if table.link != "logit" or table.conditioned_on:
        return False
    levels = [table.absorbed.get(name, 0) for name in result.model(table.model).fixed_effects]
    return table.rows < ROWS_PER_FIXED_EFFECT * max(levels, default=0)


def _strength(result: Result) -> Strength:
    found = result.tested
    if any(finding.code == "unpredictable" for finding in result.findings):
        return "effects_only"
    if found.rows < ROWS_FOR_A_VERDICT:
        return "unsure"
    if math.isfinite(found.auc):
        return next((word for word, least in RANKINGS.items() if found.auc >= least), "roughly")
    if not beats_its_rule(found):
        return "no_better"
    skill = 1 - (found.rmse / (found.rule_rmse or math.nan)) ** 2
    # Against a stale rule any model looks good, so R² about the rows' own mean counts too.
    skill = min(skill, found.r2)
    # A few huge rows can carry the squared error, and the word stands beside the typical miss.
    skill = min(skill, 1 - (found.mae / found.rule_mae) ** 2 + TYPICAL_SLACK)
    if found.rule != "average" and skill < STRENGTHS["well"] and found.r2 > 0:
        return "better"
    return next((word for word, least in STRENGTHS.items() if skill >= least), "roughly")


def _residual_pattern(result: Result) -> ResidualPattern:
    status = {check.code: check.status for check in result.checks}
    if status.get("nonlinear") == "flagged":
        return "nonlinear"
    if status.get("heteroscedastic") == "flagged":
        return "heteroscedastic"
    return "even" if status.get("heteroscedastic") == "passed" else "untested"


def _suggested_transform(result: Result) -> TransformName | None:
    if any(model.target_transform or model.automatic for model in result.models):
        return None
    lowest = result.data.column(result.data.target).min
    if lowest > 0:
        return "log"
    return "sqrt" if lowest == 0 else None


def _dropped_terms(result: Result) -> dict[str, int]:
    return {
        model.name: len(model.coefficients or {}) - (model.nonzero_terms or 0)
        for model in result.models
        if model_type(model.type).selects_terms
    }


def _is_still_falling(curve: LearningCurve | None, metric: MetricName) -> bool:
    if curve is None or len(curve.held) < 3:
        return False
    earlier, before, last = (1 - score if metric == "r2" else score for score in curve.held[-3:])
    return earlier > before > STILL_FALLING * last


def _in_telling_order(drivers: list[Driver], result: Result) -> list[Driver]:
    """A column of an overlapping set comes with the set, however little it adds alone."""
    worth = {name: each.importance for each in result.drivers for name in each.overlaps}

    def is_by_number(driver: Driver) -> bool:
        """That person 7784 earns most tells a reader little."""
        return driver.shape == "extremes" and str(driver.level).isdigit()

    ranked = sorted(drivers, key=lambda d: (is_by_number(d), -worth.get(d.column, d.importance)))
    # The first may be the headline, which needs a figure.
    first = next((each for each in ranked if each.stated and not is_by_number(each)), None)
    return sorted(ranked, key=lambda each: each is not first)


def _has_short_equation(result: Result) -> bool:
    """With one or two inputs, as in a calibration, the equation is the answer."""
    table = result.main_table
    if table is None or table.model != result.best or table.link or table.absorbed:
        return False
    if any(term.open_side for term in table.terms):
        return False
    built = {term.name: term for term in result.terms}
    parts = (built[each.name] for each in table.terms if each.name in built)
    if any(part.kind not in PLAIN_TERMS for term in parts for part in term.factors or [term]):
        return False
    most = 1 if result.winner.automatic else SHORT_EQUATION_INPUTS
    return len(result.drivers) <= most and len(table.terms) <= SHORT_EQUATION_TERMS
