"""The mean, and unpenalised linear and polynomial models."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from reportgen.core.table import Floats, Rows
from reportgen.features.design import Design, product_count
from reportgen.features.factor import Factor, independent_columns, r_factor
from reportgen.features.sample import Sample
from reportgen.models.family import Family, Params
from reportgen.models.fit import Fit, FitError, LinearFit

MAX_TERMS = 3000
MAX_DEFAULT_TERMS = 300


@dataclass(frozen=True)
class Solution:
    kept: Rows  # the design's columns that are neither constant nor a sum of earlier ones
    triangle: Floats  # their R factor
    intercept: float | None
    weights: Floats


def solve(summary: Factor, width: int, intercept: bool) -> Solution:
    """Least squares on the design's first `width` columns."""
    factor = summary.factor(centred=intercept)
    rounding = 1e-15 * np.sqrt(summary.count) * np.abs(summary.mean[:width])
    kept = independent_columns(factor[:, :width], rounding, most=summary.count - intercept)
    varying = np.count_nonzero(factor[:, :width].any(axis=0))
    if len(kept) + intercept >= summary.count and len(kept) < varying:
        raise FitError(
            "too_few_rows",
            f"{varying + intercept:,} terms cannot be fitted to {summary.count:,} rows without "
            "a penalty. Use fewer features, or ridge, lasso or elasticnet.",
        )
    weights = np.zeros(width)
    reduced = r_factor(factor[:, [*kept, -1]])[: len(kept)]
    if len(kept):
        weights[kept] = solve_triangular(reduced[:, :-1], reduced[:, -1])
    offset = float(summary.mean[-1] - summary.mean[:width] @ weights) if intercept else None
    return Solution(kept, reduced[:, :-1], offset, weights)


class Mean(Family):
    def fit_batch(self, sample: Sample, candidates: list[Params]) -> list[Fit | FitError]:
        design = sample.design(self.setup.recipe)
        mean = sample.summary(design, None).mean[-1]
        return [LinearFit(design=design, intercept=mean, weights=np.empty(0))]


class Linear(Family):
    def design(self, sample: Sample, candidates: list[Params]) -> Design:
        """Wide enough for all the candidates."""
        return sample.design(self.setup.recipe)

    def width(self, design: Design, params: Params) -> int:
        return design.width

    def solution(self, sample: Sample, design: Design, params: Params) -> Solution:
        summary = sample.summary(design, self.setup.transform)
        return solve(summary, self.width(design, params), params.get("fit_intercept", True))

    def fit_batch(self, sample: Sample, candidates: list[Params]) -> list[Fit | FitError]:
        design = self.design(sample, candidates)

        def fit_one(params: Params) -> Fit | FitError:
            try:
                solution = self.solution(sample, design, params)
            except FitError as error:
                return error
            return LinearFit(design=design, intercept=solution.intercept, weights=solution.weights)

        return [fit_one(params) for params in candidates]


class Polynomial(Linear):
    def default_grid(self, sample: Sample) -> list[Params]:
        if self.is_given("degree"):
            return [{}]
        room = min(MAX_DEFAULT_TERMS, len(sample) // 3)
        cubic = [3] if self.term_count(sample, {"degree": 3}) <= room else []
        return [{"degree": degree} for degree in (1, 2, *cubic)]

    def term_count(self, sample: Sample, params: Params) -> int:
        return self.width(sample.design(self.setup.recipe), params)

    def width(self, design: Design, params: Params) -> int:
        numbers = sum(encoding.kind == "number" for encoding in design.encoder.encodings)
        only = params.get("interaction_only", False)
        return design.encoder.width + product_count(numbers, params["degree"], only)

    def batches(self, candidates: list[Params]) -> list[list[int]]:
        shapes: dict[tuple[bool, bool], list[int]] = {}
        for at, params in enumerate(candidates):
            shape = params.get("interaction_only", False), params.get("fit_intercept", True)
            shapes.setdefault(shape, []).append(at)
        return list(shapes.values())

    def design(self, sample: Sample, candidates: list[Params]) -> Design:
        plain = sample.design(self.setup.recipe)
        # Least squares gives the same fit about any centre, so one taken from the whole table
        # leaks nothing, and lets every fold share its summaries.
        centre, scale = np.zeros(plain.width), np.ones(plain.width)
        for at, term in enumerate(plain.terms):
            if term.kind == "number" and term.column is not None:
                values = sample.columns[term.column].values
                values = values[:: max(1, len(values) // 1000)]
                if len(values := values[~np.isnan(values)]):
                    centre[at], scale[at] = np.median(values), np.ptp(values) / 2 or 1.0
        return Design(
            encoder=plain.encoder,
            degree=max(params["degree"] for params in candidates),
            interaction_only=candidates[0].get("interaction_only", False),
            centre=tuple((centre * candidates[0].get("fit_intercept", True)).tolist()),
            scale=tuple(scale.tolist()),
        )
