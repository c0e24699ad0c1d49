"""Nonlinear least squares on a formula."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import least_squares

from reportgen.core.table import Columns, Floats, Selection
from reportgen.features.factor import independent_columns, r_factor, triangular
from reportgen.features.sample import Sample
from reportgen.models.curve_fit import CurveFit
from reportgen.models.failure import FitError, models_own
from reportgen.models.family import Candidate, Family, FitOrError, Setup
from reportgen.models.forms import FORMS
from reportgen.models.formula import as_name, parse_formula
from reportgen.models.linearised import Linearised, triangle_inverse

SCOUTING_ROWS = 2000
GUESSES = 200
GUESSES_FOLLOWED = 4
MAX_EVALUATIONS = 3000
TOLERANCES = {"ftol": 1e-15, "xtol": 1e-15, "gtol": 1e-15}


class Curve(Family):
    formula: str

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        columns = setup.recipe.features
        if setup.form:
            form = FORMS[setup.form]
            names = {name: name.upper() if name in columns else name for name in form.parameters}
            self.formula = form.formula.format(x=as_name(columns[0]), **names)
            self.parameters = tuple(names.values())
        else:
            self.formula = setup.formula or ""
            others = [name for name in parse_formula(self.formula).names() if name not in columns]
            self.parameters = tuple(setup.start or others)

    def mistakes(self, sample: Sample) -> Iterator[tuple[tuple[str, ...], str]]:
        columns = self.setup.recipe.features
        if self.setup.form and len(columns) > 1:
            yield ("form",), f"takes one column. Name it, as in features: [{columns[0]}]."
            return
        for name in columns:
            if sample.columns[name].kind != "number":
                yield (), f"a curve takes numbers, but '{name}' is not a number column."

    def fit_batch(self, sample: Sample, candidates: list[Candidate]) -> list[FitOrError]:
        return [self._fit(sample, candidate) for candidate in candidates]

    def linearise(self, sample: Sample, candidate: Candidate) -> Linearised:
        """The Jacobian J = QR at the solution plays the part of the design matrix."""
        # A formula has no place for a term that marks gaps.
        recipe = replace(candidate.recipe, indicators=False)
        fit = self._fit(sample, replace(candidate, recipe=recipe))
        jacobian = fit.jacobian_at(fit.values, fit.design.matrix(sample.columns, sample.rows))
        root = triangular(jacobian)
        kept = independent_columns(root)
        whiten = np.zeros((len(fit.values), len(kept)))
        whiten[kept] = triangle_inverse(r_factor(root[:, kept]))

        def basis_and_residuals(rows: Selection) -> tuple[Floats, Floats]:
            matrix = fit.design.matrix(sample.columns, rows)
            residuals = fit.response.scaled(sample.columns, rows) - fit.value_at(fit.values, matrix)
            return fit.jacobian_at(fit.values, matrix) @ whiten, residuals

        def gradient(columns: Columns, weights: Floats) -> Floats:
            matrix = fit.design.matrix(columns, slice(0, weights.shape[1]))
            return weights @ fit.jacobian_at(fit.values, matrix) @ whiten

        terms = [term for term, _ in fit.coefficients().terms]
        redundant = [term for at, term in enumerate(terms) if at not in kept]
        return Linearised(
            fit=fit,
            terms=terms,
            estimates=fit.values,
            # Where parameters can stand in for each other, none of their errors can be known.
            error_map=np.full_like(whiten, np.nan) if redundant else whiten,
            basis_and_residuals=basis_and_residuals,
            gradient=gradient,
            has_intercept=False,
            about_mean=True,
            has_f_test=False,
            collinear=tuple(redundant),
        )

    def _fit(self, sample: Sample, candidate: Candidate) -> CurveFit:
        if len(sample) < len(self.parameters):
            raise FitError(
                "too_few_rows",
                f"{len(self.parameters)} parameters cannot be fitted to {len(sample)} rows.",
            )
        design, rows = sample.design(candidate.recipe), sample.ascending()
        curve = CurveFit(
            design=design,
            response=candidate.response,
            formula=self.formula,
            parameters=self.parameters,
            values=np.empty(0),
        )
        x = design.matrix(sample.columns, rows)
        y = candidate.response.scaled(sample.columns, rows)
        # Searching is done on a few rows; the full table only polishes the answer.
        stride = math.ceil(len(rows) / SCOUTING_ROWS)
        few_x, few_y = x[::stride], y[::stride]
        scouted = [
            _minimise(curve, start, few_x, few_y, method)
            for start in self._starts(curve, few_x, few_y)
            for method in ("trf", "lm")
        ]
        best = min(scouted, key=lambda result: result.cost)
        if stride > 1:
            best = _minimise(curve, best.x, x, y, "lm")
        return replace(curve, values=best.x, converged=best.status > 0)

    def _starts(self, curve: CurveFit, x: Floats, y: Floats) -> list[Floats]:
        if self.setup.form:
            return [np.array(FORMS[self.setup.form].start(x[:, 0], y))]
        if self.setup.start:
            return [np.array(list(self.setup.start.values()), float)]
        # Each parameter is likely to be of the size of y, of a column, of its inverse, or of 1.
        columns = np.abs(x).mean(axis=0)
        sizes = np.array([1.0, np.abs(y).mean(), *columns, *1 / columns[columns > 0]])
        random = np.random.default_rng(0)
        shape = (GUESSES, len(self.parameters))
        guesses = random.choice(sizes, shape) * random.choice([1, 1, 1, -1], shape)
        guesses *= random.uniform(0.5, 2, shape)
        errors = [np.square(curve.value_at(guess, x) - y).sum() for guess in guesses]
        promising = [at for at in np.argsort(errors)[:GUESSES_FOLLOWED] if errors[at] < np.inf]
        return list(guesses[promising or [0]])


def _minimise(curve: CurveFit, start: Floats, x: Floats, y: Floats, method: str) -> Any:
    undefined = np.count_nonzero(~np.isfinite(curve.value_at(start, x)))
    if undefined:
        raise FitError(
            "undefined",
            "The formula has no finite value on some rows at its start values. "
            "Give other start values, or check its logs, roots and divisions.",
        )
    # Residuals relative to the target, and parameters to their starts, are free of units.
    size = np.abs(y).max() or 1.0

    def residuals(values: Floats) -> Floats:
        relative = (curve.value_at(values, x) - y) / size
        return np.where(np.abs(relative) < 1e100, relative, 1e100)

    with models_own(ValueError):
        return least_squares(
            residuals,
            start,
            jac=lambda values: curve.jacobian_at(values, x) / size,
            method=method,
            x_scale="jac" if method == "lm" else np.where(start == 0, 1.0, np.abs(start)),
            max_nfev=MAX_EVALUATIONS,
            **TOLERANCES,
        )
