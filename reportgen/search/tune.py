"""The fold loop: every candidate in every fold, then each model's best on the training rows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reportgen.core.parallel import parallel_map
from reportgen.core.record import MetricName
from reportgen.features.sample import Fold, Partition, Sample
from reportgen.metrics import METRICS
from reportgen.models.family import Family, Params, as_fit_error
from reportgen.models.fit import Fit, FitError, LinearFit, predict_together
from reportgen.models.plan import Plan
from reportgen.models.scoring import needs_rows, score_fits, score_predictions
from reportgen.models.tuned import Attempt, Tuned

TRAINING_CURVE_ROWS = 5000  # the training error in a fold is only drawn, never compared

Task = tuple[Family, list[Params], int, MetricName]
RunTasks = Callable[[Partition, list[Task]], list[list[Attempt]]]


def run_task(partition: Partition, task: Task) -> list[Attempt]:
    """One batch of candidates in one fold."""
    family, candidates, fold_index, metric = task
    fold = partition.folds[fold_index]
    outcomes = family.fit(fold.train, candidates)
    fits = [each for each in outcomes if isinstance(each, Fit)]
    try:
        scored = iter(_attempts(fits, fold, metric, family.light) if fits else [])
    except Exception as error:  # an estimator may fit, and then fail to predict
        return [Attempt(error=as_fit_error(error))] * len(candidates)
    return [next(scored) if isinstance(each, Fit) else Attempt(error=each) for each in outcomes]


def run_locally(partition: Partition, tasks: list[Task]) -> list[list[Attempt]]:
    return parallel_map(lambda task: run_task(partition, task), tasks)


def tune(plan: Plan, metric: MetricName, run_tasks: RunTasks = run_locally) -> list[Tuned]:
    folds = range(len(plan.partition.folds))
    places = [
        (model, batch, fold)
        for model, (family, grid) in enumerate(plan.grids)
        for batch in family.batches(grid)
        for fold in folds
    ]
    tasks: list[Task] = [
        (plan.grids[model][0], [plan.grids[model][1][at] for at in batch], fold, metric)
        for model, batch, fold in places
    ]
    attempts: list[list[list[Attempt]]] = [[[] for _ in grid] for _, grid in plan.grids]
    for (model, batch, _), done in zip(places, run_tasks(plan.partition, tasks), strict=True):
        for at, attempt in zip(batch, done, strict=True):
            attempts[model][at].append(attempt)
    models = [
        _refit(family, grid, tried, plan.partition, metric)
        for (family, grid), tried in zip(plan.grids, attempts, strict=True)
    ]
    _predict_every_row(models, plan.partition.everything)
    return models


def _predict_every_row(models: list[Tuned], everything: Sample) -> None:
    """A model that cannot give a number for every row has failed. Linear ones share a pass."""
    linear = [model for model in models if isinstance(model.fit, LinearFit)]
    for group in (linear, *([model] for model in models if model not in linear)):
        if not (fits := [model.fit for model in group if isinstance(model.fit, Fit)]):
            continue
        try:
            predicted = predict_together(fits, everything.columns, len(everything))
        except Exception as error:
            group[0].fit = as_fit_error(error)
            continue
        for model, values in zip(group, predicted, strict=True):
            model.predicted = values
            if undefined := np.count_nonzero(~np.isfinite(values)):
                message = f"It has no finite prediction for {undefined:,} of the rows."
                model.fit = FitError("undefined", message)


def _attempts(fits: list[Fit], fold: Fold, metric: MetricName, light: bool) -> list[Attempt]:
    held: Any = fits
    if light:
        scores, errors = score_fits(fits, fold.held, metric)
    else:
        held = predict_together(fits, fold.held.columns, fold.held.ascending())
        scores, errors = score_predictions(held, fold.held, metric)
    seen = fold.train.thinned(TRAINING_CURVE_ROWS) if needs_rows(fits[0], metric) else fold.train
    train_scores, _ = score_fits(fits, seen, metric)
    undefined = FitError("undefined_score", f"Its {metric} is not defined on the held-out rows.")
    return [
        Attempt(score, mse, train, held=kept) if np.isfinite(score) else Attempt(error=undefined)
        for score, mse, train, kept in zip(scores, errors, train_scores, held, strict=True)
    ]


def _refit(
    family: Family,
    grid: list[Params],
    attempts: list[list[Attempt]],
    partition: Partition,
    metric: MetricName,
) -> Tuned:
    scores = np.array([[attempt.score for attempt in tried] for tried in attempts])
    losses = METRICS[metric].sign * scores.mean(axis=1)
    if np.isfinite(losses).any():
        chosen = int(np.nanargmin(losses))
    else:
        chosen = int(np.argmax(np.isfinite(scores).sum(axis=1)))
    parameter, line = _tuning_line(family, grid, chosen)
    together = line if family.light and line else [chosen]
    path = family.fit(partition.train, [grid[at] for at in together])
    fit = path[together.index(chosen)]
    return Tuned(family, grid, attempts, chosen, fit, parameter, line, path if family.light else [])


def _tuning_line(family: Family, grid: list[Params], chosen: int) -> tuple[str | None, list[int]]:
    """The numeric parameter with the most values, and the grid points along it, in order."""
    lines = {}
    for name in grid[chosen]:
        others = family.other_params(grid[chosen], name)
        lines[name] = sorted(
            (
                at
                for at, params in enumerate(grid)
                if type(params.get(name)) in (int, float)
                and family.other_params(params, name) == others
            ),
            key=lambda at: grid[at][name],  # sorted at once
        )
    usable = [name for name, line in lines.items() if len(line) > 1 and chosen in line]
    name_with_most = max(usable, key=lambda name: len(lines[name]), default=None)
    return name_with_most, lines[name_with_most] if name_with_most else []
