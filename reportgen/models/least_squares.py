"""The mean, and unpenalised linear and polynomial models."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.linalg import block_diag, solve_triangular

from reportgen.core.table import Columns, Floats, Rows, Selection
from reportgen.core.terms import INTERCEPT_TERM
from reportgen.features.design import Design, product_count
from reportgen.features.factor import Factor, independent_columns, r_factor
from reportgen.features.response import Response
from reportgen.features.sample import Sample
from reportgen.metrics import quantile_of
from reportgen.models.failure import FitError
from reportgen.models.family import Candidate, Family, FitOrError, Params, with_bias_corrected
from reportgen.models.linear_fit import LinearFit
from reportgen.models.linearised import Linearised, triangle_inverse
from reportgen.models.reduced import Reduced, has_intercept

MAX_TERMS = 3000
MAX_DEFAULT_TERMS = 300
CENTRING_ROWS = 1000


@dataclass(frozen=True)
class Solution:
    kept: Rows  # the design's columns that are neither constant nor a sum of earlier ones
    triangle: Floats  # their R factor, kept × kept
    weights: Floats  # one for each of the design's columns


def solve(factor: Factor, width: int, intercept: bool) -> Solution:
    """Least squares on the design's first `width` columns: R w = Qᵀy."""
    rows = factor.rows(centred=intercept)
    rounding = 1e-15 * np.sqrt(factor.weight) * np.abs(factor.mean[:width])
    kept = independent_columns(rows[:, :width], rounding, most=factor.count - intercept)
    varying = np.count_nonzero(rows[:, :width].any(axis=0))
    if len(kept) + intercept >= factor.count and len(kept) < varying:
        raise FitError(
            "too_few_rows",
            f"{varying + intercept:,} terms cannot be fitted to {factor.count:,} rows without "
            "a penalty. Use fewer features, or ridge, lasso or elasticnet.",
        )
    reduced = r_factor(rows[:, [*kept, -1]])[: len(kept)]
    triangle, projected = reduced[:, :-1], reduced[:, -1]
    weights = np.zeros(width)
    if len(kept):
        weights[kept] = solve_triangular(triangle, projected)
    return Solution(kept, triangle, weights)


class Mean(Family):
    def fit_batch(self, sample: Sample, candidates: list[Candidate]) -> list[FitOrError]:
        (candidate,) = candidates
        design, response = sample.design(candidate.recipe), candidate.response
        if response.quantile:
            mean = quantile_of(sample.actual(response), sample.weights(response), response.quantile)
        else:
            mean = sample.factor(design, response).mean[-1]
        return [LinearFit(design=design, response=response, intercept=mean, weights=np.empty(0))]


class Linear(Family):
    is_least_squares = True

    def design(self, sample: Sample, candidates: list[Candidate]) -> Design:
        """Wide enough for all the candidates."""
        return sample.design(candidates[0].recipe)

    def width(self, design: Design, params: Params) -> int:
        return design.width

    def fit_batch(self, sample: Sample, candidates: list[Candidate]) -> list[FitOrError]:
        design = self.design(sample, candidates)

        def fit_one(candidate: Candidate) -> FitOrError:
            try:
                return self._solve(sample, design, candidate)[2]
            except FitError as error:
                return error

        return [fit_one(candidate) for candidate in candidates]

    def linearise(self, sample: Sample, candidate: Candidate) -> Linearised:
        reduced, solution, fit = self._solve(sample, self.design(sample, [candidate]), candidate)
        (corrected,) = with_bias_corrected([fit], sample)
        assert isinstance(corrected, LinearFit)
        weights = candidate.response.fit_weights(sample.columns, slice(None))
        linearised = linearised_solution(sample, reduced, solution, corrected, weights)
        if weights is None:
            return linearised
        variance = sample.variance(candidate.response) * reduced.factor.weight / len(sample)
        return replace(linearised, target_spread=float(np.sqrt(variance)))

    def _solve(
        self, sample: Sample, design: Design, candidate: Candidate
    ) -> tuple[Reduced, Solution, LinearFit]:
        reduced = Reduced.of(sample, design, candidate.response, shrunk=False)
        intercept = has_intercept(design, candidate.params)
        solution = solve(reduced.factor, self.width(design, candidate.params), intercept)
        return reduced, solution, reduced.fit(solution.weights, intercept)


class RescaledLinear(Linear):
    """On the log or the root of the target, whichever does better."""

    def scales(self) -> list[Response]:
        return [each for each in super().scales() if each.transform]

    def mistakes(self, sample: Sample) -> Iterator[tuple[tuple[str, ...], str]]:
        if not self.scales():
            yield ("type",), "needs a target that is never negative, and varies by half or more."


def linearised_solution(
    sample: Sample,
    reduced: Reduced,
    solution: Solution,
    fit: LinearFit,
    weights: Floats | None,
    residuals: Floats | None = None,
) -> Linearised:
    """Q = [1/√n, (X − x̄) R⁻¹], so the weights miss by R⁻¹Qᵀε, and b by ε̄ less x̄ times that.

    Absorbed levels take the intercept's place, and then their own means take that of x̄.
    `weights`, and under a link the working `residuals`, have an entry for every row of the table.
    """
    design, factor, kept = reduced.design, reduced.factor, solution.kept
    absorber = reduced.absorber if fit.level_effects else None
    shows_intercept = fit.intercept is not None and absorber is None
    centre = np.zeros_like(factor.mean) if fit.intercept is None else factor.mean

    # Rows are the design's columns after a leading 1; a column that was set aside stays zero.
    shown, inverse = kept + 1, triangle_inverse(solution.triangle)
    if shows_intercept:
        shown, inverse = np.append(0, shown), block_diag(factor.weight**-0.5, inverse)
    whiten = np.zeros((design.width + 1, len(shown)))
    whiten[shown] = inverse
    error_map = whiten.copy()
    error_map[0] -= centre[:-1] @ whiten[1:]
    estimates = np.append(fit.intercept or 0.0, solution.weights)

    def basis_and_residuals(rows: Selection) -> tuple[Floats, Floats]:
        matrix = design.matrix(sample.columns, rows, spare=1)
        matrix[:, -1] = reduced.response.scaled(sample.columns, rows)
        if absorber and reduced.effects is not None:
            absorber.less(matrix, reduced.effects, absorber.places(rows))
        else:
            matrix -= centre
        basis = (whiten[1:].T @ matrix[:, :-1].T).T
        if shows_intercept:
            basis[:, 0] = whiten[0, 0]
        if residuals is None:
            left = matrix[:, -1] - matrix[:, :-1] @ solution.weights
        else:
            left = residuals[rows]
        if weights is None:
            return basis, left
        roots = np.sqrt(weights[rows])
        return basis * roots[:, None], left * roots

    def gradient(columns: Columns, weights: Floats) -> Floats:
        totals = weights @ design.matrix(columns, slice(0, weights.shape[1]))
        return np.column_stack([weights.sum(axis=1), totals]) @ error_map

    terms = [INTERCEPT_TERM, *design.terms]
    dropped = np.setdiff1d(np.arange(design.width), kept)
    varies = sample.factor(design, reduced.response).spread > 0 if len(dropped) else factor.spread
    collinear = [at for at in dropped if varies[at]]

    def unseen_parts(columns: Columns, weights: Floats) -> Floats:
        rows = factor.rows(centred=fit.intercept is not None)
        to_basis = triangle_inverse(solution.triangle)
        sums = to_basis @ ((rows[:, kept] @ to_basis).T @ rows[:, collinear])
        totals = weights @ design.matrix(columns, slice(0, weights.shape[1]))
        spreads = sample.factor(design, reduced.response).spread[collinear]
        return np.asarray((totals[:, collinear] - totals[:, kept] @ sums) / spreads)

    linearised = Linearised(
        fit=fit,
        terms=[terms[at] for at in shown],
        estimates=design.to_data_units(estimates)[shown],
        error_map=design.to_data_units(error_map)[shown],
        basis_and_residuals=basis_and_residuals,
        gradient=gradient,
        has_intercept=shows_intercept,
        about_mean=fit.intercept is not None,
        has_f_test=True,
        constant=tuple(design.terms[at] for at in dropped if not varies[at]),
        collinear=tuple(design.terms[at] for at in collinear),
        unseen_parts=unseen_parts if collinear else None,
    )
    if absorber is None:
        return linearised
    return replace(
        linearised,
        absorbed={each.column: len(each.levels) + 1 for each in absorber.encodings},
        absorbed_rank=absorber.rank,
        spreads=None if design.centre else sample.factor(design, reduced.response).spread[kept],
        absorbed_leverage=lambda rows: absorber.leverage(
            absorber.places(rows), 1.0 if weights is None else weights[rows]
        ),
    )


class Polynomial(Linear):
    def default_grid(self, sample: Sample) -> list[Params]:
        if self.is_given("degree"):
            return [{}]
        room = min(MAX_DEFAULT_TERMS, len(sample) // 3)
        has_room_for_cubic = self.width(sample.design(self.setup.recipe), {"degree": 3}) <= room
        degrees = (1, 2, 3) if has_room_for_cubic else (1, 2)
        return [{"degree": degree} for degree in degrees]

    def mistakes(self, sample: Sample) -> Iterator[tuple[tuple[str, ...], str]]:
        plain = sample.design(self.setup.recipe)
        terms = max(self.width(plain, each.params) for each in self.candidates(sample))
        if terms > MAX_TERMS:
            problem = f"expands to {terms:,} terms; the limit is {MAX_TERMS:,}."
            yield (), f"{problem} Lower the degree or list features."

    def width(self, design: Design, params: Params) -> int:
        numbers = sum(term.kind == "number" for term in design.encoder.terms)
        only = params.get("interaction_only", False)
        return design.encoder.width + product_count(numbers, params["degree"], only)

    def shared_work(self, candidate: Candidate) -> Any:
        params = candidate.params
        shape = params.get("interaction_only", False), params.get("fit_intercept", True)
        return super().shared_work(candidate), shape

    def design(self, sample: Sample, candidates: list[Candidate]) -> Design:
        plain, params = sample.design(candidates[0].recipe), candidates[0].params
        # Least squares gives the same fit about any centre, so one taken from the whole table
        # leaks nothing, and lets every fold share its factors.
        centre, scale = np.zeros(plain.width), np.ones(plain.width)
        for at, term in enumerate(plain.terms):
            if term.kind == "number" and term.column is not None:
                values = sample.columns[term.column].values
                values = values[:: max(1, len(values) // CENTRING_ROWS)]
                values = values[~np.isnan(values)]
                if len(values):
                    centre[at], scale[at] = np.median(values), np.ptp(values) / 2 or 1.0
        if not params.get("fit_intercept", True):
            centre[:] = 0
        return Design(
            encoder=plain.encoder,
            degree=max(each.params["degree"] for each in candidates),
            interaction_only=params.get("interaction_only", False),
            centre=tuple(centre.tolist()),
            scale=tuple(scale.tolist()),
        )
