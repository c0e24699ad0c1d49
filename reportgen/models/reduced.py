"""A linear model's problem as a factor, with any category of many levels absorbed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.core.table import Floats
from reportgen.features.absorber import Absorber, Block
from reportgen.features.design import Design
from reportgen.features.factor import Factor
from reportgen.features.response import Response
from reportgen.features.sample import Sample
from reportgen.features.shrinkage import rows_of_doubt
from reportgen.models.fit import scaled_predictions
from reportgen.models.linear_fit import LinearFit


@dataclass(frozen=True, eq=False)
class Reduced:
    design: Design
    response: Response
    factor: Factor
    absorber: Absorber | None = None
    effects: Floats | None = None  # the absorber's, of [X y]

    @classmethod
    def of(cls, sample: Sample, design: Design, response: Response, shrunk: bool) -> "Reduced":
        """With `shrunk`, an absorbed level of few rows is drawn towards the average one."""
        absorbed = design.encoder.absorbed
        if not absorbed:
            return cls(design, response, sample.factor(design, response))

        def absorb() -> Reduced:
            rows = sample.ascending()
            penalties = level_penalties(sample, design, response) if shrunk else [0] * len(absorbed)
            absorber = absorber_of(sample, design, response).with_penalties(penalties)
            return cls.by(absorber, design, response, response.scaled(sample.columns, rows))

        shrunk = shrunk and not all(each.fixed for each in absorbed)
        return sample.once(("reduced", design, response, shrunk), absorb)

    @classmethod
    def by(cls, absorber: Absorber, design: Design, response: Response, y: Floats) -> "Reduced":
        block = _with_target(absorber, design, y)
        effects = absorber.effects(block, design.width + 1)
        return cls(design, response, absorber.factor(block, effects), absorber, effects)

    def fit(self, weights: Floats, has_intercept: bool, **details: Any) -> LinearFit:
        """b = ȳ − x̄·w, and likewise for each absorbed level."""
        width, levels = len(weights), tuple[Floats, ...]()
        intercept = float(self.factor.mean[-1] - self.factor.mean[:width] @ weights)
        if self.absorber and self.effects is not None:
            _, levels = self.absorber.split(self.effects[:, -1] - self.effects[:, :width] @ weights)
        return LinearFit(
            design=self.design,
            response=self.response,
            intercept=intercept if has_intercept else None,
            weights=weights,
            level_effects=levels,
            **details,
        )


def absorber_of(sample: Sample, design: Design, response: Response) -> Absorber:
    """Without penalties."""
    absorbed = tuple(design.encoder.absorbed)

    def count() -> Absorber:
        weights = response.fit_weights(sample.columns, sample.ascending())
        return Absorber(sample.columns, sample.ascending(), absorbed, [0] * len(absorbed), weights)

    is_weighted = response.weights or response.exposure
    return sample.once(("absorber", absorbed, response.values_key if is_weighted else None), count)


def has_intercept(design: Design, params: dict[str, Any]) -> bool:
    """Absorbed levels add up to an intercept, whether or not one is asked for."""
    return params.get("fit_intercept", True) or bool(design.encoder.absorbed)


def level_penalties(
    sample: Sample, design: Design, response: Response, of_fixed_effects: bool = False
) -> list[float]:
    """For each absorbed category, from the residuals of a straight fit without them."""
    if not design.encoder.absorbed:
        return []
    factor, rows = sample.factor(design, response), sample.ascending()
    scale = np.where(factor.spread > 0, factor.spread, 1.0)[:-1]
    weights = np.linalg.lstsq(factor.root[:, :-1] / scale, factor.root[:, -1], rcond=1e-8)[0]
    straight = LinearFit(
        design=design, response=response.plain, intercept=0, weights=weights / scale
    )
    fitted = scaled_predictions(straight, sample.columns, rows)
    residuals = response.scaled(sample.columns, rows) - fitted
    return [
        rows_of_doubt(each.read(sample.columns).values[rows] + 1, residuals)
        if of_fixed_effects or not each.fixed
        else 0.0
        for each in design.encoder.absorbed
    ]


def _with_target(absorber: Absorber, design: Design, y: Floats) -> Block:
    def block(part: slice) -> Floats:
        matrix = design.matrix(absorber.columns, absorber.rows[part], spare=1)
        matrix[:, -1] = y[part]
        return matrix

    return block
