"""Which terms each date earns, judged by forward cross-validation on the training rows."""

from dataclasses import replace

import numpy as np

from reportgen.core.model_format import Cycle
from reportgen.core.table import Column, Dataset
from reportgen.features.encoder import Recipe
from reportgen.features.sample import Fold, Partition, Sample
from reportgen.models.family import Candidate, FitOrError, Setup
from reportgen.models.plan import Plan
from reportgen.models.ridge import Ridge
from reportgen.search.choose import is_ahead
from reportgen.search.date_step import find_step, folds_around
from reportgen.search.folds import cross_validate
from reportgen.search.split import forward_folds, parts_in_time_order, rows_to_start, times_of

ROWS_THAT_CAN_SPARE_A_CYCLE = 300
PENALTY_PER_ROW = 1e-3
OTHER_DATES = 2  # without a trend, that a date is judged beside


class _LightRidge(Ridge):
    """Forward folds differ in size, and each gets the same penalty per row."""

    def fit_batch(self, sample: Sample, candidates: list[Candidate]) -> list[FitOrError]:
        params = {"alpha": PENALTY_PER_ROW * len(sample)}
        return super().fit_batch(sample, [replace(each, params=params) for each in candidates])


def settle_date_terms(plan: Plan, dataset: Dataset) -> Plan:
    plan = _with_any_step(plan)
    recipe = plan.recipe
    for name, _ in plan.recipe.cycles:
        date = dataset.columns[name]
        if not date.reading.time_of_day:
            folds = _folds_along(date, plan.partition, rows_to_start(dataset))
            recipe = _settle(recipe, name, folds, plan) if folds else recipe
    return plan if recipe == plan.recipe else plan.with_date_terms(recipe)


def _with_any_step(plan: Plan) -> Plan:
    """A formula has the terms that it names, and no others."""
    date, split = str(plan.structure.time), plan.partition
    recipes = [each.setup.recipe for each in plan.contenders]
    is_open = any(date in each.features and not each.formula for each in recipes)
    if date not in dict(plan.recipe.cycles) or split.summary.column != date or not is_open:
        return plan
    if split.times is None or (step := find_step(plan, date)) is None:
        return plan
    plan = replace(plan, partition=folds_around(step, split, split.times))
    return plan.with_date_terms(replace(plan.recipe, steps=((date, step),)))


def _folds_along(date: Column, split: Partition, first_rows: int) -> list[Fold]:
    if split.summary.column == date.name and split.times is not None:
        return split.folds
    rows, count = split.train.ascending(), split.summary.folds + 1
    parts = parts_in_time_order(rows, times_of(date), count, first_rows)
    return forward_folds([split.train.of(part) for part in parts])


def _settle(recipe: Recipe, date: str, folds: list[Fold], plan: Plan) -> Recipe:
    """A trend must help, since a wrong one is extrapolated. A cycle must only do no harm."""
    judge = _LightRidge(Setup("date terms", "ridge", recipe, plan.response))

    # With every other date in every fit, the cost would grow with the cube of their number.
    others = [name for name, _ in recipe.cycles if name not in (date, *recipe.trends)]
    beside = tuple(name for name in recipe.features if name not in others[OTHER_DATES:])

    def better_of(current: Recipe, other: Recipe) -> Recipe:
        candidates = [Candidate(each.only(beside), plan.response, {}) for each in (current, other)]
        (results,) = cross_validate([(judge, candidates)], folds, "rmse")
        kept, changed = np.array([[fold.score for fold in each] for each in results])
        return other if is_ahead(changed, kept) else current

    recipe = better_of(recipe, replace(recipe, trends=(*recipe.trends, date)))
    if len(plan.partition.train) < ROWS_THAT_CAN_SPARE_A_CYCLE:
        for cycle in dict(recipe.cycles)[date]:
            recipe = better_of(recipe, _without_cycle(recipe, date, cycle))
    return recipe


def _without_cycle(recipe: Recipe, date: str, cycle: Cycle) -> Recipe:
    cycles = dict(recipe.cycles)
    cycles[date] = tuple(each for each in cycles[date] if each != cycle)
    return replace(recipe, cycles=tuple(cycles.items()))
