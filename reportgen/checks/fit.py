"""Checks of the search and of the chosen model's skill."""

import math

import numpy as np
from scipy import special

from reportgen.checks.evidence import SIGNIFICANCE, Evidence, Flag, Judgement, Pass
from reportgen.checks.limits import limits_hide_coverage, limits_hide_scores
from reportgen.core.findings import Severity
from reportgen.core.headline import Headline
from reportgen.core.record import metric_sign
from reportgen.core.result import Accuracy, ModelResult, Result
from reportgen.models.catalogue import BASELINE

SKILL_SIGNIFICANCE = 1e-3
CLEARLY_BETTER, CLEARLY_WORSE, WORSE_ERRORS = 0.98, 1.1, 2
MIN_SKILL = 0.01  # of the mean's squared error
LITTLE_EXPLAINED = 0.25
MIN_TEST_ROWS = 10
BIAS_SHARE = 0.3  # of the RMSE
BIAS_ERRORS = 4.5  # of the test rows alone; the fit has errors of its own
MIN_SHORTFALL = 0.05  # of the rows
SHORTFALL_ERRORS = 2.5
USELESS_SHARE = 0.5  # of what the range promises
STEEP_EDGE = 0.01  # the gain over the neighbouring grid point
# Ends of a grid beyond which nothing is gained: a weaker penalty is the linear model, and the
# others are the parameter's own limits.
WEAK_WHEN_LOW = {
    "alpha",
    "l2_regularization",
    "ccp_alpha",
    "smoothing",
    "min_samples_leaf",
    "min_samples_split",
}
WEAK_WHEN_HIGH = {"C"}
BOUNDED_BY_ONE = {"degree", "l1_ratio", "max_features", "subsample", "n_neighbors", "max_depth"}


def _severity(model: ModelResult, result: Result) -> Severity:
    return "warning" if model.name == result.best and not model.default_grid else "info"


def _why_no_skill(evidence: Evidence) -> str | None:
    result, skill = evidence.result, evidence.measured.skill
    if not evidence.has_model:
        scored = any(math.isfinite(model.cv.mean) for model in result.contenders)
        return "default" if scored else "unscored"
    # A handful of test rows cannot overturn what the folds show plainly.
    if result.split.test_rows >= MIN_TEST_ROWS and skill.left_on_test > 1 - MIN_SKILL:
        is_clear = skill.left_on_test > CLEARLY_WORSE and skill.shortfall_on_test > WORSE_ERRORS
        return "worse" if is_clear else "test"
    # Predictions this good on unseen rows must be rare for a shuffled target.
    freedom = max(skill.independent_rows - 2, 1)
    t = np.sqrt(freedom * np.divide(1 - skill.left, skill.left))
    is_clear = skill.left < 1 - MIN_SKILL and special.stdtr(freedom, -t) < SKILL_SIGNIFICANCE
    return None if is_clear else "luck"


def no_skill(evidence: Evidence) -> Judgement:
    """Nothing stands, or the model has broken down on the test rows."""
    reason = _why_no_skill(evidence)
    stands = any(driver.stated for driver in evidence.result.drivers)
    if evidence.result.focus and not stands and reason not in (None, "worse", "unscored"):
        return None  # that it has no clear effect is an answer too
    if reason and (reason == "worse" or not stands):
        return Flag("critical", variant=reason)
    return Pass({"gain": None if reason else _gain(evidence)})


def _gain(evidence: Evidence) -> float:
    return 1 - math.sqrt(evidence.measured.skill.left)


def unpredictable(evidence: Evidence) -> Judgement:
    if isinstance(no_skill(evidence), Flag):
        return None
    if reason := _why_no_skill(evidence):
        return Flag("warning", variant=reason)
    return Pass({"gain": _gain(evidence)})


def simple_rule(evidence: Evidence) -> Judgement:
    found = evidence.result.tested
    if found.rule == "average" or _why_no_skill(evidence):
        return None
    values = {"held": found.mae, "expected": found.rule_mae, "rule": found.rule}
    if beats_its_rule(found):
        return Pass(values)
    # Where it only ties, the headline says so, and the predictions are as good as any.
    return Flag("warning" if found.mae > CLEARLY_WORSE * found.rule_mae else "info", values)


def beats_its_rule(found: Headline) -> bool:
    return found.mae < CLEARLY_BETTER * found.rule_mae


def overfit(evidence: Evidence) -> Judgement:
    """Where nothing beat the mean, the best model tried may show why."""
    model = next(each for each in evidence.result.leaderboard if each.name != BASELINE)
    if not model.train or not model.verdict:
        return None
    values = {"model": model.name, "train": model.train.rmse, "held": model.cv.rmse}
    if model.verdict != "overfit":
        return Pass(values)
    # Ensembles fit their own rows closely by design, and the scores shown allow for it.
    is_asked_for = evidence.has_model and not model.automatic
    return Flag("warning" if evidence.has_coefficients and is_asked_for else "info", values)


def underfit(evidence: Evidence) -> Judgement:
    result = evidence.result
    if _why_no_skill(evidence):
        return None
    explained = result.winner.cv.explained
    if result.tested.basis == "repeated":
        explained = 1 - evidence.measured.skill.left
    values = {"share": max(explained, 0.0)}
    is_little = result.winner.verdict == "underfit" and explained < LITTLE_EXPLAINED
    return Flag("warning", values) if is_little else Pass(values)


def biased(evidence: Evidence) -> Judgement:
    accuracy, inflated = evidence.result.accuracy, evidence.measured.skill.inflated
    if inflated and evidence.has_model and not limits_hide_scores(evidence.result):
        return Flag("warning", {"held": inflated[0], "expected": inflated[1]}, variant="most")
    if accuracy.basis != "test" or accuracy.rows < MIN_TEST_ROWS or not evidence.has_model:
        return None
    values = {"offset": abs(accuracy.bias)}
    data = evidence.result.data
    rows = accuracy.rows * np.fmin(data.effective_rows / data.rows_used, 1)
    noise = np.sqrt(max(accuracy.scores.mse - accuracy.bias**2, 0) / rows)
    floor = max(BIAS_SHARE * accuracy.scores.rmse, 1e-6 * accuracy.baseline_rmse)
    if abs(accuracy.bias) <= max(floor, BIAS_ERRORS * noise):
        return None if limits_hide_scores(evidence.result) else Pass(values)
    return Flag("warning", values, variant="default" if accuracy.bias < 0 else "high")


def narrow_range(evidence: Evidence) -> Judgement:
    accuracy = evidence.result.accuracy
    if math.isnan(accuracy.coverage) or not evidence.has_model:
        return None
    values = {"share": accuracy.coverage, "promised": accuracy.prediction_level}
    if not range_fell_short(accuracy):
        surely = accuracy.coverage - accuracy.coverage_unknown
        if limits_hide_coverage(accuracy):
            return Flag("info", values | {"least": surely}, variant="limits")
        return Pass(values | {"share": surely})
    at_best = accuracy.coverage + SHORTFALL_ERRORS * accuracy.coverage_error
    is_useless = at_best < USELESS_SHARE * accuracy.prediction_level
    return Flag("critical" if is_useless else "warning", values)


def range_fell_short(accuracy: Accuracy) -> bool:
    promised = accuracy.prediction_level
    noise = np.fmax(accuracy.coverage_error, math.sqrt(promised * (1 - promised) / accuracy.rows))
    missed = round((1 - accuracy.coverage) * accuracy.rows) if accuracy.coverage >= 0 else 0
    # With few rows, the count of misses is far from normal.
    is_rare = special.bdtrc(missed - 1, accuracy.rows, 1 - promised) < SIGNIFICANCE
    shortfall = promised - accuracy.coverage
    return bool(is_rare and shortfall > max(MIN_SHORTFALL, SHORTFALL_ERRORS * noise))


def _of_a_failure(model: ModelResult, result: Result) -> Severity:
    """`auto` tries several models so that any of them may fail."""
    return "info" if model.automatic and model.name != result.best else "warning"


def model_failed(evidence: Evidence) -> Judgement:
    result, flags = evidence.result, []
    for model in result.models:
        if model.failure or model.cv.failure:
            variant = "default" if model.failure else "fold"
            variant = "automatic" if model.automatic else variant
            flags.append(Flag(_of_a_failure(model, result), {"model": model.name}, variant=variant))
    return flags


def not_converged(evidence: Evidence) -> Judgement:
    result, flags = evidence.result, []
    for model in result.models:
        if model.failure and model.failure.code == "diverged":
            flags.append(Flag("warning", {"model": model.name}, variant="diverged"))
        elif not model.converged:
            columns = list(dict.fromkeys(c for each in model.separation for c in each.columns))
            variant = "separated" if model.link == "logit" else "default"
            variant = "separated_by" if columns else variant
            flags.append(
                Flag(_of_a_failure(model, result), {"model": model.name}, columns, variant)
            )
    return flags


def grid_edge(evidence: Evidence) -> Judgement:
    result = evidence.result
    tuned = [
        model for model in result.models if len(model.tuned_points) > 2 and not model.automatic
    ]
    if not tuned or not evidence.has_model:
        return None
    sign, flags = metric_sign(result.choice.metric), []
    for model in tuned:
        name = model.tuned_parameter or ""
        points = [model.search[at] for at in model.tuned_points]
        for edge, inner, weak in (
            (points[0], points[1], WEAK_WHEN_LOW),
            (points[-1], points[-2], WEAK_WHEN_HIGH),
        ):
            value = edge.params[name]
            at_limit = value == 0 or (value == 1 and name in BOUNDED_BY_ONE)
            steep = sign * (inner.mean - edge.mean) > STEEP_EDGE * abs(edge.mean)
            exact = model.cv.rmse < 1e-9 * result.baseline.cv.rmse
            if edge.params == model.params and steep and not (name in weak or at_limit or exact):
                values = {"model": model.name, "parameter": name, "value": value}
                flags.append(Flag(_severity(model, result), values))
    return flags
