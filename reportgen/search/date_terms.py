"""Which terms each date earns, judged by forward cross-validation on the training rows."""

from dataclasses import replace

import numpy as np

from reportgen.core.days import YEAR
from reportgen.core.model_format import Cycle
from reportgen.core.table import Column, Dataset, Floats
from reportgen.features.clock_encoding import ClockEncoding
from reportgen.features.encoder import Recipe
from reportgen.features.encodings import supported_cycles
from reportgen.features.sample import Fold, Partition, Sample
from reportgen.models.family import Candidate, FitOrError, Setup
from reportgen.models.plan import Plan
from reportgen.models.ridge import Ridge
from reportgen.search.choose import is_ahead
from reportgen.search.date_step import find_step, folds_around
from reportgen.search.folds import cross_validate
from reportgen.search.split import (
    forward_folds,
    parts_in_time_order,
    rows_round_the_year,
    rows_to_start,
    times_of,
)

ROWS_THAT_CAN_SPARE_A_CYCLE = 300
PENALTY_PER_ROW = 1e-3
PLAIN_SEASON = 0.7  # of the error without it
OTHER_DATES = 2  # without a trend, that a date is judged beside


class _LightRidge(Ridge):
    """Forward folds differ in size, and each gets the same penalty per row."""

    def fit_batch(self, sample: Sample, candidates: list[Candidate]) -> list[FitOrError]:
        params = {"alpha": PENALTY_PER_ROW * len(sample)}
        return super().fit_batch(sample, [replace(each, params=params) for each in candidates])


def settle_date_terms(plan: Plan, dataset: Dataset) -> Plan:
    plan = _with_any_early_season(_with_any_step(plan))
    first_rows = rows_to_start(dataset, len(plan.partition.train))
    recipe = plan.recipe
    if recipe.clock:
        recipe = _settle(recipe, recipe.clock.column, plan.partition.folds, plan)
    for name, _ in plan.recipe.cycles:
        date = dataset.columns[name]
        if not date.reading.time_of_day:
            folds = _folds_along(date, plan.partition, first_rows)
            recipe = _settle(recipe, name, folds, plan) if folds else recipe
    return plan if recipe == plan.recipe else plan.with_date_terms(recipe)


def _is_open(plan: Plan) -> bool:
    """Whether the time may gain a term. A formula has the terms that it names, and no others."""
    date, split = str(plan.structure.time), plan.partition
    recipes = [each.setup.recipe for each in plan.contenders]
    is_open = any(date in each.features and not each.formula for each in recipes)
    return is_open and split.times is not None and split.summary.column == date


def _with_any_step(plan: Plan) -> Plan:
    date, split = str(plan.structure.time), plan.partition
    if split.times is None or not _is_open(plan):
        return plan
    is_a_date = date in dict(plan.recipe.cycles)
    if not (is_a_date or _clock_may_step(plan)):
        return plan
    if (step := find_step(plan, date, split.times)) is None:
        return plan
    if is_a_date:
        recipe = replace(plan.recipe, steps=((date, step),))
    else:
        clock = [split.train.columns[name] for name in (date, *plan.structure.time_parts)]
        recipe = replace(plan.recipe, clock=ClockEncoding.stepping_at(step, clock, split.times))
    return replace(plan, partition=folds_around(step, split, split.times)).with_date_terms(recipe)


def _clock_may_step(plan: Plan) -> bool:
    """A curve computes with the number itself, and a `focus` asks for its slope. So does a listed
    model of that column alone."""
    time, parts = str(plan.structure.time), plan.structure.time_parts
    setups = [each.setup for each in plan.contenders]
    if any(each.type == "curve" for each in setups) or plan.focus in (time, *parts):
        return False
    if plan.recipe.features == (time,) and not any(each.automatic for each in setups):
        return False
    is_a_number = plan.partition.train.columns[time].kind == "number"
    return is_a_number and {time, *parts} <= set(plan.recipe.features)


def _with_any_early_season(plan: Plan) -> Plan:
    """The table goes round the year twice, but its training rows do not. A season must then show
    itself plainly, in folds that have been round once."""
    date, split, cycles = str(plan.structure.time), plan.partition, dict(plan.recipe.cycles)
    if date not in cycles or "year" in cycles[date] or plan.recipe.steps or not _is_open(plan):
        return plan
    column = split.train.columns[date]
    if "year" not in supported_cycles(column, split.everything.ascending()):
        return plan
    folds = _new_folds(column, split, rows_round_the_year(column.values / YEAR, len(split.train)))
    if len(folds) != len(split.folds):
        return plan
    cycles[date] = ("year", *cycles[date])
    seasonal = replace(plan.recipe, cycles=tuple(cycles.items()))
    recipes = [
        replace(e, trends=trends) for e in (plan.recipe, seasonal) for trends in ((), (date,))
    ]
    errors = _fold_errors(recipes, folds, plan).mean(axis=1)
    if not errors[2:].min() < PLAIN_SEASON * errors[:2].min():
        return plan
    return replace(plan, partition=replace(split, folds=folds)).with_date_terms(seasonal)


def _fold_errors(recipes: list[Recipe], folds: list[Fold], plan: Plan) -> Floats:
    """Recipes × folds."""
    judge = _LightRidge(Setup("date terms", "ridge", recipes[0], plan.response))
    candidates = [Candidate(each, plan.response, {}) for each in recipes]
    (results,) = cross_validate([(judge, candidates)], folds, "rmse")
    return np.array([[fold.score for fold in each] for each in results])


def _folds_along(date: Column, split: Partition, first_rows: int) -> list[Fold]:
    if split.summary.column == date.name and split.times is not None:
        return split.folds
    return _new_folds(date, split, first_rows)


def _new_folds(date: Column, split: Partition, first_rows: int) -> list[Fold]:
    rows, count = split.train.ascending(), split.summary.folds + 1
    parts = parts_in_time_order(rows, times_of(date), count, first_rows)
    return forward_folds([split.train.of(part) for part in parts])


def _settle(recipe: Recipe, date: str, folds: list[Fold], plan: Plan) -> Recipe:
    """A trend must help, since a wrong one is extrapolated. A cycle must only do no harm."""
    # With every other date in every fit, the cost would grow with the cube of their number.
    others = [name for name, _ in recipe.cycles if name not in (date, *recipe.trends)]
    beside = tuple(name for name in recipe.features if name not in others[OTHER_DATES:])

    def better_of(current: Recipe, other: Recipe) -> Recipe:
        kept, changed = _fold_errors([current.only(beside), other.only(beside)], folds, plan)
        return other if is_ahead(changed, kept) else current

    recipe = better_of(recipe, replace(recipe, trends=(*recipe.trends, date)))
    if len(plan.partition.train) < ROWS_THAT_CAN_SPARE_A_CYCLE:
        for cycle in dict(recipe.cycles).get(date, ()):
            recipe = better_of(recipe, _without_cycle(recipe, date, cycle))
    return recipe


def _without_cycle(recipe: Recipe, date: str, cycle: Cycle) -> Recipe:
    cycles = dict(recipe.cycles)
    cycles[date] = tuple(each for each in cycles[date] if each != cycle)
    return replace(recipe, cycles=tuple(cycles.items()))
