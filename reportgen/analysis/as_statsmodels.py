"""A coefficient table's regression, fitted again by statsmodels for those who go further."""

import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.analysis.uncertainty import Uncertainty
from reportgen.analysis.withholding import owner_of
from reportgen.core.errors import ConfigError
from reportgen.core.table import Floats
from reportgen.features.absorber import Absorber
from reportgen.features.outcomes import Outcomes
from reportgen.models.fit import scaled_predictions
from reportgen.models.tuned import TableFit

# Up to here, a summary takes some hundredths of a second.
SUMMARY_CELLS, SUMMARY_TERMS = 500_000, 200
QUANTILE_STEPS = 100  # it is only for the results object; the exact solution replaces its own
HIDDEN = "(private)"


def is_a_regression(table: TableFit) -> bool:
    """One that is handed to statsmodels."""
    return table.linearised.fit.weighted_sum() is not None and not _own_kind(table)


def _own_kind(table: TableFit) -> str | None:
    if table.linearised.censoring:
        return "a censored (Tobit) regression"
    return "a conditional logit" if table.linearised.conditioned_on else None


def results_by_name(uncertainties: Sequence[Uncertainty], name: str | None, robust: bool) -> Any:
    known = {e.table.family.setup.name: e for e in uncertainties if is_a_regression(e.table)}
    for table in (each.table for each in uncertainties):
        if table.family.setup.name == name and (kind := _own_kind(table)):
            raise ConfigError(
                f"statsmodels: '{name}' is {kind}, which is not handed to statsmodels. Its "
                "estimates and errors are in `inference`."
            )
    if name not in known:
        remedy = f"These have one: {', '.join(known)}." if known else "List a `linear` model."
        raise ConfigError(
            f"statsmodels: '{name}' is no unpenalised regression of this run. {remedy}"
        )
    return statsmodels_results(known[name], robust)


def statsmodels_results(uncertainty: Uncertainty, robust: bool = True) -> Any:
    """Absorbed levels are taken out of the terms, as in a within regression."""
    import pandas as pd
    from statsmodels.regression.linear_model import OLS, WLS

    table = uncertainty.table
    fit, rows = table.linearised, table.fitted_rows.ascending()
    response, columns = fit.fit.response, table.sample.columns
    name = f"{response.transform}({response.column})" if response.transform else response.column
    x = pd.DataFrame(_terms(table), rows, [term.name for term in fit.terms])
    if response.link:
        results = _generalised(table, x, pd.Series(response.actual(columns, rows), rows, name=name))
    else:
        y = pd.Series(response.scaled(columns, rows), rows, name=name)
        weights = response.fit_weights(columns, rows)
        if fit.absorbed:
            x[:], y[:] = _within(table, x.to_numpy(), weights), _within(table, y, weights)[:, 0]
        if response.quantile:
            results = _quantile(table, x, y, weights)
        else:
            model = OLS(y, x) if weights is None else WLS(y, x, weights)
            model.df_resid = len(rows) - fit.rank
            results = model.fit()
    if robust:
        _with_covariance(results._results, uncertainty)
    return results


def _terms(table: TableFit) -> Floats:
    fit, rows = table.linearised, table.fitted_rows.ascending()
    design = fit.fit.design
    if count := len(design.centre):
        design = replace(design, centre=(0.0,) * count, scale=(1.0,) * count)
    places = {term.name: at for at, term in enumerate(design.terms)}
    matrix = design.matrix(table.sample.columns, rows, spare=1)
    matrix[:, -1] = 1
    return matrix[:, [places.get(term.name, -1) for term in fit.terms]]


def _within(table: TableFit, values: Any, weights: Floats | None) -> Floats:
    rows, absorbed = table.fitted_rows.ascending(), table.linearised.fit.design.encoder.absorbed
    matrix = np.array(values).reshape(len(rows), -1)
    absorber = Absorber(table.sample.columns, rows, absorbed, [0.0] * len(absorbed), weights)
    effects = absorber.effects(lambda part: matrix[part].copy(), matrix.shape[1])
    return absorber.less(matrix, effects, absorber.places(rows))


def _generalised(table: TableFit, x: Any, y: Any) -> Any:
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    fit, rows, columns = table.linearised, table.fitted_rows.ascending(), table.sample.columns
    response, kind = fit.fit.response, table.family.setup.type
    alpha = fit.statistics.get("dispersion", 0.0) if kind == "negative_binomial" else 0.0
    if kind == "gamma":
        family = families.Gamma(families.links.Log())
    elif response.link == "logit":
        family = families.Binomial()
    else:
        family = families.NegativeBinomial(alpha=alpha) if alpha else families.Poisson()
    offset = None
    if fit.absorbed:
        # With the levels' part as an offset, the estimates and their errors stay as they were.
        fitted = scaled_predictions(fit.fit, columns, rows)
        outcomes = Outcomes.of(response, columns, rows)
        outcomes = replace(outcomes, is_gamma=kind == "gamma", dispersion=alpha)
        x[:] = _within(table, x.to_numpy(), outcomes.newton_step(fitted)[1])
        offset = fitted - x.to_numpy() @ fit.estimates
    exposure = response.exposures(columns, rows) if response.exposure else None
    model = GLM(y, x, family, offset, exposure, var_weights=response.row_weights(columns, rows))
    model.df_resid = len(rows) - fit.rank
    return model.fit(start_params=fit.estimates)


def _quantile(table: TableFit, x: Any, y: Any, weights: Floats | None) -> Any:
    from statsmodels.regression.quantile_regression import QuantReg

    if weights is not None:
        x, y = x.mul(weights, axis=0), y * weights
    fit = table.linearised
    with warnings.catch_warnings(action="ignore"):
        results = QuantReg(y, x).fit(fit.fit.response.quantile, max_iter=QUANTILE_STEPS)
    results._results.params = fit.estimates
    results._results.normalized_cov_params = fit.error_map @ fit.error_map.T
    return results


def _with_covariance(results: Any, uncertainty: Uncertainty) -> None:
    """The report's own. statsmodels has no HC3 under a link, and none of them for a quantile."""
    error_map, kind = uncertainty.table.linearised.error_map, uncertainty.covariance.kind
    covariance = error_map @ uncertainty.sandwich.meat @ error_map.T
    np.fill_diagonal(covariance, np.square(uncertainty.errors(error_map)))
    results.cov_params_default, results.cov_type = covariance, kind
    results.use_t, results.df_resid_inference = True, uncertainty.freedom
    results.cov_kwds = {"description": f"Standard errors are robust ({kind}), as in the report."}
    for name in ("bse", "tvalues", "pvalues"):
        results._cache.pop(name, None)


def summaries(uncertainties: Sequence[Uncertainty], private: Collection[str]) -> str:
    """Of the tables that are small enough."""
    small = [each for each in uncertainties if _is_small(each.table)]
    return "\n\n\n".join(_summary(each, private) for each in small)


def _is_small(table: TableFit) -> bool:
    terms = len(table.linearised.terms)
    cells = len(table.fitted_rows) * terms
    return is_a_regression(table) and terms <= SUMMARY_TERMS and cells <= SUMMARY_CELLS


def _summary(uncertainty: Uncertainty, private: Collection[str]) -> str:
    # Importing it switches its warnings on, so that must come before they are silenced.
    import statsmodels.tools.sm_exceptions  # noqa: F401

    table = uncertainty.table
    fit, lines = table.linearised, [f"Model: {table.family.setup.name}"]
    if table.family.formula:
        lines.append(f"Formula: {table.family.formula}")
    if fit.absorbed:
        lines.append(f"Absorbed: {', '.join(fit.absorbed)}. The fit statistics are within those.")
    names = [HIDDEN if owner_of(term.name, private) else term.name for term in fit.terms]
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            text = statsmodels_results(uncertainty).summary(xname=names).as_text()
    except (ValueError, ArithmeticError) as error:  # as on a handful of rows; the report stands
        text = f"statsmodels has no summary of this model: {error}"
    if HIDDEN in names:
        lines.append("The levels of private columns are fitted, but not listed.")
    return "\n".join([*lines, *(row for row in text.splitlines() if not row.startswith(HIDDEN))])
