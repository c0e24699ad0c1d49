"""The additive model: penalised splines and levels, and the interactions that earn a place."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.table import Floats
from reportgen.features.absorber import Absorber, Block
from reportgen.features.design import Design
from reportgen.features.encoder import Recipe, TermBlock
from reportgen.features.outcomes import Outcomes
from reportgen.features.response import Response
from reportgen.features.sample import Sample
from reportgen.models.additive_fit import AdditiveFit
from reportgen.models.additive_terms import Terms, main_terms
from reportgen.models.family import Candidate, Family, FitOrError, Params, Setup, Standings
from reportgen.models.fit import scaled_predictions
from reportgen.models.interactions import find_products, products_of
from reportgen.models.newton import reweight
from reportgen.models.penalised import Penalties, Products, System
from reportgen.models.reduced import level_penalties

UPDATES = 5  # more fit the training rows better, and new ones no better
STEPS_BEFORE_UPDATES = 2  # under a link, until the rows' weights mean something
SETTLED = 0.005
SMOOTHINGS = (1, 10, 100)  # the evidence asks for too little where rows depend on each other
MAX_INTERACTIONS = 10
ROWS_PER_TERM, FEWEST_FOLD_ROWS = 1000, 100_000
KEPT_CELLS = 3_000_000
NOTABLE_SHARE = 0.02  # of the squared residuals, for an interaction to be named


class Additive(Family):
    is_quick = False

    def default_grid(self, sample: Sample) -> list[Params]:
        smoothings = [1] if self.is_given("smoothing") else SMOOTHINGS
        return [{"smoothing": each, "interactions": 0} for each in smoothings]

    def follow_up(self, sample: Sample, standings: Standings) -> list[Candidate]:
        """Interactions, on the best scale and the plain one: a log may only have mimicked them."""
        own = standings[self.setup.name]
        if self.is_given("interactions") or own.rounds > 1:
            return []
        return [
            replace(each, params=each.params | {"interactions": MAX_INTERACTIONS})
            for each in own.candidates
            if each.response in (own.best.response, own.candidates[0].response)
        ]

    def narrowed(self, sample: Sample, best: Candidate) -> Setup:
        """Least squares' squared error exceeds its floor by the share terms / rows, so a fold
        needs only so many rows for each."""
        response = best.response
        estimate = _estimate(sample, best.recipe, response, best.params["interactions"])
        encoder, needed = estimate.terms.design.encoder, estimate.needed_bends()
        bends = tuple(dict.fromkeys(block.encoding.sources for block in needed))
        setup = replace(
            self.setup,
            recipe=replace(self.setup.recipe, bends=bends),
            params={"interactions": sum(len(names) == 2 for names in bends)},
        )
        if response.link or response.weights or response.exposure:  # few rows may carry the fit
            return setup
        blocks = [*needed, *map(encoder.own_block, best.recipe.features)]
        terms = sum(block.encoding.width for block in blocks)
        terms += sum(len(sample.columns[each.column].levels) for each in encoder.absorbed)
        return replace(setup, fold_rows=max(ROWS_PER_TERM * terms, FEWEST_FOLD_ROWS))

    def other_params(self, params: Params, tuned: str) -> Params:
        # Two points are no curve to draw.
        return params if tuned == "interactions" else super().other_params(params, tuned)

    def fit_batch(self, sample: Sample, candidates: list[Candidate]) -> list[FitOrError]:
        return [
            _estimate(sample, each.recipe, each.response, each.params["interactions"]).fit(
                each.params["smoothing"]
            )
            for each in candidates
        ]


def main_effects(sample: Sample, recipe: Recipe, response: Response) -> AdditiveFit:
    """On the response's scale, for the models that build on it."""
    return _estimate(sample, recipe, response, interactions=0).fit(smoothing=1)


@dataclass(frozen=True, eq=False)
class _Estimate:
    """A problem whose penalties have been found."""

    terms: Terms
    response: Response
    system: System
    penalties: Penalties

    def fit(self, smoothing: float) -> AdditiveFit:
        weights, _ = self.system.solve(self.penalties.diagonal(self.system, smoothing))
        intercept, levels = self.system.offsets(weights)
        return AdditiveFit(
            design=self.terms.design,
            response=self.response,
            intercept=intercept,
            weights=weights,
            level_effects=levels,
            pairs=self._notable_pairs(weights),
        )

    def needed_bends(self) -> list[TermBlock]:
        """The curves and products that explain more, beyond a line, than chance would."""
        weights, encoder = self.fit(smoothing=1).weights, self.terms.design.encoder
        products = self.system.products
        noise = self.system.unexplained(weights) / len(products.absorber.rows)

        def is_needed(block: TermBlock) -> bool:
            own = encoder.own_block(block.encoding.sources[0])
            if block is own:
                return False
            size = self._size(weights, block.span)
            if len(block.encoding.sources) == 1:
                with_line = products.matrix[own.span.start]
                along = np.square(with_line[block.span] @ weights[block.span])
                size -= along / (with_line[own.span.start] or np.inf)
            return bool(size > noise * block.encoding.width)

        return list(filter(is_needed, encoder.blocks))

    def _size(self, weights: Floats, span: slice) -> float:
        return float(weights[span] @ self.system.products.matrix[span, span] @ weights[span])

    def _notable_pairs(self, weights: Floats) -> tuple[tuple[str, str], ...]:
        sizes = {}
        for block in self.terms.design.encoder.blocks:
            if len(block.encoding.sources) == 2:
                first, second = block.encoding.sources
                sizes[first, second] = self._size(weights, block.span)
        least = NOTABLE_SHARE * self.system.unexplained(weights)
        return tuple(pair for pair in sorted(sizes, key=lambda p: -sizes[p]) if sizes[pair] > least)


def _estimate(sample: Sample, recipe: Recipe, response: Response, interactions: int) -> _Estimate:
    def estimate() -> _Estimate:
        terms = main_terms(sample, recipe, response)
        if not interactions:
            return _find_penalties(sample, terms, recipe, response)
        start = None
        if recipe.bends is None:
            start = main_effects(sample, recipe, response)
            products = find_products(start, sample, recipe, interactions)
        else:
            pairs = [names for names in recipe.bends if len(names) == 2]
            products = products_of(pairs, sample, recipe)
        if not products:
            return _estimate(sample, recipe, response, 0)
        return _find_penalties(sample, terms.plus(products, "product"), recipe, response, start)

    return sample.once(("additive", recipe, response, interactions), estimate)


def _find_penalties(
    sample: Sample,
    terms: Terms,
    recipe: Recipe,
    response: Response,
    start: AdditiveFit | None = None,
) -> _Estimate:
    design, rows = terms.design, sample.ascending()
    outcomes = Outcomes.of(response, sample.columns, rows)
    typical_weight = outcomes.typical_weight
    penalties = Penalties(terms.groups, typical_weight)

    def products(weights: Floats | None) -> Products:
        doubts = sample.once(
            ("doubts", recipe),
            lambda: level_penalties(sample, sample.design(recipe), response.plain),
        )
        shrinking = [typical_weight * each for each in doubts]
        absorber = Absorber(sample.columns, rows, design.encoder.absorbed, shrinking, weights)
        return Products.of(absorber, _blocks(sample, design), design.width)

    if response.link is None:
        given = response.fit_weights(sample.columns, rows)
        system = sample.once(("products", design), lambda: products(given)).with_target(outcomes.y)
        for _ in range(UPDATES):
            penalties.update(system, noise=None)
        return _Estimate(terms, response, system, penalties)

    found: list[_Estimate] = []  # only the last is kept
    first_update = 0 if start else STEPS_BEFORE_UPDATES

    def solver(step: int, target: Floats, weights: Floats) -> Floats:
        system = products(weights).with_target(target)
        if 0 <= step - first_update < UPDATES:
            penalties.update(system, noise=1.0 if response.link == "logit" else None)
        found[:] = [_Estimate(terms, response, system, penalties)]
        return scaled_predictions(found[0].fit(1), sample.columns, rows)

    begun = scaled_predictions(start, sample.columns, rows) if start else None
    reweight(outcomes, solver, SETTLED, first_update + UPDATES, begun)
    return found[0]


def _blocks(sample: Sample, design: Design) -> Block:
    """A small matrix is kept, since every scale and every step reads it."""
    rows = sample.ascending()
    if len(rows) * design.width > KEPT_CELLS:
        return lambda part: design.matrix(sample.columns, rows[part])
    matrix = sample.once(("matrix", design), lambda: design.matrix(sample.columns, rows))
    return lambda part: np.array(matrix[part])
