"""From the config's models to families and grids, refusing what cannot work before any fitting."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from reportgen.config.document import Faults, Mistake, MistakesError, Place
from reportgen.config.references import bound_formula
from reportgen.config.schema import Config, Split
from reportgen.core.errors import DataError, SetupError
from reportgen.core.names import suggest
from reportgen.core.record import MetricName
from reportgen.core.result import Structure
from reportgen.core.table import Dataset
from reportgen.features.encoder import Recipe
from reportgen.features.encodings import supported_cycles
from reportgen.features.expressions import possible_levels
from reportgen.features.identity import Keys, row_keys
from reportgen.features.notation import Name
from reportgen.features.response import Response
from reportgen.features.sample import Partition, Sample
from reportgen.metrics import score_all
from reportgen.models.catalogue import BASELINE
from reportgen.models.family import Family, Setup, family_for
from reportgen.models.plan import Plan
from reportgen.search.focus_mistakes import focus_problem
from reportgen.search.formulas import formula_problems
from reportgen.search.setups import Binder, too_many_together
from reportgen.search.split import partition
from reportgen.search.suitability import unsuitable

MAX_ENCODED_TERMS = 25_000
MAX_PROBLEMS = 5  # told of one formula
MAX_MAGNITUDE = 1e100  # squares of sums of these still fit in a float


def make_plan(
    config: Config, dataset: Dataset, structure: Structure, estimators: Sequence[tuple[str, Any]]
) -> Plan:
    _refuse_huge_numbers(dataset)
    keys, is_binary = row_keys(dataset.modelled), structure.target_kind == "binary"
    split, split_mistakes = _split(config, dataset, keys, is_binary)
    recipe, response = _recipe(config, dataset, split), _response(dataset)
    binder = Binder(config, dataset, structure, recipe, response, split.train)
    setups = list(binder.setups(estimators))
    entries, unloaded = _families(setups)
    # One straight line that passes 0 or 1 on the wrong side would have no log loss to speak of.
    gives_odds = any(setup.response.link == "logit" for _, setup in setups)
    # A report without a model of the mean is about its first quantile.
    quantiles = [setup.response.quantile for _, setup in setups]
    quantile = quantiles[0] if all(quantiles) else None
    guessed = response.model_copy(update={"quantile": quantile})
    usual: MetricName = "pinball" if quantile else "log_loss" if gives_odds else "rmse"
    plan = Plan(
        partition=split,
        recipe=recipe,
        response=response,
        structure=structure.with_rows(dataset.arrangement),
        keys=keys,
        contenders=[family for _, family in entries],
        baseline=family_for(Setup(BASELINE, BASELINE, recipe.only(()), guessed)),
        metric=config.cv.metric or usual,
        focus=config.focus,
    )
    mistakes, unbound = list(binder.mistakes), Faults(place for place, _ in binder.mistakes)
    for place, family in entries:
        if not unbound.touch(*place):
            mistakes += _model_mistakes(place, family, dataset, split.train, is_binary)
    if is_binary and response.exposure:
        problem = "needs a count, and the target has two values. Set `target_kind: count`."
        mistakes.append((("exposure",), problem))
    sound_plan = None if mistakes or unloaded else plan
    if config.focus and (fault := focus_problem(config.focus, dataset, sound_plan)):
        mistakes.append((("focus",), fault))
    mistakes += _mistakes(config, dataset)
    score_mistakes = list(_score_mistakes(config, is_binary, quantile))
    mistakes += [*split_mistakes, *score_mistakes] or _unscorable_folds(plan)
    if mistakes:
        raise config.document.error(mistakes)
    if unloaded:
        raise unloaded
    return plan


def _families(
    setups: list[tuple[Place, Setup]],
) -> tuple[list[tuple[Place, Family]], SetupError | None]:
    """A missing library waits until the config's own mistakes are known."""
    entries, unloaded = [], None
    for place, setup in setups:
        try:
            entries.append((place, family_for(setup)))
        except SetupError as error:
            unloaded = error
    return entries, unloaded


def _split(
    config: Config, dataset: Dataset, keys: Keys, is_binary: bool
) -> tuple[Partition, list[Mistake]]:
    """A random split stands in for a faulty one, so that the models can be checked too."""
    try:
        return partition(config, dataset, keys, stratified=is_binary), []
    except MistakesError as error:
        at_random = config.model_copy(update={"split": Split(method="random")})
        return partition(at_random, dataset, keys, stratified=is_binary), error.mistakes


def _response(dataset: Dataset) -> Response:
    fields: dict[str, Any] = {"column": dataset.target}
    for each in dataset.weighting:
        mean = "mean_weight" if each.key == "weights" else "mean_exposure"
        fields |= {each.key: each.column, mean: dataset.columns[each.column].values.mean()}
    return Response(**fields)


def _recipe(config: Config, dataset: Dataset, split: Partition) -> Recipe:
    dates = [dataset.columns[name] for name in dataset.features]
    dates = [column for column in dates if column.kind == "date"]
    recipe = Recipe(
        features=tuple(dataset.features),
        references=tuple(
            (name, options.reference)
            for name, options in config.columns.items()
            if options.reference
        ),
        absorbed=too_many_together(config, dataset, dataset.features),
        cycles=tuple(
            (each.name, supported_cycles(each, split.train.ascending())) for each in dates
        ),
        extrapolates=split.times is not None,
    )
    if (width := split.train.encoder(recipe).width) > MAX_ENCODED_TERMS:
        raise DataError(
            f"{dataset.table.source.name}: its columns and their levels make {width:,} terms; the "
            f"limit is {MAX_ENCODED_TERMS:,}. Choose columns with `features` or `exclude`."
        )
    return recipe


def _unscorable_folds(plan: Plan) -> Iterator[Mistake]:
    if plan.metric not in ("r2", "mape"):
        return
    for number, fold in enumerate(plan.partition.folds, 1):
        actual = fold.held.actual(plan.response)
        if not np.isfinite(score_all(actual, actual, [plan.metric])[plan.metric]):
            problem = f"is not defined in fold {number}, where every target is {actual[0]:g}."
            yield ("cv", "metric"), f"{problem} Use rmse, or fewer folds."
            return


def _refuse_huge_numbers(dataset: Dataset) -> None:
    for column in dataset.modelled:
        values = column.values
        if column.kind == "number" and not values @ values < MAX_MAGNITUDE**2:
            huge = np.flatnonzero(np.abs(values) > MAX_MAGNITUDE)
            if len(huge):
                raise DataError(
                    f"{dataset.table.source.name}, row {dataset.table.row_numbers[huge[0]]:,}: "
                    f"'{column.name}' holds {values[huge[0]]:g}, beyond the limit of "
                    f"{MAX_MAGNITUDE:g}. Rescale it, or list it under columns.NAME.missing."
                )


def _mistakes(config: Config, dataset: Dataset) -> Iterator[Mistake]:
    y, numbers = dataset.y, dataset.table.row_numbers
    if config.cv.metric == "msle" and y.min() < 0:
        where = f"row {numbers[np.argmin(y)]:,} of '{dataset.target}' is negative"
        yield ("cv", "metric"), f"msle needs a target of 0 or more, but {where}. Use rmse or mae."
    if any(use.reading.name == config.groups and use.missing == len(y) for use in dataset.uses):
        yield ("groups",), f"'{config.groups}' has no values. Fill it, or name another column."
    for name, options in config.columns.items():
        if not (options.reference and name in dataset.columns):
            continue
        if problem := _reference_problem(config, dataset, name, options.reference):
            yield ("columns", name, "reference"), problem


def _reference_problem(config: Config, dataset: Dataset, name: str, reference: str) -> str | None:
    kind, levels = dataset.columns[name].kind, possible_levels(name, dataset.columns)
    formulas = filter(None, (bound_formula(spec, dataset.columns) for spec in config.models))
    as_levels = {v.value for each in formulas for v in each.variables if v.role == "levels"}
    is_compared = Name(name) in as_levels or (name == config.focus and len(levels) == 2)
    if kind != "category" and name in dataset.features and not is_compared:
        remedy = "Set its `kind: category`, or remove this key."
        return f"'{name}' is used as a {kind}, and so has no levels. {remedy}"
    if reference not in levels:
        return f"'{reference}' is not a level. {suggest(reference, levels)}"
    return None


def _score_mistakes(config: Config, is_binary: bool, quantile: float | None) -> Iterator[Mistake]:
    asked: dict[Place, str | None] = {("cv", "metric"): config.cv.metric}
    for bound in ("min", "max"):
        asked |= {("gate", bound, name): name for name in getattr(config.gate, bound)}
    for place, name in asked.items():
        if name == "pinball" and not quantile:
            yield place, "pinball judges quantile models alone. Use rmse, or list only those."
        if quantile and name not in (None, "pinball", "coverage"):
            yield place, f"a quantile model is judged by its own loss, not {name}. Use pinball."
        if name in ("log_loss", "brier", "auc") and not is_binary:
            yield place, f"{name} needs a target of two values. Use rmse or r2."
        if name in ("mape", "msle", "coverage") and is_binary:
            yield (
                place,
                (
                    f"{name} says nothing of a target with two values. Use log_loss, or set "
                    "`target_kind: number`."
                ),
            )


def _model_mistakes(
    place: Place, family: Family, dataset: Dataset, train: Sample, is_binary: bool
) -> Iterator[Mistake]:
    for keys, problem in unsuitable(family, dataset, is_binary):
        yield (*place, *keys), problem
    if problems := formula_problems(family.setup.recipe, dataset, train):
        yield (*place, "formula"), " Also, ".join(problems[:MAX_PROBLEMS])
        return
    for keys, problem in family.mistakes(train):
        yield (*place, *keys), problem
