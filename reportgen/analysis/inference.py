"""The coefficient tables that statsmodels prints, from factors that the search already holds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from reportgen.analysis.covariance import FULL_LEVERAGE, Covariance, Sandwich
from reportgen.analysis.lack_of_fit import lack_of_fit
from reportgen.analysis.sampling import largest, source_row, spread_out
from reportgen.core.charts import Points
from reportgen.core.inference import Inference, InfluentialRow, TermEstimate
from reportgen.core.table import Dataset, Floats
from reportgen.core.terms import Term
from reportgen.metrics import LOG_LOSS, adjusted_r2
from reportgen.models.linearised import Linearised
from reportgen.models.tuned import TableFit

INFLUENTIAL_ROWS = 5
INFLUENTIAL_ROWS_DRAWN = 50


@dataclass(frozen=True)
class CoefficientTable:
    inference: Inference
    terms: list[Term]
    leverage: Points


def coefficient_table(
    table: TableFit, covariance: Covariance, dataset: Dataset, confidence: float
) -> CoefficientTable:
    fit, response, setup = table.linearised, table.candidate.response, table.family.setup
    passed = covariance.sandwich(fit, table.sample)
    y = response.scaled(dataset.columns, passed.rows)
    variance = float(passed.residuals @ passed.residuals / _freedom(fit, y))
    if fit.deviance is not None:
        variance = 1.0
    # The raw terms' own R factor: the centred, scaled basis is only how they were solved.
    root = _invert(fit.error_map)
    influential, leverage = _influence(passed, variance, fit.rank, dataset)
    inference = Inference(
        model=setup.name,
        type=setup.type,
        added=table.added,
        target_transform=response.transform,
        link=response.link,
        absorbed=fit.absorbed,
        formula=table.family.formula,
        rows=len(y),
        missing=table.missing,
        robust=covariance.kind,
        robust_lags=passed.lags,
        confidence=confidence,
        has_intercept=fit.has_intercept,
        condition_number=_largest_singular_value(root) * _largest_singular_value(fit.error_map),
        residual_std=np.nan if response.link else np.sqrt(variance),
        terms=_estimates(fit, passed, covariance, root, y, variance, confidence),
        constant_terms=[term.name for term in fit.constant],
        collinear_terms=[term.name for term in fit.collinear],
        influential=influential,
        lack_of_fit=lack_of_fit(fit, dataset.columns, passed.rows, passed.residuals, confidence),
        **_fit_statistics(fit, passed.residuals, y),
    )
    return CoefficientTable(inference, [*fit.terms, *fit.constant, *fit.collinear], leverage)


def _freedom(fit: Linearised, y: Floats) -> float:
    return len(y) - fit.rank if len(y) > fit.rank else np.nan


def _invert(matrix: Floats) -> Floats:
    if not np.isfinite(matrix).all():
        return matrix.T
    norms = np.linalg.norm(matrix, axis=1)
    return np.linalg.inv(matrix / norms[:, None]) / norms


def _largest_singular_value(matrix: Floats) -> float:
    return float(np.linalg.norm(matrix, 2)) if np.isfinite(matrix).all() else np.nan


def _estimates(
    fit: Linearised,
    passed: Sandwich,
    covariance: Covariance,
    root: Floats,
    y: Floats,
    variance: float,
    confidence: float,
) -> list[TermEstimate]:
    """The classical covariance is σ² L Lᵀ, and the robust one L · meat · Lᵀ."""
    upper = (1 + confidence) / 2
    freedom = _freedom(fit, y) if fit.deviance is None else np.inf
    unscaled = np.square(fit.error_map).sum(axis=1)
    errors = np.sqrt(variance * unscaled)
    robust_variances = (fit.error_map @ passed.meat * fit.error_map).sum(axis=1)
    robust = np.sqrt(np.maximum(robust_variances, 0))
    margin = special.stdtrit(freedom, upper) * errors
    robust_margin = special.stdtrit(passed.degrees_of_freedom, upper) * robust
    if covariance.kind != "HC3":  # these collapse for a term that lies within one group or stretch
        robust_margin = np.maximum(robust_margin, margin)
    about_mean = np.full(len(unscaled), np.nan)
    if fit.has_intercept:
        # The first basis vector is the constant, so the other rows hold each term about its mean.
        about_mean[1:] = np.square(root[1:, 1:]).sum(axis=0)
    elif fit.absorbed:
        about_mean = np.square(root).sum(axis=0)
    t = fit.estimates / errors
    target_spread = y.std() if fit.deviance is None else np.nan
    spreads = np.sqrt(about_mean / len(y)) if fit.spreads is None else fit.spreads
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
        "standardised": fit.estimates * spreads / target_spread,
        "vif": unscaled * about_mean,
    }
    return [
        TermEstimate(name=term.name, **{key: values[at] for key, values in columns.items()})
        for at, term in enumerate(fit.terms)
    ]


def _fit_statistics(fit: Linearised, residuals: Floats, y: Floats) -> dict[str, Any]:
    from statsmodels.stats.stattools import durbin_watson, jarque_bera

    count, rank = len(y), fit.rank
    if fit.deviance is not None:
        return _likelihood_statistics(fit.deviance, rank, y)
    total = np.var(y) * count if fit.about_mean else y @ y
    unexplained = residuals @ residuals
    freedom, tested = _freedom(fit, y), rank - fit.about_mean or np.nan
    f = (total - unexplained) / tested / (unexplained / freedom) if fit.has_f_test else np.nan
    deviance = count * (np.log(2 * np.pi * unexplained / count) + 1)
    statistic, p_value, *_ = jarque_bera(residuals)
    r2 = float(1 - unexplained / total)
    return {
        "r2": r2,
        "adj_r2": adjusted_r2(r2, count, rank - fit.about_mean, fit.about_mean),
        "f": f,
        "f_p_value": special.fdtrc(tested, freedom, f),
        "aic": deviance + 2 * rank,
        "bic": deviance + np.log(count) * rank,
        "durbin_watson": durbin_watson(residuals),
        "jarque_bera": statistic,
        "jarque_bera_p_value": p_value,
    }


def _likelihood_statistics(deviance: float, rank: int, y: Floats) -> dict[str, Any]:
    without_terms = 2 * LOG_LOSS.per_row(y, np.full(len(y), y.mean())).sum()
    of_least_squares = (
        "adj_r2",
        "f",
        "f_p_value",
        "durbin_watson",
        "jarque_bera",
        "jarque_bera_p_value",
    )
    return dict.fromkeys(of_least_squares, np.nan) | {
        "r2": 1 - deviance / without_terms,
        "aic": deviance + 2 * rank,
        "bic": deviance + np.log(len(y)) * rank,
    }


def _influence(
    passed: Sandwich, variance: float, rank: int, dataset: Dataset
) -> tuple[list[InfluentialRow], Points]:
    leverage = passed.leverage
    studentised = passed.residuals / np.sqrt(variance * (1 - leverage))
    studentised[~np.isfinite(studentised) | (leverage > FULL_LEVERAGE)] = 0
    cooks = np.nan_to_num(np.square(studentised) * leverage / (rank * (1 - leverage)))
    top = largest(cooks, INFLUENTIAL_ROWS_DRAWN)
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
