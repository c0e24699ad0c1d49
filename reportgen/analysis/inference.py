"""The coefficient tables that statsmodels prints, from factors that the search already holds."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from scipy import special

from reportgen.analysis.linearised import Linearised, linearise
from reportgen.analysis.sampling import largest, source_row, spread_out
from reportgen.analysis.sandwich import FULL_LEVERAGE, Sandwich, sandwich
from reportgen.core.charts import Points
from reportgen.core.inference import Inference, InfluentialRow, TermEstimate
from reportgen.core.table import Dataset, Floats
from reportgen.core.terms import Term
from reportgen.features.encoder import Recipe
from reportgen.features.sample import Partition, Sample
from reportgen.features.target import transformed
from reportgen.models.catalogue import model_type
from reportgen.models.family import Family, Params, Setup, family_for
from reportgen.models.fit import FitError
from reportgen.models.least_squares import MAX_TERMS
from reportgen.models.tuned import Tuned

MAX_LOST_SHARE = 0.1
INFLUENTIAL_ROWS = 5

Missing = Literal["none", "complete_rows", "imputed"]


@dataclass(frozen=True)
class Table:
    inference: Inference
    terms: list[Term]
    leverage: Points


def coefficient_tables(
    models: list[Tuned], dataset: Dataset, split: Partition, recipe: Recipe, confidence: float
) -> list[Table]:
    wanted = [
        (model.family.setup, model.params, False)
        for model in models
        if model_type(model.family.setup.type).has_table
    ]
    has_linear = any(setup.type == "linear" for setup, _, _ in wanted)
    if not has_linear and split.everything.design(recipe).width <= MAX_TERMS:
        name_is_free = all(model.name != "linear" for model in models)
        wanted.append(
            (Setup("linear" if name_is_free else "linear (added)", "linear", recipe), {}, True)
        )
    tables = []
    for setup, params, added in wanted:
        sample, missing = _rows_for_table(split.everything, setup.recipe)
        indicators = missing == "imputed" and setup.type != "curve"
        family = family_for(replace(setup, recipe=replace(setup.recipe, indicators=indicators)))
        try:
            facts = {"added": added, "missing": missing, "confidence": confidence}
            tables.append(_table(family, params, sample, dataset, split, facts))
        except FitError:
            continue  # the model's own entry gives the reason
    return tables


def _rows_for_table(everything: Sample, recipe: Recipe) -> tuple[Sample, Missing]:
    columns = [everything.columns[name] for name in recipe.features]
    spans = everything.encoder(recipe).spans
    gapped = [
        each
        for each in columns
        if each.kind != "category"
        and each.has_gaps
        and spans[each.name].stop > spans[each.name].start
    ]
    if not gapped:
        return everything, "none"
    complete = np.ones(len(everything), bool)
    for column in gapped:
        complete &= ~column.missing()

    def loses_a_level(codes: Any) -> bool:
        present = [np.count_nonzero(np.bincount(each + 1)) for each in (codes, codes[complete])]
        return bool(present[1] < present[0])

    if np.count_nonzero(~complete) >= MAX_LOST_SHARE * len(complete) or any(
        loses_a_level(each.values) for each in columns if each.kind == "category"
    ):
        return everything, "imputed"
    return everything.of(np.flatnonzero(complete)), "complete_rows"


def _table(
    family: Family,
    params: Params,
    sample: Sample,
    dataset: Dataset,
    split: Partition,
    facts: dict[str, Any],
) -> Table:
    fit = linearise(family, sample, params)
    if not fit.lift.size:
        raise FitError("undefined", "No term varies.")
    passed = sandwich(fit, sample, split)
    y = transformed(sample.target[passed.rows], family.setup.transform)
    rank = fit.lift.shape[1]
    variance = float(passed.residuals @ passed.residuals / (len(y) - rank or np.nan))
    # The raw terms' own R factor: the centred, scaled basis is only how they were solved.
    root = _invert(fit.lift)
    influential, leverage = _influence(passed, variance, rank, dataset)
    inference = Inference(
        model=family.setup.name,
        type=family.setup.type,
        target_transform=family.setup.transform,
        formula=getattr(family, "formula", None),
        rows=len(y),
        robust=passed.kind,
        robust_lags=passed.lags,
        has_intercept=fit.has_intercept,
        condition_number=_largest_singular_value(root) * _largest_singular_value(fit.lift),
        residual_std=np.sqrt(variance),
        terms=_estimates(fit, passed, root, y, variance, facts["confidence"]),
        constant_terms=[term.name for term in fit.constant],
        collinear_terms=[term.name for term in fit.collinear],
        influential=influential,
        **_fit_statistics(fit, passed.residuals, y),
        **facts,
    )
    return Table(inference, [*fit.terms, *fit.constant, *fit.collinear], leverage)


def _invert(matrix: Floats) -> Floats:
    if not np.isfinite(matrix).all():
        return matrix.T
    norms = np.linalg.norm(matrix, axis=1)
    return np.linalg.inv(matrix / norms[:, None]) / norms


def _largest_singular_value(matrix: Floats) -> float:
    return float(np.linalg.norm(matrix, 2)) if np.isfinite(matrix).all() else np.nan


def _estimates(
    fit: Linearised, passed: Sandwich, root: Floats, y: Floats, variance: float, confidence: float
) -> list[TermEstimate]:
    freedom, upper = len(y) - fit.lift.shape[1], (1 + confidence) / 2
    unscaled = np.square(fit.lift).sum(axis=1)
    errors = np.sqrt(variance * unscaled)
    robust = np.sqrt(np.maximum((fit.lift @ passed.meat * fit.lift).sum(axis=1), 0))
    margin = special.stdtrit(freedom, upper) * errors
    robust_margin = special.stdtrit(passed.degrees_of_freedom, upper) * robust
    if passed.kind != "HC3":  # these collapse for a term that lies within one group or stretch
        robust_margin = np.maximum(robust_margin, margin)
    # The first basis vector is the constant, so the other rows hold each term about its mean.
    about_mean = np.square(root[1:]).sum(axis=0) if fit.has_intercept else unscaled * np.nan
    about_mean[: fit.has_intercept] = np.nan
    t = fit.estimates / errors
    columns = {
        "estimate": fit.estimates,
        "std_error": errors,
        "t": t,
        "p_value": 2 * special.stdtr(freedom, -np.abs(t)),
        "ci_low": fit.estimates - margin,
        "ci_high": fit.estimates + margin,
        "robust_std_error": robust,
        "robust_ci_low": fit.estimates - robust_margin,
        "robust_ci_high": fit.estimates + robust_margin,
        "standardised": fit.estimates * np.sqrt(about_mean / len(y)) / y.std(),
        "vif": unscaled * about_mean,
    }
    return [
        TermEstimate(name=term.name, **{key: values[at] for key, values in columns.items()})
        for at, term in enumerate(fit.terms)
    ]


def _fit_statistics(fit: Linearised, residuals: Floats, y: Floats) -> dict[str, Any]:
    from statsmodels.stats.stattools import durbin_watson, jarque_bera

    count, rank = len(y), fit.lift.shape[1]
    centred = fit.has_intercept or fit.is_curve
    total, unexplained = np.var(y) * count if centred else y @ y, residuals @ residuals
    freedom, tested = count - rank or np.nan, rank - centred or np.nan
    f = np.nan if fit.is_curve else (total - unexplained) / tested / (unexplained / freedom)
    deviance = count * (np.log(2 * np.pi * unexplained / count) + 1)
    statistic, p_value, *_ = jarque_bera(residuals)
    return {
        "r2": 1 - unexplained / total,
        "adj_r2": 1 - unexplained / total * (count - centred) / freedom,
        "f": f,
        "f_p_value": special.fdtrc(tested, freedom, f),
        "aic": deviance + 2 * rank,
        "bic": deviance + np.log(count) * rank,
        "durbin_watson": durbin_watson(residuals),
        "jarque_bera": statistic,
        "jarque_bera_p_value": p_value,
    }


def _influence(
    passed: Sandwich, variance: float, rank: int, dataset: Dataset
) -> tuple[list[InfluentialRow], Points]:
    leverage = passed.leverage
    studentised = passed.residuals / np.sqrt(variance * (1 - leverage))
    studentised[~np.isfinite(studentised) | (leverage > FULL_LEVERAGE)] = 0
    cooks = np.nan_to_num(np.square(studentised) * leverage / (rank * (1 - leverage)))
    top = largest(cooks, 50)
    rows = [
        InfluentialRow(
            **source_row(dataset.table, passed.rows[at]),
            leverage=leverage[at],
            residual=studentised[at],
            cooks_distance=cooks[at],
        )
        for at in top[:INFLUENTIAL_ROWS]
    ]
    drawn = np.union1d(top, spread_out(len(leverage)))
    return rows, Points(x=leverage[drawn].tolist(), y=studentised[drawn].tolist())
