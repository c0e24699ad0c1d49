"""An unpenalised fit in the one form that its coefficient table needs, be it linear or a curve."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag, solve_triangular

from reportgen.core.table import Floats
from reportgen.core.terms import INTERCEPT_TERM, Term
from reportgen.features.encodings import Selection
from reportgen.features.factor import independent_columns, r_factor, triangular
from reportgen.features.sample import Sample
from reportgen.features.target import transformed
from reportgen.models.curve_fit import CurveFit
from reportgen.models.family import Family, Params
from reportgen.models.fit import FitError
from reportgen.models.least_squares import Linear


@dataclass(frozen=True)
class Linearised:
    """With Q the orthonormal basis of the fit, the estimates' errors are `lift @ Q.T @ noise`."""

    terms: list[Term]
    estimates: Floats
    lift: Floats
    basis_and_residuals: Callable[[Selection], tuple[Floats, Floats]]
    has_intercept: bool
    is_curve: bool = False
    constant: tuple[Term, ...] = ()
    collinear: tuple[Term, ...] = ()


def linearise(family: Family, sample: Sample, params: Params) -> Linearised:
    if isinstance(family, Linear):
        return _least_squares(family, sample, params)
    (fit,) = family.fit(sample, [params])
    if isinstance(fit, FitError):
        raise fit
    assert isinstance(fit, CurveFit)
    return _curve(fit, sample)


def _inverse(triangle: Floats) -> Floats:
    return solve_triangular(triangle, np.eye(len(triangle))) if len(triangle) else triangle


def _least_squares(family: Linear, sample: Sample, params: Params) -> Linearised:
    design, transform = family.design(sample, [params]), family.setup.transform
    solution = family.solution(sample, design, params)
    summary, kept = sample.summary(design, transform), solution.kept
    has_intercept = solution.intercept is not None
    centre = summary.mean * has_intercept

    # Rows are the design's columns after a leading 1; a column that was set aside stays zero.
    inverse = _inverse(solution.triangle)
    whiten = np.zeros((design.width + 1, len(kept) + has_intercept))
    shown = np.append([0] * has_intercept, kept + 1).astype(np.intp)
    whiten[shown] = block_diag(summary.count**-0.5, inverse) if has_intercept else inverse
    lift = whiten.copy()
    lift[0] -= centre[:-1] @ whiten[1:]
    estimates = np.append(solution.intercept or 0.0, solution.weights)

    def basis_and_residuals(rows: Selection) -> tuple[Floats, Floats]:
        matrix = design.matrix(sample.columns, rows)
        matrix -= centre[:-1]
        y = transformed(sample.target[rows], transform)
        basis = (whiten[1:].T @ matrix.T).T
        if has_intercept:
            basis[:, 0] = whiten[0, 0]
        return basis, y - centre[-1] - matrix @ solution.weights

    terms = [INTERCEPT_TERM, *design.terms]
    dropped = np.setdiff1d(np.arange(design.width), kept)
    return Linearised(
        terms=[terms[at] for at in shown],
        estimates=design.to_data_units(estimates)[shown],
        lift=design.to_data_units(lift)[shown],
        basis_and_residuals=basis_and_residuals,
        has_intercept=has_intercept,
        constant=tuple(design.terms[at] for at in dropped if not summary.spread[at]),
        collinear=tuple(design.terms[at] for at in dropped if summary.spread[at]),
    )


def _curve(fit: CurveFit, sample: Sample) -> Linearised:
    """The Jacobian at the solution plays the part of the design matrix."""
    root = triangular(fit.jacobian_at(fit.values, fit.design.matrix(sample.columns, sample.rows)))
    kept = independent_columns(root)
    whiten = np.zeros((len(fit.values), len(kept)))
    whiten[kept] = _inverse(r_factor(root[:, kept]))

    def basis_and_residuals(rows: Selection) -> tuple[Floats, Floats]:
        matrix = fit.design.matrix(sample.columns, rows)
        y = transformed(sample.target[rows], fit.transform)
        return fit.jacobian_at(fit.values, matrix) @ whiten, y - fit.value_at(fit.values, matrix)

    terms = [term for term, _ in fit.coefficients()[1]]
    redundant = [term for at, term in enumerate(terms) if at not in kept]
    return Linearised(
        terms=terms,
        estimates=fit.values,
        # Where parameters can stand in for each other, none of their errors can be known.
        lift=whiten * (np.nan if redundant else 1),
        basis_and_residuals=basis_and_residuals,
        has_intercept=False,
        is_curve=True,
        collinear=tuple(redundant),
    )
