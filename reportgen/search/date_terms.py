"""Which terms a date earns, judged by forward cross-validation on the training rows."""

from dataclasses import replace

import numpy as np

from reportgen.core.table import Column, Floats
from reportgen.features.encoder import Recipe
from reportgen.features.sample import Fold, Partition
from reportgen.models.family import Setup
from reportgen.models.fit import Fit
from reportgen.models.ridge import Ridge
from reportgen.models.scoring import score_fits
from reportgen.search.choose import is_ahead
from reportgen.search.split import forward_folds, parts_in_time_order, times_of

ROWS_THAT_CAN_SPARE_A_CYCLE = 300


def settle_date_terms(recipe: Recipe, date: Column, split: Partition, first_rows: int) -> Recipe:
    """A trend must help, since a wrong one is extrapolated. A cycle must only do no harm."""
    if split.summary.column == date.name and split.times is not None:
        folds = split.folds
    else:
        rows, count = split.train.ascending(), split.summary.folds + 1
        parts = parts_in_time_order(rows, times_of(date), count, first_rows)
        folds = forward_folds([split.train.of(part) for part in parts])

    def better_of(current: Recipe, other: Recipe) -> Recipe:
        return other if is_ahead(_errors(other, folds), _errors(current, folds)) else current

    if not folds:
        return recipe
    recipe = better_of(recipe, replace(recipe, trends=(*recipe.trends, date.name)))
    for cycle in dict(recipe.cycles)[date.name] * (len(split.train) < ROWS_THAT_CAN_SPARE_A_CYCLE):
        fewer = tuple(
            (name, tuple(each for each in cycles if (name, each) != (date.name, cycle)))
            for name, cycles in recipe.cycles
        )
        recipe = better_of(recipe, replace(recipe, cycles=fewer))
    return recipe


def _errors(recipe: Recipe, folds: list[Fold]) -> Floats:
    probe = Ridge(Setup("probe", "ridge", recipe))

    def error(fold: Fold) -> float:
        (fit,) = probe.fit(fold.train, [{"alpha": 1e-3 * len(fold.train)}])
        return score_fits([fit], fold.held, "rmse")[0][0] if isinstance(fit, Fit) else np.nan

    return np.array([error(fold) for fold in folds])
