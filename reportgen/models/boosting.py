"""LightGBM, with categories and gaps as they are. It grows for as long as the folds improve."""

from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.core.parallel import thread_budget
from reportgen.core.table import Column, Rows
from reportgen.core.terms import MISSING_LEVEL
from reportgen.features.compact import RawEncoding
from reportgen.features.design import Design
from reportgen.features.encoder import Encoder, Recipe
from reportgen.features.outcomes import Outcomes
from reportgen.features.sample import Sample
from reportgen.models.additive import main_effects
from reportgen.models.additive_terms import telling_numbers
from reportgen.models.boosting_fit import BoostingFit
from reportgen.models.failure import models_own
from reportgen.models.family import Candidate, Family, FitOrError, Params, Setup, Standings
from reportgen.models.fit import scaled_predictions
from reportgen.models.trees import Learnt, Trees, lightgbm_library

FIRST_SIZES = (5, 15, 30, 50, 75, 100)
LATER_SIZES = (140, 200, 280, 400, 560, 800, 1100, 1600)
SIZES_PER_ROUND = 2
WORTH_MORE_TREES = 0.005  # the gain since half as many; past MANY_TREES it takes twice that
MANY_TREES = 400
LEAVES = ((100_000, 63), (5000, 31), (400, 16), (0, 8))  # from so many rows
MOST_NUMBERS = 200
CELLS_WORTH_THREADS = 1_000_000
SAMPLED_COLUMNS, MANY_COLUMNS = 0.6, 12
OBJECTIVES = {None: "regression", "logit": "binary", "log": "poisson"}
SETTINGS = {
    "learning_rate": 0.08,
    "subsample": 0.75,
    "subsample_freq": 1,
    "max_bin": 127,
    "min_data_per_group": 10,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


class Boosting(Family):
    is_quick = False
    grows = True

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        lightgbm_library()

    def default_grid(self, sample: Sample) -> list[Params]:
        leaves = next(leaves for least, leaves in LEAVES if len(sample) >= least)
        sizes = [1] if self.is_given("n_estimators") else FIRST_SIZES
        return [{"n_estimators": size, "num_leaves": leaves} for size in sizes]

    def follow_up(self, sample: Sample, standings: Standings) -> list[Candidate]:
        own = standings[self.setup.name]
        work = self.shared_work(own.best)
        line = [at for at, each in enumerate(own.candidates) if self.shared_work(each) == work]
        if self.is_given("n_estimators"):
            return []
        gain = own.losses[line[-1 - SIZES_PER_ROUND]] - own.losses[line[-1]]
        largest = own.candidates[line[-1]].params["n_estimators"]
        needed = WORTH_MORE_TREES if largest < MANY_TREES else 2 * WORTH_MORE_TREES
        if not gain > needed * own.size_of_loss:
            return []
        larger = [size for size in LATER_SIZES if size > largest]
        return [
            replace(own.best, params=own.best.params | {"n_estimators": size})
            for size in larger[:SIZES_PER_ROUND]
        ]

    def growth(self, candidates: list[Candidate]) -> float:
        if self.is_given("n_estimators"):
            return 1.0
        return float(max(each.params["n_estimators"] for each in candidates) / FIRST_SIZES[-1])

    def shared_work(self, candidate: Candidate) -> Any:
        others = self.other_params(candidate.params, "n_estimators")
        return super().shared_work(candidate), repr(others)

    def fit_batch(self, sample: Sample, candidates: list[Candidate]) -> list[FitOrError]:
        """The sample keeps its booster, so that a later round adds trees to it."""
        key = "lightgbm", self.setup.name, self.shared_work(candidates[0])
        begun = sample.once(key, lambda: self._begin(sample, candidates[0]))
        steps = [candidate.params["n_estimators"] for candidate in candidates]
        booster = begun.trees.booster
        library = lightgbm_library()
        # Its verbosity is kept for each thread, and set by whatever reads its parameters there.
        quiet = {name: booster.params[name] for name in ("verbosity", "num_threads")}
        library.Dataset(np.zeros((1, 1)), params=quiet).construct()
        with models_own(library.basic.LightGBMError):
            sizes = begun.trees.grow(steps)
        return [replace(begun, size=size) for size in sizes]

    def _affordable(self, sample: Sample, candidate: Candidate) -> Recipe:
        """Every leaf costs a pass over every column, so `auto` gives it only the likelier ones."""
        recipe = candidate.recipe
        if not self.setup.automatic:
            return recipe
        kept = telling_numbers(sample, recipe, candidate.response, MOST_NUMBERS)
        kept |= {name for name in recipe.features if sample.columns[name].kind != "number"}
        return recipe.only(tuple(name for name in recipe.features if name in kept))

    def _begin(self, sample: Sample, candidate: Candidate) -> BoostingFit:
        library, recipe, response = lightgbm_library(), candidate.recipe, candidate.response
        columns, rows = sample.columns, sample.ascending()
        design = _raw_design(sample, self._affordable(sample, candidate))
        outcomes = Outcomes.of(response, columns, rows)
        y, begin = outcomes.y, np.full(len(rows), outcomes.constant)
        start = main_effects(sample, recipe, response) if recipe.extrapolates else None
        begin = scaled_predictions(start, columns, rows) if start else begin
        if response.link:
            scale, target = 1.0, {"label": y, "init_score": begin}
        else:  # LightGBM holds its targets in single precision
            scale = float((y - begin).std()) or 1.0
            target = {"label": (y - begin) / scale}
        if response.weights or response.exposure:
            target["weight"] = outcomes.weights * (outcomes.exposure if response.link else 1)
        settings = SETTINGS | self.other_params(candidate.params, "n_estimators")
        settings.setdefault("min_child_samples", int(np.clip(len(rows) // 40, 3, 20)))
        # Sampling for a whole tree is quicker, but among few columns it would keep pairs apart.
        sampled = "colsample_bytree" if design.width >= MANY_COLUMNS else "colsample_bynode"
        if "colsample_bytree" not in settings:
            settings[sampled] = SAMPLED_COLUMNS
        settings |= {
            "objective": OBJECTIVES[response.link],
            "boost_from_average": False,
            "seed": self.setup.seed % 2**31,
            "num_threads": thread_budget() if len(rows) * design.width > CELLS_WORTH_THREADS else 1,
        }
        encodings = design.encoder.encodings
        categories = [at for at, each in enumerate(encodings) if getattr(each, "levels", None)]
        with models_own(library.basic.LightGBMError):
            table = library.Dataset(
                design.matrix(columns, rows),
                categorical_feature=categories,
                params=settings | {"feature_pre_filter": False},
                **target,
            )
            booster = library.Booster(settings, table)
        return BoostingFit(
            design=design,
            response=response,
            trees=Trees(booster, None if response.link else Learnt(columns, rows)),
            size=0,
            start=start,
            centre=0.0 if start else float(begin[0]),
            scale=scale,
        )


def _raw_design(sample: Sample, recipe: Recipe) -> Design:
    rows, cycles = sample.ascending(), dict(recipe.cycles)
    encodings = []
    for name in recipe.features:
        whole = _raw(sample.columns[name], rows)
        encodings.append(whole)
        encodings += [whole.model_copy(update={"cycle": each}) for each in cycles.get(name, ())]
    return Design(Encoder(tuple(encodings)))


def _raw(column: Column, rows: Rows) -> RawEncoding:
    values = column.values[rows]
    if column.kind == "category":
        names = (MISSING_LEVEL, *column.levels)
        return RawEncoding(column=column.name, levels=[names[at] for at in np.unique(values + 1)])
    # Where it has met no gap, LightGBM would take one for a zero.
    has_gaps = column.has_gaps and np.isnan(values).any()
    return RawEncoding(column=column.name, fill=None if has_gaps else float(np.median(values)))
