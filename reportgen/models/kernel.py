"""Kernel ridge regression on what the additive model leaves, through a few landmark rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.core.table import Floats
from reportgen.features.absorber import Absorber
from reportgen.features.bases import SplineEncoding
from reportgen.features.outcomes import Outcomes
from reportgen.features.sample import Sample
from reportgen.models.additive import KEPT_CELLS, main_effects
from reportgen.models.additive_fit import AdditiveFit
from reportgen.models.family import Candidate, Family, FitOrError, Params, Standings
from reportgen.models.fit import scaled_predictions
from reportgen.models.kernel_fit import KernelFit, Space
from reportgen.models.linear_fit import Weights
from reportgen.models.penalised import Products

LANDMARKS = 300
MEASURING_ROWS = 5000
MAX_COORDINATES = 40
ALPHAS = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0)
GAMMA, OTHER_GAMMAS = 0.3, (0.08, 1.2)
WORTH_MORE_GAMMAS = 0.01  # the gain over the heaviest penalty, which leaves the additive fit
JITTER = 1e-6


class Kernel(Family):
    is_quick = False

    def default_grid(self, sample: Sample) -> list[Params]:
        alphas = [1.0] if self.is_given("alpha") else ALPHAS
        return [{"alpha": alpha, "gamma": GAMMA} for alpha in alphas]

    def candidates(self, sample: Sample) -> list[Candidate]:
        return [] if self.setup.scale_from else super().candidates(sample)

    def follow_up(self, sample: Sample, standings: Standings) -> list[Candidate]:
        own = standings[self.setup.name]
        if not own.candidates:
            response = standings[str(self.setup.scale_from)].best.response
            return [each for each in super().candidates(sample) if each.response == response]
        has_tried_more = any(each.params["gamma"] != GAMMA for each in own.candidates)
        if self.is_given("gamma") or has_tried_more:
            return []
        alike = [at for at, each in enumerate(own.candidates) if each.response == own.best.response]
        gain = own.losses[alike[-1]] - own.best_loss
        if not gain > WORTH_MORE_GAMMAS * own.size_of_loss:
            return []
        return [
            replace(own.candidates[at], params=own.candidates[at].params | {"gamma": gamma})
            for gamma in OTHER_GAMMAS
            for at in alike
        ]

    def shared_work(self, candidate: Candidate) -> Any:
        return super().shared_work(candidate), candidate.params["gamma"]

    def fit_batch(self, sample: Sample, candidates: list[Candidate]) -> list[FitOrError]:
        """(KᵀWK + α K_ll) w = KᵀWr, with K the rows' likeness to the landmarks l."""
        response, columns, rows = candidates[0].response, sample.columns, sample.ascending()
        additive = main_effects(sample, candidates[0].recipe, response)
        design, space = additive.design, _space(additive, sample, candidates[0].params["gamma"])
        outcomes = Outcomes.of(response, columns, rows)
        residuals, weights = outcomes.newton_step(scaled_predictions(additive, columns, rows))

        def likeness(part: slice) -> Floats:
            return space.likeness(space.locate(design, columns, rows[part])[1])

        kept = likeness(slice(None)) if len(rows) * len(space.landmarks) <= KEPT_CELLS else None

        def block(part: slice) -> Floats:
            return likeness(part) if kept is None else kept[part].copy()

        absorber = Absorber(columns, rows, weights=None if (weights == 1).all() else weights)
        system = Products.of(absorber, block, len(space.landmarks)).with_target(residuals)
        roughness = space.likeness(space.landmarks) + JITTER * np.eye(len(space.landmarks))
        roughness *= weights.mean()

        def fit(candidate: Candidate) -> KernelFit:
            found, _ = system.solve(candidate.params["alpha"] * roughness)
            intercept, _ = system.offsets(found)
            return KernelFit(
                design=design, response=response, space=space, intercept=intercept, weights=found
            )

        return [fit(candidate) for candidate in candidates]


def _space(additive: AdditiveFit, sample: Sample, gamma: float) -> Space:
    """Half of the distance lies along the additive fit, and half along the columns, each by the
    root of its effect's size."""
    columns, rows = sample.columns, sample.thinned(MEASURING_ROWS).ascending()
    sizes = {name: each.std() for name, each in additive.contributions(columns, rows).items()}
    names = sorted(sizes, key=lambda name: -sizes[name])[:MAX_COORDINATES]
    sums = Weights.of([additive, *(_coordinate(additive, name) for name in names)])
    values = sums.apply(additive.design, columns, rows).T
    centre, spread = values.mean(axis=0), values.std(axis=0)
    varies = spread > 1e-12 * np.abs(centre)
    shares = np.array([sizes[name] for name in names]) * varies[1:]
    shares = np.append(1.0, shares / (shares.sum() or 1)) / 2
    stretch = np.sqrt(gamma * shares) / np.where(varies, spread, np.inf)
    chosen = np.random.default_rng(0).permutation(len(rows))[:LANDMARKS]
    return Space(sums, centre, stretch, (values[chosen] - centre) * stretch)


def _coordinate(additive: AdditiveFit, name: str) -> AdditiveFit:
    """A number's rank, which is what its splines add up to; any other column's own effect."""
    encoder, weights = additive.design.encoder, np.zeros_like(additive.weights)
    blocks = encoder.blocks_by_column[name]
    splines = [block for block in blocks if isinstance(block.encoding, SplineEncoding)]
    for block in splines or blocks:
        weights[block.span] = 1 if splines else additive.weights[block.span]
    levels = tuple(
        effects * (encoding.column == name)
        for encoding, effects in zip(encoder.absorbed, additive.level_effects, strict=True)
    )
    return replace(additive, intercept=0.0, weights=weights, level_effects=levels)
