"""From the config's models to families and grids, refusing what cannot work before any fitting."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from reportgen.config.candidates import ModelSpec
from reportgen.config.document import Mistake, Place
from reportgen.config.references import model_columns
from reportgen.config.schema import Config
from reportgen.core.errors import DataError
from reportgen.core.names import suggest
from reportgen.core.table import Dataset
from reportgen.features.encoder import Recipe
from reportgen.features.encodings import supported_cycles
from reportgen.features.identity import row_keys
from reportgen.features.sample import Partition
from reportgen.features.target import TRANSFORMS
from reportgen.metrics import score_all
from reportgen.models.catalogue import BASELINE
from reportgen.models.family import Setup, family_for
from reportgen.models.least_squares import MAX_TERMS, Polynomial
from reportgen.models.plan import Plan
from reportgen.search.date_terms import settle_date_terms
from reportgen.search.split import partition, rows_to_start

MAX_ENCODED_TERMS = 25_000
MAX_MAGNITUDE = 1e100  # squares of sums of these still fit in a float


def make_plan(config: Config, dataset: Dataset, estimators: Sequence[tuple[str, Any]]) -> Plan:
    _refuse_huge_numbers(dataset)
    if mistakes := list(_mistakes(config, dataset)):
        raise config.document.error(mistakes)
    keys = row_keys(dataset.modelled)
    split = partition(config, dataset, keys)
    _require_scorable_folds(config, split)
    recipe = _recipe(config, dataset, split)
    grids = []
    for index, setup in enumerate(_setups(config, dataset, recipe, estimators)):
        family = family_for(setup)
        grid = family.candidates(split.train)
        if isinstance(family, Polynomial):
            terms = max(family.term_count(split.train, params) for params in grid)
            if terms > MAX_TERMS:
                problem = f"expands to {terms:,} terms; the limit is {MAX_TERMS:,}."
                mistakes.append(
                    (("models", index), f"{problem} Lower the degree or list features.")
                )
        grids.append((family, grid))
    if mistakes:
        raise config.document.error(mistakes)
    return Plan(split, recipe, keys, grids)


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
    for column in dates:
        if not column.reading.time_of_day:
            recipe = settle_date_terms(recipe, column, split, rows_to_start(dataset))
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
        columns = _columns(spec, dataset)
        yield Setup(
            name=spec.name or unique(spec.type),
            type=spec.type,
            recipe=recipe.only(columns),
            params=spec.params,
            grid=spec.grid,
            transform=spec.target_transform,
            seed=config.split.seed,
            formula=spec.formula,
            start=spec.start,
            form=spec.form,
        )
    for name, estimator in estimators:
        kind, seed = type(estimator).__name__, config.split.seed
        yield Setup(unique(name), kind, recipe, seed=seed, estimator=estimator)
    yield Setup(BASELINE, BASELINE, recipe.only([]))


def _columns(spec: ModelSpec, dataset: Dataset) -> list[str]:
    return model_columns(spec, dataset.columns) or dataset.features


def _require_scorable_folds(config: Config, split: Partition) -> None:
    for number, fold in enumerate(split.folds if config.cv.metric in ("r2", "mape") else (), 1):
        actual = fold.held.target[fold.held.ascending()]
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
    for index, spec in enumerate(config.models):
        place: Place = ("models", index)
        columns = _columns(spec, dataset)
        if spec.target_transform:
            transform = TRANSFORMS[spec.target_transform]
            if not np.isfinite(transform.forward(y.min())):
                where = f"row {numbers[np.argmin(y)]:,} holds {y.min():g}"
                remedy = "Use log1p or sqrt." if y.min() == 0 else "Remove the transform."
                problem = f"needs a target that is {transform.needs}, but {where}. {remedy}"
                yield (*place, "target_transform"), problem
        if spec.form and len(columns) > 1:
            yield (*place, "form"), f"takes one column. Name it, as in features: [{columns[0]}]."
        elif spec.type == "curve":
            for name in columns:
                if dataset.columns[name].kind != "number":
                    yield place, f"a curve takes numbers, but '{name}' is not a number column."
