"""Whether a date earns a trend term. A wrong trend is extrapolated, and ruins later rows."""

from dataclasses import replace

import numpy as np

from reportgen.core.table import Column, Floats
from reportgen.features.encoder import Recipe
from reportgen.features.sample import Fold, Partition
from reportgen.models.family import Setup
from reportgen.models.fit import Fit
from reportgen.models.ridge import Ridge
from reportgen.models.scoring import score_fits
from reportgen.search.choose import beats
from reportgen.search.split import forward_folds, parts_in_time_order


def trend_helps(recipe: Recipe, date: Column, split: Partition, fold_count: int) -> bool:
    """Judged by forward cross-validation of a lightly penalised linear model on training rows."""
    if split.summary.column == date.name and split.times is not None:
        folds = split.folds
    else:
        times = np.nan_to_num(date.values, nan=-np.inf)
        parts = parts_in_time_order(split.train.ascending(), times, fold_count + 1)
        folds = forward_folds([split.train.of(rows) for rows in parts])
    if not folds:
        return False
    with_trend = replace(recipe, trends=(*recipe.trends, date.name))
    return beats(_errors(with_trend, folds), _errors(recipe, folds))


def _errors(recipe: Recipe, folds: list[Fold]) -> Floats:
    probe = Ridge(Setup("probe", "ridge", recipe))

    def error(fold: Fold) -> float:
        (fit,) = probe.fit(fold.train, [{"alpha": 1e-3 * len(fold.train)}])
        return score_fits([fit], fold.held, "rmse")[0][0] if isinstance(fit, Fit) else np.nan

    return np.array([error(fold) for fold in folds])
