"""From the config's models to families and grids, refusing what cannot work before any fitting."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from reportgen.config.document import Mistake
from reportgen.config.references import model_columns
from reportgen.config.schema import Config
from reportgen.core.errors import DataError
from reportgen.core.names import suggest
from reportgen.core.table import Dataset
from reportgen.features.encoder import Recipe
from reportgen.features.encodings import supported_cycles
from reportgen.features.identity import row_keys
from reportgen.features.response import Response
from reportgen.features.sample import Partition
from reportgen.metrics import score_all
from reportgen.models.catalogue import BASELINE
from reportgen.models.family import Setup, family_for
from reportgen.models.plan import Plan
from reportgen.search.split import partition

MAX_ENCODED_TERMS = 25_000
MAX_MAGNITUDE = 1e100  # squares of sums of these still fit in a float


def make_plan(config: Config, dataset: Dataset, estimators: Sequence[tuple[str, Any]]) -> Plan:
    _refuse_huge_numbers(dataset)
    keys = row_keys(dataset.modelled)
    split = partition(config, dataset, keys)
    recipe, response = _recipe(config, dataset, split), Response(column=dataset.target)
    setups = _setups(config, dataset, recipe, estimators)
    plan = Plan(
        partition=split,
        recipe=recipe,
        response=response,
        keys=keys,
        contenders=[family_for(setup) for setup in setups],
        baseline=family_for(Setup(BASELINE, BASELINE, recipe.only(()), response)),
    )
    if mistakes := [*_mistakes(config, dataset), *_model_mistakes(plan, dataset)]:
        raise config.document.error(mistakes)
    _require_scorable_folds(config, plan)
    return plan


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
        cycles=tuple(
            (each.name, supported_cycles(each, split.train.ascending())) for each in dates
        ),
    )
    if (width := split.train.encoder(recipe).width) > MAX_ENCODED_TERMS:
        raise DataError(
            f"{dataset.table.source.name}: its columns and their levels make {width:,} terms; the "
            f"limit is {MAX_ENCODED_TERMS:,}. Choose columns with `features` or `exclude`."
        )
    return recipe


def _setups(
    config: Config, dataset: Dataset, recipe: Recipe, estimators: Sequence[tuple[str, Any]]
) -> Iterator[Setup]:
    taken = {BASELINE, *(spec.name for spec in config.models)}

    def unique(wanted: str) -> str:
        numbered = (f"{wanted} {number}" for number in range(2, len(taken) + 3))
        name = next(name for name in (wanted, *numbered) if name not in taken)
        taken.add(name)
        return name

    for spec in config.models:
        columns = model_columns(spec, dataset.columns) or dataset.features
        yield Setup(
            name=spec.name or unique(spec.type),
            type=spec.type,
            recipe=recipe.only(tuple(columns)),
            response=Response(column=dataset.target, transform=spec.target_transform),
            params=spec.params,
            grid=spec.grid,
            seed=config.split.seed,
            formula=spec.formula,
            start=spec.start,
            form=spec.form,
        )
    for name, estimator in estimators:
        kind, seed = type(estimator).__name__, config.split.seed
        response = Response(column=dataset.target)
        yield Setup(unique(name), kind, recipe, response, seed=seed, estimator=estimator)


def _require_scorable_folds(config: Config, plan: Plan) -> None:
    if config.cv.metric not in ("r2", "mape"):
        return
    for number, fold in enumerate(plan.partition.folds, 1):
        actual = fold.held.actual(plan.response)
        if not np.isfinite(score_all(actual, actual)[config.cv.metric]):
            problem = f"is not defined in fold {number}, where every target is {actual[0]:g}."
            raise config.document.error(
                [(("cv", "metric"), f"{problem} Use rmse, or fewer folds.")]
            )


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
    for name, options in config.columns.items():
        column = dataset.columns.get(name)
        if options.reference and column and options.reference not in column.levels:
            hint = suggest(options.reference, column.levels)
            yield ("columns", name, "reference"), f"'{options.reference}' is not a level. {hint}"


def _model_mistakes(plan: Plan, dataset: Dataset) -> Iterator[Mistake]:
    lowest = dataset.y.min()
    for index, family in enumerate(plan.contenders):
        scale = family.setup.response.scale
        if not np.isfinite(scale.forward(lowest)):
            where = f"row {dataset.table.row_numbers[np.argmin(dataset.y)]:,} holds {lowest:g}"
            remedy = "Use log1p or sqrt." if lowest == 0 else "Remove the transform."
            problem = f"needs a target that is {scale.needs}, but {where}. {remedy}"
            yield ("models", index, "target_transform"), problem
        for keys, problem in family.mistakes(plan.partition.train):
            yield ("models", index, *keys), problem
