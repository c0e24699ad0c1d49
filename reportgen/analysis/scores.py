"""Each model's scores, coefficients and verdict."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reportgen.analysis.quantiles import quantile_scores
from reportgen.core.parallel import parallel_map
from reportgen.core.record import MetricName
from reportgen.core.result import CrossValidated, GridPoint, ModelResult, Scores, Structure, Verdict
from reportgen.core.table import Floats
from reportgen.metrics import (
    OF_AMOUNTS,
    OF_PROBABILITIES,
    adjusted_r2,
    area_under_curve,
    average,
    pinball,
    score_all,
    variance_of,
)
from reportgen.models.catalogue import BASELINE
from reportgen.models.fit import Fit
from reportgen.models.plan import Plan
from reportgen.models.tuned import Comparison, Tuned

OVERFIT_RATIO = 1.5  # of cross-validated to training RMSE
OVERFIT_GAP = 0.1  # of R²
UNDERFIT_R2 = 0.15
UNDERFIT_R2_OF_EVENTS = 0.03  # even well-ranked events are mostly chance
NEARLY_ALL = 0.99  # of the baseline's squared error
UNDERFIT_RATIO = 1.25  # of its cross-validated RMSE to the best model's


def metrics_for(structure: Structure, y: Floats) -> list[MetricName]:
    if structure.target_kind == "binary":
        return list(OF_PROBABILITIES)
    return [name for name in OF_AMOUNTS if name != "msle" or y.min() >= 0]


def scores_of(
    actual: Floats,
    predicted: Floats,
    terms: int | None,
    names: Sequence[MetricName],
    weights: Floats | None = None,
    quantile: float | None = None,
) -> Scores:
    scores = {str(name): np.nan for name in OF_AMOUNTS} | score_all(
        actual, predicted, names, weights
    )
    if "log_loss" in names:
        scores["brier"] = scores["mse"]
        scores["auc"] = area_under_curve(actual, predicted, weights)
    if quantile:
        scores["pinball"] = pinball(quantile).mean(actual, predicted, weights)
    explained = average(np.square(predicted - average(actual, weights)), weights)
    return Scores(
        **scores,
        adj_r2=adjusted_r2(scores["r2"], len(actual), terms),
        total_sum_of_squares=variance_of(actual, weights) * len(actual),
        explained_sum_of_squares=explained * len(actual),
        residual_sum_of_squares=scores["mse"] * len(actual),
        negative_predictions=int(np.count_nonzero(predicted < 0)),
    )


def model_results(comparison: Comparison, y: Floats, plan: Plan) -> list[ModelResult]:
    models, baseline = comparison.models, comparison.baseline
    split, names = plan.partition, metrics_for(plan.structure, y)
    least_explained = UNDERFIT_R2_OF_EVENTS if "log_loss" in names else UNDERFIT_R2
    rows = {"train": split.train.ascending()}
    if split.test:
        rows["test"] = split.test.ascending()
    actual = {part: y[chosen] for part, chosen in rows.items()}
    weights = {part: plan.response.row_weights(split.train.columns, rows[part]) for part in rows}

    def result(model: Tuned) -> ModelResult:
        facts = _search_facts(model, baseline, model.family.metric(comparison.choice.metric))
        facts["apart"] = model in comparison.apart
        facts["quantile"] = quantile_scores(model, split)
        facts["separation"] = model.family.separation(split.everything, model.candidate)
        if model.error:
            return ModelResult(status="failed", failure=model.error.failure, **facts)
        terms, quantile = model.fitted().term_count(), model.candidate.response.quantile
        for part, chosen in rows.items():
            predicted = model.predicted[chosen]
            facts[part] = scores_of(actual[part], predicted, terms, names, weights[part], quantile)
        return ModelResult(status="ok", **facts, **_fit_facts(model.fitted()))

    results = parallel_map(result, models)
    # Under a time split, only the later folds learn from about as many rows as the final fit.
    judged = slice(len(split.folds) // 2 if split.times is not None else 0, None)
    held = np.array([_fold_rmse(model)[judged].mean() for model in models])
    held[[each.quantile is not None for each in results]] = np.nan  # squared error misjudges them
    guessed = held[models.index(baseline)]
    return [
        each
        if each.quantile
        else each.model_copy(
            update={"verdict": _verdict(each, own, guessed, np.nanmin(held), least_explained)}
        )
        for each, own in zip(results, held, strict=True)
    ]


def _fold_rmse(model: Tuned) -> Floats:
    return np.sqrt([fold.mse for fold in model.results[model.chosen]])


def _search_facts(model: Tuned, baseline: Tuned, metric: MetricName) -> dict[str, Any]:
    setup, folds = model.family.setup, model.results[model.chosen]
    scores = model.fold_scores()
    errors = [fold.error.failure for fold in folds if fold.error]
    return {
        "name": setup.name,
        "type": setup.type,
        "params": model.candidate.params,
        "target_transform": model.candidate.response.transform,
        "link": model.candidate.response.link,
        "automatic": setup.automatic,
        "formula": model.family.formula,
        "cv": CrossValidated(
            metric=metric,
            scores=scores.tolist(),
            mean=scores.mean(),
            std=scores.std(),
            rmse=_fold_rmse(model).mean(),
            explained=1 - np.square(_fold_rmse(model).mean() / _fold_rmse(baseline).mean()),
            failure=errors[0] if errors else None,
        ),
        "search": [
            GridPoint(
                params=candidate.params,
                target_transform=candidate.response.transform,
                mean=model.fold_scores(at).mean(),
                std=model.fold_scores(at).std(),
                train_mean=np.mean([fold.train_score for fold in model.results[at]]),
            )
            for at, candidate in enumerate(model.candidates)
        ],
        "default_grid": not setup.grid,
        "tuned_parameter": model.parameter,
        "tuned_points": model.line,
    }


def _fit_facts(fit: Fit) -> dict[str, Any]:
    facts: dict[str, Any] = {
        "converged": fit.converged,
        "shape": fit.shape,
        "interactions": fit.interactions(),
        "fixed_effects": [each.column for each in fit.categories if each.fixed],
        "dispersion": fit.dispersion,
    }
    if coefficients := fit.coefficients():
        facts["intercept"] = coefficients.intercept
        facts["coefficients"] = {term.name: value for term, value in coefficients.terms}
        facts["nonzero_terms"] = coefficients.nonzero
    return facts


def _verdict(
    model: ModelResult, held: float, baseline: float, best: float, least_explained: float
) -> Verdict | None:
    """From its own, the baseline's and the best model's RMSE on held-out rows."""
    if model.type == BASELINE or not model.train or not np.isfinite(model.cv.rmse):
        return None
    explained = 1 - np.square(np.divide(held, baseline))
    is_behind = held > UNDERFIT_RATIO * best + 1e-6 * baseline and explained < NEARLY_ALL
    if is_behind and model.train.rmse > OVERFIT_RATIO * best:
        return "underfit"
    is_worse_on_others = min(held, model.cv.rmse) > OVERFIT_RATIO * model.train.rmse
    if is_worse_on_others and model.train.r2 - explained > OVERFIT_GAP:
        return "overfit"
    if is_behind:
        # It has too much freedom if it fits its own rows as well as the best model does new ones.
        return "overfit" if model.train.rmse <= best else "underfit"
    if max(model.cv.explained, explained) < least_explained:
        return "underfit"
    return "unconfirmed" if model.test and model.test.r2 < 0 else "good"
