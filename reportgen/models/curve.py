"""Nonlinear least squares on a formula."""

from typing import Any

import numpy as np
from scipy.optimize import least_squares

from reportgen.core.table import Floats
from reportgen.features.sample import Sample
from reportgen.features.target import transformed
from reportgen.models.curve_fit import CurveFit
from reportgen.models.family import Family, Params, Setup
from reportgen.models.fit import Fit, FitError
from reportgen.models.forms import FORMS
from reportgen.models.formula import names_in, parse_formula

SCOUTING_ROWS = 2000
GUESSES = 200
GUESSES_FOLLOWED = 4
MAX_EVALUATIONS = 3000
TOLERANCES = {"ftol": 1e-15, "xtol": 1e-15, "gtol": 1e-15}


class Curve(Family):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        columns = setup.recipe.features
        if setup.form:
            form = FORMS[setup.form]
            names = {name: name.upper() if name in columns else name for name in form.parameters}
            plain = columns[0].isidentifier() and columns[0] not in ("pi", "π")
            x = columns[0] if plain else f"`{columns[0]}`"
            self.formula, self.parameters = form.formula.format(x=x, **names), (*names.values(),)
        else:
            self.formula = setup.formula or ""
            others = [name for name in names_in(parse_formula(self.formula)) if name not in columns]
            self.parameters = tuple(setup.start or others)

    def fit_batch(self, sample: Sample, candidates: list[Params]) -> list[Fit | FitError]:
        if len(sample) < len(self.parameters):
            raise FitError(
                "too_few_rows",
                f"{len(self.parameters)} parameters cannot be fitted to {len(sample)} rows.",
            )
        design, rows = sample.design(self.setup.recipe), sample.ascending()
        curve = CurveFit(
            design=design, formula=self.formula, parameters=self.parameters, values=np.empty(0)
        )
        x = design.matrix(sample.columns, rows)
        y = transformed(sample.target[rows], self.setup.transform)
        # Searching is done on a few rows; the full table only polishes the answer.
        stride = -(-len(rows) // SCOUTING_ROWS)
        few_x, few_y = x[::stride], y[::stride]
        scouted = [
            _minimise(curve, start, few_x, few_y, method)
            for start in self._starts(curve, few_x, few_y)
            for method in ("trf", "lm")
        ]
        best = min(scouted, key=lambda result: result.cost)
        if stride > 1:
            best = _minimise(curve, best.x, x, y, "lm")
        return [curve.model_copy(update={"values": best.x, "converged": best.status > 0})]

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

    return least_squares(
        residuals,
        start,
        jac=lambda values: curve.jacobian_at(values, x) / size,
        method=method,
        x_scale="jac" if method == "lm" else np.where(start == 0, 1.0, np.abs(start)),
        max_nfev=MAX_EVALUATIONS,
        **TOLERANCES,
    )
