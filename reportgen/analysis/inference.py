"""The coefficient tables that statsmodels prints, from factors that the search already holds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from reportgen.analysis.anova import anova
from reportgen.analysis.covariance import FULL_LEVERAGE, Sandwich
from reportgen.analysis.lack_of_fit import lack_of_fit
from reportgen.analysis.moments import jarque_bera
from reportgen.analysis.sampling import largest, source_row, spread_out
from reportgen.analysis.uncertainty import Uncertainty, two_sided
from reportgen.core.charts import Points
from reportgen.core.inference import Inference, InfluentialRow, OpenSide, TermEstimate
from reportgen.core.table import Dataset, Floats
from reportgen.core.terms import Term
from reportgen.metrics import adjusted_r2, average, total
from reportgen.models.linearised import Linearised

INFLUENTIAL_ROWS = 5
INFLUENTIAL_ROWS_DRAWN = 50


@dataclass(frozen=True)
class CoefficientTable:
    inference: Inference
    terms: list[Term]
    leverage: Points | None


def coefficient_table(
    uncertainty: Uncertainty, dataset: Dataset, confidence: float
) -> CoefficientTable:
    table, covariance = uncertainty.table, uncertainty.covariance
    fit, response, setup = table.linearised, table.candidate.response, table.family.setup
    passed = uncertainty.sandwich
    y = response.scaled(dataset.columns, passed.rows)
    variance = uncertainty.variance if fit.variance is None else fit.variance
    weights = response.fit_weights(dataset.columns, passed.rows)
    unit = np.sqrt(response.mean_weight * response.mean_exposure)
    # The raw terms' own R factor: the centred, scaled basis is only how they were solved.
    root = _invert(fit.error_map)
    if response.quantile:  # its errors are scaled by a density, so they give no spreads or VIF
        root = np.full_like(root, np.nan)
    # Against a Poisson model's own variance, every overdispersed row would stand out.
    spread = max(variance, fit.statistics.get("overdispersion", 0))
    influential, leverage = _influence(passed, spread, fit.rank, dataset)
    estimates = _estimates(fit, uncertainty, root, y, variance, confidence)
    inference = Inference(
        model=setup.name,
        type=setup.type,
        added=table.added,
        in_place_of_logistic=table.in_place_of_logistic,
        target_transform=response.transform,
        link=response.link,
        weights=response.weights,
        exposure=response.exposure,
        quantile=response.quantile,
        separation=fit.separation,
        censoring=fit.censoring,
        conditioned_on=fit.conditioned_on,
        absorbed=fit.absorbed,
        references={
            each.column: each.reference
            for each in fit.fit.categories
            if each.reference and not (each.absorbed or set(each.sources) & set(dataset.private))
        },
        formula=table.family.formula,
        rows=len(y),
        missing=table.missing,
        entangled=list(table.entangled),
        robust=covariance.kind,
        robust_lags=passed.lags,
        confidence=confidence,
        has_intercept=fit.has_intercept,
        condition_number=_largest_singular_value(root) * _largest_singular_value(fit.error_map),
        residual_std=np.nan if response.link or response.quantile else unit * np.sqrt(variance),
        terms=estimates,
        anova=anova(uncertainty, estimates),
        constant_terms=[term.name for term in fit.constant],
        collinear_terms=[term.name for term in fit.collinear],
        # How far a row lies from a quantile has no bearing on it.
        influential=[] if response.quantile else influential,
        lack_of_fit=lack_of_fit(fit, dataset.columns, passed.rows, passed.residuals, confidence),
        **_fit_statistics(fit, passed.residuals, y, weights),
    )
    terms = [*fit.terms, *fit.constant, *fit.collinear]
    return CoefficientTable(inference, terms, leverage if inference.influential else None)


def _freedom(fit: Linearised, y: Floats) -> float:
    return len(y) - fit.rank if len(y) > fit.rank else np.nan


def _invert(matrix: Floats) -> Floats:
    if not np.isfinite(matrix).all():
        return matrix.T
    norms = np.linalg.norm(matrix, axis=1)
    return np.linalg.inv(matrix / norms[:, None]) / norms


def _largest_singular_value(matrix: Floats) -> float:
    """From the largest eigenvalue of its products, which takes a fifth of the time of an SVD."""
    if not np.isfinite(matrix).all():
        return np.nan
    size = np.abs(matrix).max() or 1.0  # so that the squares stay within a float's range
    scaled = matrix / size
    return float(size * np.sqrt(np.linalg.eigvalsh(scaled.T @ scaled)[-1]))


def _estimates(
    fit: Linearised,
    uncertainty: Uncertainty,
    root: Floats,
    y: Floats,
    variance: float,
    confidence: float,
) -> list[TermEstimate]:
    """The classical covariance is σ² L Lᵀ, and the robust one L · meat · Lᵀ."""
    upper = (1 + confidence) / 2
    freedom = uncertainty.classical_freedom
    unscaled = np.square(fit.error_map).sum(axis=1)
    errors = np.sqrt(variance * unscaled)
    robust = uncertainty.errors(fit.error_map)
    margin = special.stdtrit(freedom, upper) * errors
    robust_margin = special.stdtrit(uncertainty.freedom, upper) * robust
    about_mean = np.full(len(unscaled), np.nan)
    if fit.has_intercept:
        # The first basis vector is the constant, so the other rows hold each term about its mean.
        about_mean[1:] = np.square(root[1:, 1:]).sum(axis=0)
    elif fit.absorbed:
        about_mean = np.square(root).sum(axis=0)
    t = fit.estimates / errors
    target_spread = (fit.target_spread or y.std()) if fit.deviance is None else np.nan
    spreads = np.sqrt(about_mean / len(y)) if fit.spreads is None else fit.spreads
    columns = {
        "estimate": fit.estimates,
        "std_error": errors,
        "t": t,
        "p_value": two_sided(t, freedom),
        "ci_low": fit.estimates - margin,
        "ci_high": fit.estimates + margin,
        "robust_std_error": robust,
        "robust_p_value": two_sided(fit.estimates / robust, uncertainty.freedom),
        "robust_ci_low": fit.estimates - robust_margin,
        "robust_ci_high": fit.estimates + robust_margin,
        "standardised": fit.estimates * spreads / target_spread,
        "vif": unscaled * about_mean,
    }
    estimates = [
        TermEstimate(name=term.name, **{key: values[at] for key, values in columns.items()})
        for at, term in enumerate(fit.terms)
    ]
    for at, side in fit.open_sides.items():
        estimates[at] = _opened(estimates[at], side)
    return estimates


def _opened(term: TermEstimate, side: OpenSide) -> TermEstimate:
    """Without the far ends, and without a test where the true value may be 0 after all."""
    unknown = {"above": ["ci_high"], "below": ["ci_low"], "both": ["ci_low", "ci_high"]}[side]
    if side != ("above" if term.estimate > 0 else "below"):
        unknown.append("p_value")
    blanks = {prefix + name: np.nan for name in unknown for prefix in ("", "robust_")}
    return term.model_copy(update=blanks | {"open_side": side})


def _fit_statistics(
    fit: Linearised, residuals: Floats, y: Floats, weights: Floats | None
) -> dict[str, Any]:
    count, rank = len(y), fit.rank
    if fit.statistics:
        return fit.statistics
    about = average(y, weights) if fit.about_mean else 0.0
    whole = total(np.square(y - about), weights)
    unexplained = residuals @ residuals
    freedom, tested = _freedom(fit, y), rank - fit.about_mean or np.nan
    f = (whole - unexplained) / tested / (unexplained / freedom) if fit.has_f_test else np.nan
    deviance = count * (np.log(2 * np.pi * unexplained / count) + 1)
    if weights is not None:
        deviance -= np.log(weights).sum()
    statistic, p_value, *_ = jarque_bera(residuals)
    r2 = float(1 - unexplained / whole)
    return {
        "r2": r2,
        "adj_r2": adjusted_r2(r2, count, rank - fit.about_mean, fit.about_mean),
        "f": f,
        "f_p_value": special.fdtrc(tested, freedom, f),
        "aic": deviance + 2 * rank,
        "bic": deviance + np.log(count) * rank,
        "durbin_watson": np.square(np.diff(residuals)).sum() / unexplained,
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
