"""Least squares made over for a target with cells such as >90, which are only limits."""

from dataclasses import replace

import numpy as np
from scipy.linalg import solve_triangular

from reportgen.core.inference import Censoring, OpenSide
from reportgen.core.parallel import over_blocks
from reportgen.core.reading import FEW_LIMITS
from reportgen.core.table import Floats, Rows, Selection
from reportgen.features.outcomes import Outcomes
from reportgen.features.response import Response
from reportgen.features.sample import Sample
from reportgen.metrics import variance_of
from reportgen.models.linearised import Linearised
from reportgen.models.reweighted import Reweighted
from reportgen.models.tobit import SLIGHT, Bounded, Projection, Tobit, fit_tobit
from reportgen.models.tobit_doubts import is_doubtful

NODES = 20  # of the quadrature that undoes a transform
SOME_PULL = 1e-3  # of an estimate's variance; a measured term has about `SLIGHT`


def is_censored(sample: Sample, response: Response) -> bool:
    sides = sample.columns[response.column].sides
    if sides is None or response.exposure or response.quantile:
        return False
    return bool(np.count_nonzero(sides[sample.ascending()]) > FEW_LIMITS * len(sample))


def censored_fit(sample: Sample, response: Response, project: Projection) -> Tobit | None:
    """`<1` may lie anywhere below 1, unless the log of the target fits better: then it is an
    amount, which stops at 0."""
    if response.link or not is_censored(sample, response):
        return None
    fit = fit_tobit(_bounded(sample, response), project)
    column = sample.columns[response.column].take(sample.ascending())
    if response.transform or not column.was_halved.any() or column.values.min() <= 0:
        return fit
    of_logs = fit_tobit(_bounded(sample, response.model_copy(update={"transform": "log"})), project)
    if fit is None or of_logs is None:
        return fit
    if of_logs.plain_likelihood(is_log=True) <= fit.likelihood:
        return fit
    rows = _bounded(sample, response)
    return fit_tobit(replace(rows, low=np.maximum(rows.low, 0)), project)


def _bounded(sample: Sample, response: Response) -> Bounded:
    rows = sample.ascending()
    weights = Outcomes.of(response, sample.columns, rows).weights
    return Bounded.of(sample.columns[response.column].take(rows), response.scale.forward, weights)


def allowing_for_limits(plain: Linearised, sample: Sample) -> Linearised:
    """The same terms by a Tobit fit, where the target calls for one and one can be had."""
    design, response = plain.fit.design, plain.fit.response
    if not is_censored(sample, response):
        return plain
    outcomes = Outcomes.of(response, sample.columns, sample.ascending())
    solver = Reweighted(sample, design, outcomes, plain.about_mean, tempered=False)

    def project(values: Floats, weights: Floats) -> Floats:
        return solver(0, values, weights)

    if (fit := censored_fit(sample, response, project)) is None:
        return plain
    is_limit = _bounded(sample, response).is_limit
    is_unbounded = is_limit & ~fit.rows.is_limit
    censoring = Censoring(
        rows=np.count_nonzero(is_limit),
        unbounded=np.count_nonzero(is_unbounded),
        is_doubtful=is_doubtful(fit, ~is_unbounded, project, plain.rank),
    )
    _, pulls, information = fit.coupling(project)
    project(fit.means + fit.residuals, fit.weights)
    linearised = _with_its_errors(solver, fit, pulls, information, is_unbounded)
    spread = _fair_spread(fit, linearised)
    sides = sample.columns[response.column].sides
    assert sides is not None
    nodes, shares = np.polynomial.hermite_e.hermegauss(NODES)
    bias = float(np.average(response.scale.bias(spread * nodes), weights=shares))
    return replace(
        linearised,
        fit=replace(linearised.fit, response=response.model_copy(update={"bias": bias})),
        has_f_test=False,
        deviance=-2 * fit.likelihood,
        variance=spread**2,
        statistics=_statistics(fit, linearised.rank + 1),
        censoring=censoring,
        open_sides=_open_sides(solver, fit, is_unbounded, sides),
    )


def _open_sides(
    solver: Reweighted, fit: Tobit, is_pinned: np.ndarray, sides: np.ndarray
) -> dict[int, OpenSide]:
    """Which way each estimate would move, were the pinned rows further past their limits."""
    if not len(pinned := solver.rows[is_pinned]):
        return {}
    known = solver.linearised(fit.residuals)

    def squares(part: slice) -> Floats:
        basis = known.basis_and_residuals(pinned[part])[0]
        pulls = sides[pinned[part], None] * (basis @ known.error_map.T)
        return np.square([np.maximum(pulls, 0), np.minimum(pulls, 0)]).sum(axis=1)

    variances = np.square(known.error_map).sum(axis=1)
    rises, falls = over_blocks(len(pinned), known.width, squares) > SOME_PULL * variances
    return {
        int(at): "below" if not rises[at] else "both" if falls[at] else "above"
        for at in np.flatnonzero(rises | falls)
    }


def _fair_spread(fit: Tobit, linearised: Linearised) -> float:
    """Absorbed levels take up some of the scatter: in pairs, half of it."""
    rows, levels = len(fit.means), max(linearised.absorbed_rank - 1, 0)
    return float(fit.spread * np.sqrt(rows / max(rows - levels, 1)))


def _with_its_errors(
    solver: Reweighted, fit: Tobit, pulls: Floats, information: float, is_pinned: np.ndarray
) -> Linearised:
    """Unlike those of least squares, the estimates move with the spread, and share its error."""
    known, rows = solver.linearised(fit.residuals), solver.rows
    ties = np.sqrt(fit.weights) * fit.slopes.mean_precision / fit.slopes.mean_mean
    lean = -over_blocks(
        len(rows), known.width, lambda part: ties[part] @ known.basis_and_residuals(rows[part])[0]
    )
    wider = _scatter(known, rows[is_pinned]) + np.outer(lean, lean) / information
    root = np.linalg.cholesky(wider[::-1, ::-1])[::-1, ::-1]  # upper, as the error map is
    through_spread = solver.by_table_row(fit.spread * pulls)

    def scores(own: Floats, some: Selection) -> Floats:
        return solve_triangular(root, (own + np.outer(through_spread[some], lean)).T).T

    return replace(
        known,
        error_map=known.error_map @ root,
        gradient=lambda columns, weights: known.gradient(columns, weights) @ root,
        scores=scores,
    )


def _scatter(known: Linearised, pinned: Rows) -> Floats:
    """The covariance of Qᵀε, in spreads. Pinned rows barely count, but are no noisier for that."""

    def products(part: slice) -> Floats:
        basis = known.basis_and_residuals(pinned[part])[0]
        return basis.T @ basis

    theirs = over_blocks(len(pinned), known.width, products) if len(pinned) else 0.0
    return np.eye(known.width) - (1 - SLIGHT) * theirs


def _statistics(fit: Tobit, parameters: int) -> dict[str, float]:
    """R² is that of the true values (McKelvey and Zavoina, 1975)."""
    explained = variance_of(fit.means, fit.rows.weights)
    return {
        "r2": explained / (explained + fit.spread**2),
        "aic": 2 * (parameters - fit.likelihood),
        "bic": np.log(len(fit.means)) * parameters - 2 * fit.likelihood,
    }
