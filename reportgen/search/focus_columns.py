"""The other columns that go with the focus."""

from functools import partial

import numpy as np

from reportgen.features.encoder import Recipe
from reportgen.features.overlap import monotone_copies
from reportgen.features.products import products_among
from reportgen.models.plan import Plan
from reportgen.search.readable_crossings import crossings_among
from reportgen.search.readable_terms import (
    FEWEST_ROWS,
    MAX_SELECTED,
    MOST_ROWS,
    SELECTION_SIGNIFICANCE,
)
from reportgen.search.stepwise import Stepwise

MOST_LEVELS = 5


def copies_of(column: str, plan: Plan) -> list[str]:
    """Such as its square, its log or a product of it, which cannot stay put while it moves."""
    sample = plan.partition.everything.thinned(MOST_ROWS)
    names = dict.fromkeys([column, *plan.recipe.features])
    numbers = [name for name in names if sample.columns[name].kind == "number"]
    crossings = crossings_among(tuple(names), plan)
    crossed = [name for name, factors in crossings.items() if column in factors]
    if column not in numbers:
        return crossed
    rows = sample.ascending()
    values = {name: sample.columns[name].values[rows] for name in numbers}
    copies = monotone_copies(values)
    original = copies.get(column, column)
    products = products_among({name: each for name, each in values.items() if name not in copies})
    moved = {original, *(name for name, factors in products.items() if original in factors)}
    return crossed + [name for name in numbers[1:] if copies.get(name, name) in moved]


def predictors_of(column: str, recipe: Recipe, plan: Plan) -> list[str]:
    """Chosen by the target alone, such a column could be left out and lend the focus its effect
    (Belloni, Chernozhukov and Hansen, 2014)."""
    everything = plan.partition.everything
    rows, encoder = everything.thinned(FEWEST_ROWS).ascending(), everything.encoder(recipe)
    others = [each for each in encoder.encodings if each.width and column not in each.sources]
    blocks = [partial(each.matrix, everything.columns, rows) for each in others]
    own = encoder.own_block(column).encoding.matrix(everything.columns, rows)
    chosen = []
    for values in own.T[:MOST_LEVELS]:
        fit = Stepwise(np.empty((len(rows), 0)), values, np.ones(len(rows)))
        chosen += fit.choose(blocks, SELECTION_SIGNIFICANCE, MAX_SELECTED)
    return list(dict.fromkeys(others[at].sources[0] for at in chosen))
