"""Checks of the search and of the chosen model's skill."""

import math

import numpy as np
from scipy import special

from reportgen.checks.evidence import Evidence, Flag, Outcome, Pass
from reportgen.core.findings import Severity
from reportgen.core.result import ModelResult, Result
from reportgen.metrics import METRICS
from reportgen.models.catalogue import BASELINE

SKILL_SIGNIFICANCE = 0.001
MIN_SKILL = 0.01  # of the mean's squared error
OWN_LOSS = ("mae", "mape", "msle")
STEEP_EDGE = 0.01  # the gain over the neighbouring grid point
# Ends of a grid beyond which nothing is gained: a weaker penalty is the linear model, and the
# others are the parameter's own limits.
WEAK_WHEN_LOW = {"alpha", "l2_regularization", "ccp_alpha", "min_samples_leaf", "min_samples_split"}
WEAK_WHEN_HIGH = {"C"}
BOUNDED_BY_ONE = {"degree", "l1_ratio", "max_features", "subsample", "n_neighbors", "max_depth"}


def _severity(model: ModelResult, result: Result) -> Severity:
    return "warning" if model.name == result.best else "info"


def no_skill(evidence: Evidence) -> Outcome:
    result, accuracy = evidence.result, evidence.result.accuracy
    if not evidence.has_model:
        scored = any(math.isfinite(model.cv.mean) for model in result.models[:-1])
        return Flag("critical", variant="default" if scored else "unscored")
    ratio = np.divide(accuracy.scores.rmse, accuracy.baseline_rmse)
    # A model chosen for another metric may give up squared error to gain on its own.
    metric, baseline = result.choice.metric, result.model(BASELINE)
    if metric in OWN_LOSS and result.winner.test and baseline.test:
        own = np.divide(getattr(result.winner.test, metric), getattr(baseline.test, metric))
        ratio = np.fmin(ratio, own)
    values = {"gain": 1 - ratio}
    # A handful of test rows cannot overturn what the folds show plainly.
    if accuracy.basis == "test" and accuracy.rows >= 10 and not ratio**2 < 1 - MIN_SKILL:
        return Flag("critical", values, variant="test")
    return Pass(values) if _beyond_luck(result, ratio) else Flag("critical", values, variant="luck")


def _beyond_luck(result: Result, test_ratio: float) -> bool:
    """Whether predictions this good on unseen rows would be rare for a shuffled target."""
    split, baseline = result.split, result.model(BASELINE)
    fold_ratio = np.divide(result.winner.cv.rmse, baseline.cv.rmse)
    if result.choice.metric in OWN_LOSS:
        fold_ratio = np.fmin(fold_ratio, np.divide(result.winner.cv.mean, baseline.cv.mean))
    # Folds and test rows are pooled by how much error the mean makes in each.
    weights = (
        split.train_rows * baseline.cv.rmse**2,
        split.test_rows * result.accuracy.baseline_rmse**2,
    )
    left = np.divide(
        weights[0] * fold_ratio**2 + weights[1] * np.nan_to_num(test_ratio) ** 2, sum(weights)
    )
    freedom = max(result.data.rows_used - 2, 1)
    t = np.sqrt(freedom * np.divide(1 - left, left))
    return bool(left < 1 - MIN_SKILL and special.stdtr(freedom, -t) < SKILL_SIGNIFICANCE)


def overfit(evidence: Evidence) -> Outcome:
    """Where nothing beat the mean, the best model tried may show why."""
    model = next(each for each in evidence.result.leaderboard if each.name != BASELINE)
    if not model.train or not model.verdict:
        return None
    values = {"model": model.name, "train": model.train.rmse, "held": model.cv.rmse}
    if model.verdict != "overfit":
        return Pass(values)
    # Ensembles fit their own rows closely by design, and the scores shown allow for it.
    return Flag("info" if evidence.is_flexible else "warning", values)


def underfit(evidence: Evidence) -> Outcome:
    result = evidence.result
    if not evidence.has_model:
        return None
    explained = 1 - np.square(np.divide(result.winner.cv.rmse, result.model(BASELINE).cv.rmse))
    values = {"share": max(float(explained), 0.0)}
    return Flag("warning", values) if result.winner.verdict == "underfit" else Pass(values)


def model_failed(evidence: Evidence) -> Outcome:
    return [
        Flag("warning", {"model": model.name}, variant="default" if model.failure else "fold")
        for model in evidence.result.models
        if model.failure or model.cv.failure
    ]


def not_converged(evidence: Evidence) -> Outcome:
    result, flags = evidence.result, []
    for model in result.models:
        if model.failure and model.failure.code == "diverged":
            flags.append(Flag("warning", {"model": model.name}, variant="diverged"))
        elif not model.converged:
            flags.append(Flag("warning", {"model": model.name}))
    return flags


def grid_edge(evidence: Evidence) -> Outcome:
    result = evidence.result
    tuned = [model for model in result.models if len(model.tuned_points) > 2]
    if not tuned or not evidence.has_model:
        return None
    sign, flags = METRICS[result.choice.metric].sign, []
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
            exact = model.cv.rmse < 1e-9 * result.model(BASELINE).cv.rmse
            if edge.params == model.params and steep and not (name in weak or at_limit or exact):
                values = {"model": model.name, "parameter": name, "value": value}
                flags.append(Flag(_severity(model, result), values))
    return flags
