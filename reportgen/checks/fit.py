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
    if metric in ("mae", "mape", "msle") and result.winner.test and baseline.test:
        own = np.divide(getattr(result.winner.test, metric), getattr(baseline.test, metric))
        ratio = np.fmin(ratio, own)
    values = {"gain": 1 - ratio}
    by_folds = 1 - np.square(np.divide(result.winner.cv.rmse, baseline.cv.rmse))
    if not ratio**2 < 1 - MIN_SKILL:
        # A handful of test rows cannot overturn what every fold shows plainly.
        if accuracy.rows >= 10 or not _beyond_luck(by_folds, result):
            return Flag("critical", values, variant="test" if accuracy.basis == "test" else "luck")
    elif not (_beyond_luck(by_folds, result) or _beyond_luck(1 - ratio**2, result, accuracy.rows)):
        return Flag("critical", values, variant="luck")
    return Pass(values)


def _beyond_luck(explained: float, result: Result, rows: int | None = None) -> bool:
    """Whether predictions this good on unseen rows would be rare for a shuffled target."""
    freedom = max((rows or result.split.train_rows) - 2, 1)
    t = math.sqrt(freedom * max(explained, 0) / max(1 - explained, 1e-300))
    return bool(special.stdtr(freedom, -t) < SKILL_SIGNIFICANCE * (10 if freedom < 10 else 1))


def overfit(evidence: Evidence) -> Outcome:
    winner = evidence.result.winner
    if not evidence.has_model or not winner.train:
        return None
    values = {"train": winner.train.rmse, "held": winner.cv.rmse}
    if winner.verdict != "overfit":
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
