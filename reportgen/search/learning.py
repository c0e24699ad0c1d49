"""The learning curve: the chosen settings, refitted on ever more of a fold's training rows."""

import numpy as np

from reportgen.core.charts import LearningCurve
from reportgen.core.parallel import parallel_map
from reportgen.core.record import MetricName
from reportgen.features.sample import Fold, Partition
from reportgen.models.failure import FitError
from reportgen.models.scoring import score_fits, training_scores
from reportgen.models.tuned import Tuned

STEPS = 5
MAX_FOLDS = 5
CELLS_FOR_EVERY_FOLD = 100_000


def learning_curve(model: Tuned, split: Partition, metric: MetricName) -> LearningCurve | None:
    fit = model.fitted()
    cells = len(split.train) * max(fit.width, len(fit.inputs))
    is_cheap = model.family.is_quick and cells < CELLS_FOR_EVERY_FOLD
    fold_count = MAX_FOLDS if is_cheap and split.times is None else 1
    folds, results = split.folds[-fold_count:], model.results[model.chosen][-fold_count:]
    full = min(len(model.family.learnt_in(fold)) for fold in folds)
    sizes = _sizes(full, fit.term_count() or 0)
    if len(sizes) < 2:
        return None

    def scores(job: tuple[Fold, int]) -> tuple[float, float]:
        fold, size = job
        part = fold.train.of(fold.train.rows[-size:])  # under a time split, the latest
        (fit,) = model.family.fit(part, [model.candidate])
        if isinstance(fit, FitError):
            return np.nan, np.nan
        try:
            held = score_fits([fit], fold.held, metric).scores
            return training_scores([fit], part, metric)[0], held[0]
        except FitError:  # an estimator that needs more rows to predict, as neighbours do
            return np.nan, np.nan

    measured = parallel_map(scores, [(fold, size) for size in sizes for fold in folds])
    train, held = np.reshape(measured, (len(sizes), len(folds), 2)).mean(axis=1).T
    return LearningCurve(
        folds=len(folds),
        rows=[*sizes, full],
        train=[*train, np.mean([result.train_score for result in results])],
        held=[*held, np.mean([result.score for result in results])],
    )


def _sizes(full: int, terms: int) -> list[int]:
    enough_for_terms = min(3 * (terms + 1), full // 2)
    smallest = max(4, enough_for_terms, full // 200)
    sizes = np.unique(np.geomspace(smallest, full, STEPS + 1)[:-1].astype(int))
    return sizes[sizes < full].tolist()
