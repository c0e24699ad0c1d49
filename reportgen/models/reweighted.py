"""A weighted sum under a link, at its greatest likelihood or tempered for prediction."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.table import Floats
from reportgen.features.absorber import Absorber
from reportgen.features.design import Design
from reportgen.features.factor import Factor
from reportgen.features.outcomes import Outcomes
from reportgen.features.response import Response
from reportgen.features.sample import Sample
from reportgen.models.fit import scaled_predictions
from reportgen.models.least_squares import Solution, linearised_solution, solve
from reportgen.models.linear_fit import LinearFit
from reportgen.models.linearised import Linearised
from reportgen.models.reduced import Reduced, level_penalties


@dataclass(frozen=True, eq=False)
class Step:
    reduced: Reduced
    solution: Solution
    fit: LinearFit
    fitted: Floats  # the sample's rows in table order, on the model's scale


class Reweighted:
    """A solver for `reweight`, which keeps its last step.

    `tempered` adds penalties that keep a rare or one-sided level's effect finite.
    """

    last: Step

    def __init__(
        self, sample: Sample, design: Design, outcomes: Outcomes, intercept: bool, tempered: bool
    ) -> None:
        self.sample, self.design, self.intercept = sample, design, intercept
        self.rows, self.response = sample.ascending(), outcomes.response
        self.penalties = [0.0] * len(design.encoder.absorbed)
        on_flags = np.zeros(design.width)
        if tempered:
            doubts = level_penalties(sample, design, self.response, of_fixed_effects=True)
            self.penalties = [outcomes.typical_weight * each for each in doubts]
        if tempered and not outcomes.is_gamma:
            on_flags = _flag_penalties(sample.factor(design, self.response.plain), self.response)
        marks = np.eye(design.width, design.width + 1)[on_flags > 0]
        self.prior = marks * np.sqrt(np.append(on_flags, 0))

    def __call__(self, number: int, target: Floats, weights: Floats) -> Floats:
        columns, design = self.sample.columns, self.design
        absorber = Absorber(columns, self.rows, design.encoder.absorbed, self.penalties, weights)
        reduced = Reduced.by(absorber, design, self.response, target)
        with_prior = replace(reduced.factor, root=np.vstack([reduced.factor.root, self.prior]))
        solution = solve(with_prior, design.width, self.intercept)
        fit = reduced.fit(solution.weights, self.intercept)
        self.last = Step(reduced, solution, fit, scaled_predictions(fit, columns, self.rows))
        return self.last.fitted

    def linearised(self, residuals: Floats) -> Linearised:
        """Its last step, as weighted least squares with these working residuals."""
        step = self.last
        assert step.reduced.absorber
        weights, left = map(self.by_table_row, (step.reduced.absorber.weights, residuals))
        return linearised_solution(
            self.sample, step.reduced, step.solution, step.fit, weights, left
        )

    def by_table_row(self, values: Floats) -> Floats:
        spread = np.zeros(self.sample.table_rows)
        spread[self.rows] = values
        return spread


def _flag_penalties(factor: Factor, response: Response) -> Floats:
    """For a term of 0 and 1: 1 / (1 + the fewest rows in its 2 × 2 table with the outcome).

    A rare level without an event would otherwise be given a probability of 0.
    """
    shares, rate = factor.mean[:-1], factor.mean[-1]
    is_flag = (factor.spread[:-1] > 0) & np.isclose(factor.spread[:-1] ** 2, shares * (1 - shares))
    both = factor.root[:, :-1].T @ factor.root[:, -1] / factor.weight + shares * rate
    cells = [both, rate - both]
    if response.link == "logit":
        cells += [shares - both, 1 - shares - rate + both]
    fewest = factor.weight * response.mean_exposure * np.min(cells, axis=0)
    return is_flag / (1 + np.maximum(fewest, 0))
