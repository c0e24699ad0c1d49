"""Each model's scores, coefficients and verdict."""

from typing import Any

import numpy as np

from reportgen.core.parallel import parallel_map
from reportgen.core.record import MetricName
from reportgen.core.result import CrossValidated, GridPoint, ModelResult, Scores, Verdict
from reportgen.core.table import Floats
from reportgen.features.sample import Partition
from reportgen.metrics import adjusted_r2, score_all
from reportgen.models.catalogue import BASELINE
from reportgen.models.fit import Fit, FitError
from reportgen.models.tuned import Tuned

OVERFIT_RATIO = 1.25  # of cross-validated to training RMSE
OVERFIT_GAP = 0.1  # of R²
UNDERFIT_R2 = 0.15
UNDERFIT_RATIO = 1.25  # of its cross-validated RMSE to the best model's


def scores_of(actual: Floats, predicted: Floats, terms: int | None, log_defined: bool) -> Scores:
    scores = score_all(actual, predicted)
    about_mean = predicted - actual.mean()
    return Scores(
        **{**scores, "msle": scores["msle"] if log_defined else np.nan},
        adj_r2=adjusted_r2(scores["r2"], len(actual), terms),
        total_sum_of_squares=np.var(actual) * len(actual),
        explained_sum_of_squares=about_mean @ about_mean,
        residual_sum_of_squares=scores["mse"] * len(actual),
        negative_predictions=int(np.count_nonzero(predicted < 0)),
    )


def model_results(
    models: list[Tuned], predictions: dict[str, Floats], split: Partition, metric: MetricName
) -> list[ModelResult]:
    """`predictions` holds every table row's, from each model that fitted the training rows."""
    y = split.train.target
    log_defined = bool(y.min() >= 0)
    rows = {"train": split.train.ascending()} | (
        {"test": split.test.ascending()} if split.test else {}
    )
    actual = {part: y[chosen] for part, chosen in rows.items()}

    def result(model: Tuned) -> ModelResult:
        facts = _search_facts(model, metric)
        if isinstance(model.fit, FitError):
            return ModelResult(status="failed", failure=model.fit.failure, **facts)
        terms = model.fit.term_count()
        for part, chosen in rows.items():
            facts[part] = scores_of(
                actual[part], predictions[model.name][chosen], terms, log_defined
            )
        return ModelResult(status="ok", **facts, **_fit_facts(model.fit))

    results = parallel_map(result, models)
    best_rmse = np.nanmin([each.cv.rmse for each in results])
    return [
        each.model_copy(update={"verdict": _verdict(each, results[-1], best_rmse)})
        for each in results
    ]


def _search_facts(model: Tuned, metric: MetricName) -> dict[str, Any]:
    setup, attempts = model.family.setup, model.attempts[model.chosen]
    scores = model.fold_scores()
    errors = [attempt.error.failure for attempt in attempts if attempt.error]
    return {
        "name": setup.name,
        "type": setup.type,
        "params": model.params,
        "target_transform": setup.transform,
        "formula": getattr(model.family, "formula", None),
        "cv": CrossValidated(
            metric=metric,
            scores=scores.tolist(),
            mean=scores.mean(),
            std=scores.std(),
            rmse=np.sqrt([attempt.mse for attempt in attempts]).mean(),
            failure=errors[0] if errors else None,
        ),
        "search": [
            GridPoint(
                params=params,
                mean=model.fold_scores(at).mean(),
                std=model.fold_scores(at).std(),
                train_mean=np.mean([attempt.train_score for attempt in model.attempts[at]]),
            )
            for at, params in enumerate(model.candidates)
        ],
        "tuned_parameter": model.parameter,
        "tuned_points": model.line,
    }


def _fit_facts(fit: Fit) -> dict[str, Any]:
    facts: dict[str, Any] = {"converged": fit.converged}
    if coefficients := fit.coefficients():
        facts["intercept"], terms = coefficients
        facts["coefficients"] = {term.name: value for term, value in terms}
        is_curve = any(term.kind == "parameter" for term, _ in terms)
        facts["nonzero_terms"] = len(terms) if is_curve else fit.term_count()
    return facts


def _verdict(model: ModelResult, baseline: ModelResult, best_rmse: float) -> Verdict | None:
    if model.type == BASELINE or not model.train or not np.isfinite(model.cv.rmse):
        return None
    held_r2 = 1 - np.square(np.divide(model.cv.rmse, baseline.cv.rmse))
    behind = model.cv.rmse > UNDERFIT_RATIO * best_rmse + 1e-6 * baseline.cv.rmse
    if model.cv.rmse > OVERFIT_RATIO * model.train.rmse and model.train.r2 - held_r2 > OVERFIT_GAP:
        return "overfit"
    if behind:  # with too much freedom if it fits its own rows as well as the best does new ones
        return "overfit" if model.train.rmse <= best_rmse else "underfit"
    return "underfit" if held_r2 < UNDERFIT_R2 else "good"
