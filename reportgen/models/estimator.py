"""Forests, boosting and any other scikit-learn regressor, on standardised features."""

from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from reportgen.core.parallel import thread_budget
from reportgen.core.table import Floats
from reportgen.features.compact import LevelMeansEncoding, cross_fitted_means
from reportgen.features.design import Design
from reportgen.features.encoder import Encoder, Recipe
from reportgen.features.encodings import MAX_LEVELS
from reportgen.features.sample import Sample
from reportgen.models.catalogue import model_type, regressor_class
from reportgen.models.estimator_fit import EstimatorFit, within_budget
from reportgen.models.failure import models_own
from reportgen.models.family import Candidate, Family, FitOrError, Params, Setup

# The parameter that counts an ensemble's members. Its smaller values are read off the largest.
SIZE_PARAMETERS = {
    "RandomForestRegressor": "n_estimators",
    "ExtraTreesRegressor": "n_estimators",
    "GradientBoostingRegressor": "n_estimators",
    "HistGradientBoostingRegressor": "max_iter",
}
TREES = {*SIZE_PARAMETERS, "DecisionTreeRegressor"}
MAX_LEVELS_FOR_TREES = 10
_FOREST_GRID = [{"max_features": 0.5, "min_samples_leaf": leaf} for leaf in (2, 8)]
DEFAULT_GRIDS: dict[str, list[Params]] = {
    "RandomForestRegressor": _FOREST_GRID,
    "ExtraTreesRegressor": _FOREST_GRID,
    "GradientBoostingRegressor": [{"n_estimators": size} for size in (50, 100, 200)],
    "DecisionTreeRegressor": [{"min_samples_leaf": leaf} for leaf in (1, 3, 10, 30, 100)],
    "KNeighborsRegressor": [{"n_neighbors": count} for count in (1, 3, 5, 10, 20, 40)],
    "SVR": [{"C": cost} for cost in (0.1, 1.0, 10.0)],
    "HuberRegressor": [{"epsilon": epsilon, "max_iter": 1000} for epsilon in (1.35, 2.0)],
}
# Their defaults suit a target near 0 ± 1, so they get one unless the user sets their parameters.
NEED_STANDARD_TARGET = {
    "SVR",
    "NuSVR",
    "LinearSVR",
    "KernelRidge",
    "GaussianProcessRegressor",
    "MLPRegressor",
    "SGDRegressor",
}


class Estimator(Family):
    is_quick: ClassVar[bool] = False
    spreads: ClassVar[bool] = True

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.class_name = model_type(setup.type).estimator or setup.type
        self.size_parameter = SIZE_PARAMETERS.get(self.class_name, "")
        own = setup.estimator
        self.prototype = regressor_class(self.class_name)() if own is None else own
        self.is_type_alone = not (setup.params or setup.grid or own is not None)

    @property
    def takes_weights(self) -> bool:
        return bool(has_fit_parameter(self.prototype, "sample_weight"))

    def default_grid(self, sample: Sample) -> list[Params]:
        if not self.is_type_alone:
            return [{}]
        if self.class_name == "HistGradientBoostingRegressor":
            leaf = int(np.clip(len(sample) // 20, 2, 20))
            return [
                {"max_leaf_nodes": leaves, "min_samples_leaf": leaf, "max_iter": size}
                for leaves in (6, 31)
                for size in (25, 50, 100, 200)
            ]
        return DEFAULT_GRIDS.get(self.class_name, [{}])

    def shared_work(self, candidate: Candidate) -> Any:
        others = self.other_params(candidate.params, self.size_parameter)
        return super().shared_work(candidate), repr(others)

    def fit_batch(self, sample: Sample, candidates: list[Candidate]) -> list[FitOrError]:
        sizes = [candidate.params.get(self.size_parameter, 0) for candidate in candidates]
        largest = candidates[sizes.index(max(sizes))]
        response = largest.response
        y = response.scaled(sample.columns, sample.rows)
        design, matrix = self._encoded(sample, largest.recipe, y)
        is_constant = matrix.min(axis=0) == matrix.max(axis=0)
        centre = np.where(is_constant, matrix[0], matrix.mean(axis=0))
        matrix -= centre
        spread = np.sqrt(np.einsum("ij,ij->j", matrix, matrix) / len(matrix))
        scale = np.where(spread > 0, spread, 1.0)
        matrix /= scale
        y_centre, y_scale = 0.0, 1.0
        if self.is_type_alone and self.class_name in NEED_STANDARD_TARGET:
            y_centre, y_scale = y.mean(), y.std() or 1.0
        weights = response.fit_weights(sample.columns, sample.rows)
        estimator = self._fitted(largest.params, matrix, (y - y_centre) / y_scale, weights)
        return [
            EstimatorFit(
                design=design,
                response=response,
                centre=centre,
                scale=scale,
                target_centre=y_centre,
                target_scale=y_scale,
                estimator=estimator,
                size=None if size == max(sizes) else size,
                converged=bool(self.size_parameter) or not _ran_out_of_iterations(estimator),
            )
            for size in sizes
        ]

    def _encoded(self, sample: Sample, recipe: Recipe, y: Floats) -> tuple[Design, Floats]:
        """A category of many levels is one column, of their mean targets."""
        most = MAX_LEVELS_FOR_TREES if self.class_name in TREES else MAX_LEVELS
        columns, rows, plain = sample.columns, sample.rows, sample.design(recipe)
        many = [name for name in recipe.features if len(columns[name].levels) > most]
        many += [name for name in recipe.absorbed if name not in many]
        if not many:
            return plain, plain.matrix(columns, rows)
        means = {name: LevelMeansEncoding.learn(columns[name], rows, y) for name in many}
        encodings = (means.get(each.sources[0], each) for each in plain.encoder.encodings)
        design = Design(Encoder(tuple(encodings)))
        matrix = design.matrix(columns, rows)
        for name in many:
            at = design.encoder.own_block(name).span.start
            matrix[:, at] = cross_fitted_means(columns[name], rows, y)
        return design, matrix

    def _fitted(self, params: Params, matrix: Floats, y: Floats, weights: Floats | None) -> Any:
        with within_budget(), models_own(Exception):
            estimator = clone(self.prototype)
            estimator.set_params(**params)
            known = estimator.get_params()
            seeds = [key for key in known if key.endswith("random_state") and known[key] is None]
            estimator.set_params(**dict.fromkeys(seeds, self.setup.seed))
            if "n_jobs" in known:
                estimator.set_params(n_jobs=thread_budget())
            estimator.fit(matrix, y, **({} if weights is None else {"sample_weight": weights}))
            if "n_jobs" in known:  # threads would add the trees up in a different order each time
                estimator.set_params(n_jobs=1)
        return estimator


def _ran_out_of_iterations(estimator: Any) -> bool:
    limit, used = getattr(estimator, "max_iter", None), getattr(estimator, "n_iter_", None)
    return bool(limit and used is not None and np.max(used) >= limit > 0)
