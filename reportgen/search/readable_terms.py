"""Choosing a readable model's terms, and finding what each column is worth to it."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import combinations

import numpy as np

from reportgen.core.table import Floats, Selection
from reportgen.features.compact import cross_fitted_means
from reportgen.features.encoder import Recipe
from reportgen.features.encodings import Encoding
from reportgen.features.extras import Joint
from reportgen.features.outcomes import Outcomes
from reportgen.features.overlap import monotone_copies
from reportgen.features.products import products_among
from reportgen.features.response import Response
from reportgen.features.sample import Sample
from reportgen.models.censored import censored_fit
from reportgen.models.plan import Plan
from reportgen.models.readable import Worth
from reportgen.models.small_levels import are_matched_sets
from reportgen.search.bends import add_curves, add_pairs
from reportgen.search.gaps import gaps_in
from reportgen.search.readable_crossings import crossings_among
from reportgen.search.stepwise import Stepwise
from reportgen.search.worth import SEPARABLE, Correlations, worth_of

MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 20_000, 5000, 2_000_000
ROWS_PER_TERM = 2  # with fewer, only the columns that stand out are fitted
MAX_TERMS = 1500
MAX_SELECTED, SELECTION_SIGNIFICANCE = 30, 0.04
ROWS_FOR_FINE_SEASONS, FINE_HARMONICS = 300, 6
ROWS_FOR_A_GIANT = 30
PLAIN_TREND = 0.1  # of the variance that the other terms leave

Block = tuple[tuple[str, ...], Floats]  # some terms, after the columns that they come from


def _projected(terms: Floats, values: Floats, weights: Floats) -> Floats:
    return values - Stepwise(terms, values, np.sqrt(weights)).residuals / np.sqrt(weights)


@dataclass(frozen=True, eq=False)
class Builder:
    """Works on a sample of a large table. What it chooses is then fitted to all its rows."""

    plan: Plan
    recipe: Recipe
    response: Response
    is_written: bool  # the config gives its terms
    products: dict[str, list[str]] = field(default_factory=dict)  # left out, with their factors

    @cached_property
    def sample(self) -> Sample:
        rows, _ = gaps_in([self.recipe], self.plan).rows
        width = self.plan.partition.everything.design(self.recipe).width
        return rows.thinned(int(np.clip(MOST_CELLS // (width + 1), FEWEST_ROWS, MOST_ROWS)))

    @cached_property
    def y(self) -> Floats:
        return self.response.scaled(self.sample.columns, self.sample.ascending())

    @cached_property
    def roots(self) -> Floats:
        weights = self.response.fit_weights(self.sample.columns, self.sample.ascending())
        return np.ones(len(self.sample)) if weights is None else np.sqrt(weights)

    @cached_property
    def key(self) -> list[str]:
        return [name for name in self.recipe.features if name == self.plan.structure.groups]

    @cached_property
    def _numbers(self) -> dict[str, Floats]:
        columns, rows = self.sample.columns, self.sample.ascending()
        numbers = [name for name in self.recipe.features if columns[name].kind == "number"]
        return {name: columns[name].values[rows] for name in numbers}

    @cached_property
    def copies(self) -> dict[str, str]:
        return {} if self.is_written else monotone_copies(self._numbers)

    @cached_property
    def blocks(self) -> list[Block]:
        encodings = self.plan.partition.everything.encoder(self.recipe).encodings
        return [(each.sources, self._terms(each)) for each in encodings]

    def _terms(self, encoding: Encoding) -> Floats:
        """An absorbed category stands in as one term: its levels' means from other rows."""
        everything, rows = self.plan.partition.everything, self.sample.ascending()
        absorbed = [each for each in everything.encoder(self.recipe).absorbed if each is encoding]
        if not absorbed:
            return encoding.matrix(everything.columns, rows)
        every_row = everything.ascending()
        y = self.response.scaled(everything.columns, every_row)
        levels = absorbed[0].read(everything.columns)
        means = cross_fitted_means(levels, every_row, y)
        if are_matched_sets(levels, everything, self.response):
            # The others in a set would give a row's outcome away. Shuffled, the term is idle.
            means = np.random.default_rng(0).permutation(means)
        return means[rows, None]

    def narrowed(self) -> "Builder":
        """Where the rows are too few for every column, with only those that stand out."""
        others = [block for block in self.blocks if list(block[0]) != self.key]
        width = sum(terms.shape[1] for _, terms in others)
        has_room = width <= min(len(self.sample) / ROWS_PER_TERM, MAX_TERMS)
        if self.is_written or has_room or len(others) < 3:
            return self
        fit = Stepwise(np.empty((len(self.y), 0)), self.y, self.roots)
        blocks = [partial(np.array, terms) for _, terms in others]
        chosen = {
            others[at][0][0] for at in fit.choose(blocks, SELECTION_SIGNIFICANCE, MAX_SELECTED)
        }
        kept = tuple(name for name in self.recipe.features if name in chosen or name in self.key)
        return replace(self, recipe=self.recipe.only(kept))

    def without_products(self) -> "Builder":
        """No factor can change with its product held equal. So the product goes, unless it is
        asked about, or is a number that tells all that its factors do."""
        if self.is_written:
            return self
        products = crossings_among(self.recipe.features, self.plan)
        originals = {name: each for name, each in self._numbers.items() if name not in self.copies}
        if found := products_among(originals):
            full = self._correlations(self.blocks)
            products |= {n: each for n, each in found.items() if full.p_value(each) < SEPARABLE}
        products.pop(str(self.plan.focus), None)
        if not products:
            return self
        kept = tuple(name for name in self.recipe.features if name not in products)
        return replace(self, recipe=self.recipe.only(kept), products=products)

    def with_any_trend(self) -> "Builder":
        """A trend that is not safe to carry forward may still be plain in the rows there are."""
        time, recipe = str(self.plan.structure.time), self.recipe
        is_a_date = time in recipe.features and self.sample.columns[time].kind == "date"
        lacks_one = (is_a_date or recipe.stepped_clock(time)) and time not in recipe.trends
        if self.is_written or not lacks_one:
            return self
        trending = replace(self, recipe=replace(recipe, trends=(*recipe.trends, time)))
        seasons = self._seasons()
        before, after = self._unexplained(seasons), trending._unexplained(seasons)
        return trending if after < (1 - PLAIN_TREND) * before else self

    def _seasons(self) -> list[Joint]:
        """Curves in the week or the month, for a time in numbers. A date has its own waves."""
        parts = [name for name in self.plan.structure.time_parts if name in self.recipe.features]
        if not parts:
            return []
        terms = np.column_stack([terms for _, terms in self.blocks])
        return add_curves(Stepwise(terms, self.y, self.roots), self.sample, parts)

    def _unexplained(self, extras: list[Joint]) -> float:
        has_terms = any(terms.shape[1] for _, terms in self.blocks)
        return 1 - self._correlations(self._blocks_with(extras)).explained if has_terms else 1.0

    def bends(
        self, is_bent: bool, suspected: list[tuple[str, str]]
    ) -> tuple[list[Joint], list[Joint]]:
        """A straight model bends too, in columns whose square, log or product the table has."""
        factors = [name for each in self.products.values() for name in each]
        implied = list(dict.fromkeys([*self.copies.values(), *factors]))
        if self.recipe.formula or not self.recipe.features or not (is_bent or implied):
            return [], []
        own = [terms for names, terms in self.blocks if names[0] not in self.copies]
        fit = Stepwise(np.column_stack(own), *self._working_rows(np.column_stack(own)))
        names = [name for name in self.recipe.features if name not in (*self.copies, *self.key)]
        names = [name for name in names if not self.recipe.stepped_clock(name)]
        if not is_bent:
            curves = add_curves(fit, self.sample, [each for each in implied if each in names])
            paired = [name for name in names if name in factors]
            return curves, add_pairs(fit, self.sample, self.y, self.recipe, paired, [], curves)
        are_independent = not (self.plan.structure.time or self.plan.structure.groups)
        curves = add_curves(fit, self.sample, self._ranked(names), are_independent)
        # Beside its twin a column alone is worth nothing, so the first of a set counts for it all.
        losses = self.worth(curves).losses
        ranked = sorted(names, key=lambda name: -losses.get(name, 0))
        joined = [pair for each in self.products.values() for pair in combinations(each, 2)]
        likely = [*suspected, *joined]
        return curves, add_pairs(fit, self.sample, self.y, self.recipe, ranked, likely, curves)

    def censored_likelihood(self, extras: list[Joint]) -> float:
        """In the target's own units, less Schwarz's penalty for the terms."""
        blocks = [terms for _, terms in self._blocks_with(extras)]
        terms = np.column_stack([np.empty((len(self.y), 0)), *blocks])
        if not (fit := censored_fit(self.sample, self.response, partial(_projected, terms))):
            return -np.inf
        penalty = terms.shape[1] * np.log(len(terms)) / 2
        likelihood = fit.plain_likelihood(is_log=self.response.transform == "log")
        if self.response.transform == "sqrt":
            measured = ~fit.rows.is_limit
            likelihood -= fit.rows.weights[measured] @ np.log(2 * fit.rows.recorded[measured])
        return float(likelihood - penalty)

    def _working_rows(self, terms: Floats) -> tuple[Floats, Floats]:
        """Under a link, bends are sought on its scale: by weighted least squares near the fit.

        So too in a censored target, whose recorded values bend where the true ones need not.
        """
        y, roots = self.y, self.roots
        project = partial(_projected, terms)
        if tobit := censored_fit(self.sample, self.response, project):
            return tobit.means + tobit.residuals, np.sqrt(tobit.weights)
        if self.response.link is None:
            return y, roots
        outcomes = Outcomes.of(self.response, self.sample.columns, self.sample.ascending())
        fitted = outcomes.first_guess()
        for _ in range(4):
            steps, weights = outcomes.newton_step(fitted)
            y, roots = fitted + steps, np.sqrt(np.maximum(weights, 1e-3 * weights.mean()))
            fitted = y - Stepwise(terms, y, roots).residuals / roots
        return y, roots

    def _ranked(self, names: list[str]) -> list[str]:
        full = self._correlations(self.blocks)
        return sorted(names, key=lambda name: -full.loss([name]) if name in full.spans else 0)

    def _correlations(self, blocks: list[Block], rows: Selection = slice(None)) -> Correlations:
        spans: dict[str, list[int]] = {}
        start = 0
        for names, terms in blocks:
            for name in names if terms.shape[1] else ():
                spans.setdefault(name, []).extend(range(start, start + terms.shape[1]))
            start += terms.shape[1]
        matrix = np.column_stack([terms for _, terms in blocks])
        places = {name: np.array(span) for name, span in spans.items()}
        return Correlations.of(matrix[rows], self.y[rows], self.roots[rows], places)

    def _blocks_with(self, extras: list[Joint]) -> list[Block]:
        return [*self.blocks, *((each.sources, self._terms(each)) for each in extras)]

    def worth(self, extras: list[Joint]) -> Worth:
        if not any(terms.shape[1] for _, terms in self.blocks):
            return Worth(0.0, {})
        # A product is in both its columns' spans, and would make them seem to repeat each other.
        alone = {names[0] for names, terms in self.blocks if len(names) == 1 and terms.shape[1]}
        own = [each for each in self.blocks if len(each[0]) == 1 or not alone >= set(each[0])]
        giant = self._giant_row()
        rows = slice(None) if giant is None else np.delete(np.arange(len(self.y)), giant)
        full = self._correlations(self._blocks_with(extras), rows)
        straight = self._correlations(own, rows) if extras or len(own) < len(self.blocks) else full
        worth = worth_of(full, straight, self.key, self.copies, may_follow=not self.is_written)
        return replace(worth, lacks_a_row=giant is not None)

    def _giant_row(self) -> int | None:
        """One with most of the target's variance would crown whichever column singles it out."""
        squares = np.square(self.roots * (self.y - np.average(self.y, weights=self.roots**2)))
        giant = int(squares.argmax())
        others_vary = len(self.y) >= ROWS_FOR_A_GIANT and np.ptp(np.delete(self.y, giant)) > 0
        return giant if others_vary and 2 * squares[giant] > squares.sum() else None

    def recipe_with(self, extras: list[Joint], without: set[str], is_bent: bool) -> Recipe:
        recipe = self.recipe.only(tuple(n for n in self.recipe.features if n not in without))
        if is_bent and len(self.sample) >= ROWS_FOR_FINE_SEASONS:
            recipe = replace(recipe, harmonics=FINE_HARMONICS)
        return replace(recipe, extras=tuple(e for e in extras if not without & set(e.sources)))
