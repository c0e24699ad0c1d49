"""One batch of candidates in one fold: the unit of work, here or on a cluster."""

import operator
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from reportgen.core.parallel import parallel_map, thread_budget
from reportgen.core.record import MetricName
from reportgen.features.sample import Fold, Sample
from reportgen.models.failure import FitError
from reportgen.models.family import Candidate, Family
from reportgen.models.fit import Fit, predict_together
from reportgen.models.scoring import score_fits, score_predictions, training_scores
from reportgen.models.tuned import FoldResult


@dataclass(frozen=True)
class Task:
    family: Family
    candidates: list[Candidate]
    fold: int
    metric: MetricName


Grid = tuple[Family, list[Candidate]]
RunTasks = Callable[[list[Fold], list[Task]], list[list[FoldResult]]]


def run_locally(
    folds: list[Fold],
    tasks: list[Task],
    done: Callable[[Task], None] = lambda task: None,
    train: Sample | None = None,
) -> list[list[FoldResult]]:
    """A model that grows keeps pace on `train`, where it would else have to catch up alone."""

    def run(task: Task) -> list[FoldResult]:
        results = run_task(folds, task)
        done(task)
        return results

    jobs: list[Callable[[], Any]] = [partial(run, task) for task in tasks]
    if train and thread_budget() > 1:
        jobs += [partial(task.family.fit, train, task.candidates) for task in _sure_to_grow(tasks)]
    return parallel_map(operator.call, jobs)[: len(tasks)]


def _sure_to_grow(tasks: list[Task]) -> list[Task]:
    """Of several batches, only one would be wanted in the end."""
    growing = [task for task in tasks if task.family.grows and task.fold == 0]
    batches = Counter(task.family for task in growing)
    return [task for task in growing if batches[task.family] == 1]


def cross_validate(
    grids: list[Grid], folds: list[Fold], metric: MetricName, run_tasks: RunTasks = run_locally
) -> list[list[list[FoldResult]]]:
    """Models × candidates × folds."""
    places, tasks = [], []
    for model, (family, candidates) in enumerate(grids):
        own = family.metric(metric)
        for batch in family.batches(candidates):
            for fold in range(len(folds)):
                places.append((model, batch))
                tasks.append(Task(family, [candidates[at] for at in batch], fold, own))
    results: list[list[list[FoldResult]]] = [[[] for _ in grid] for _, grid in grids]
    for (model, batch), done in zip(places, run_tasks(folds, tasks), strict=True):
        for at, result in zip(batch, done, strict=True):
            results[model][at].append(result)
    return results


def run_task(folds: list[Fold], task: Task) -> list[FoldResult]:
    fold = folds[task.fold]
    outcomes = task.family.fit(task.family.learnt_in(fold), task.candidates)
    fits = [each for each in outcomes if not isinstance(each, FitError)]
    try:
        scored = iter(_score(fits, fold, task) if fits else [])
    except FitError as error:  # an estimator may fit, and then fail to predict
        return [FoldResult(error=error)] * len(outcomes)
    return [
        FoldResult(error=each) if isinstance(each, FitError) else next(scored) for each in outcomes
    ]


def _score(fits: list[Fit], fold: Fold, task: Task) -> list[FoldResult]:
    if task.family.is_quick:
        predicted = None
        scores, errors = score_fits(fits, fold.held, task.metric)
    else:
        predicted = predict_together(fits, fold.held.columns, fold.held.ascending())
        scores, errors = score_predictions(predicted, fold.held, fits[0].response, task.metric)
    train_scores = training_scores(fits, task.family.learnt_in(fold), task.metric)

    def result(at: int) -> FoldResult:
        if not np.isfinite(scores[at]):
            message = f"Its {task.metric} is not defined on the held-out rows."
            return FoldResult(error=FitError("undefined_score", message))
        if predicted is None:
            return FoldResult(scores[at], errors[at], train_scores[at], fit=fits[at])
        return FoldResult(scores[at], errors[at], train_scores[at], predicted=predicted[at])

    return [result(at) for at in range(len(fits))]
