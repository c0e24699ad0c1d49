"""What every model family offers the search."""

import importlib
import itertools
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from reportgen.core.parallel import over_blocks
from reportgen.core.record import TransformName
from reportgen.core.table import Floats
from reportgen.features.encoder import Recipe
from reportgen.features.sample import Sample
from reportgen.features.target import TRANSFORMS, transformed
from reportgen.models.catalogue import model_type
from reportgen.models.fit import Fit, FitError, block_width, evaluate_together

Params = dict[str, Any]


@dataclass(frozen=True)
class Setup:
    """One entry of the config's `models`, bound to a table."""

    name: str
    type: str
    recipe: Recipe
    params: Params = field(default_factory=dict)
    grid: dict[str, list[Any]] = field(default_factory=dict)
    transform: TransformName | None = None
    seed: int = 0
    formula: str | None = None
    start: dict[str, float] = field(default_factory=dict)
    form: str | None = None
    estimator: Any = None  # the caller's own, from the Python API


class Family:
    light: ClassVar[bool] = True  # its fits are small and quick enough to keep and to repeat

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    def default_grid(self, sample: Sample) -> list[Params]:
        """Values for what the user left open, suited to these training rows."""
        return [{}]

    def fit_batch(self, sample: Sample, candidates: list[Params]) -> list[Fit | FitError]:
        """One fit per candidate, on the transformed target, sharing whatever work they can."""
        raise NotImplementedError

    def batches(self, candidates: list[Params]) -> list[list[int]]:
        """Which candidates share work. Batches run in parallel."""
        return [list(range(len(candidates)))]

    def other_params(self, params: Params, tuned: str) -> Any:
        """Equal for the candidates that lie on one curve against `tuned`."""
        return {name: value for name, value in params.items() if name != tuned}

    def is_given(self, name: str) -> bool:
        return name in self.setup.params or name in self.setup.grid

    def candidates(self, sample: Sample) -> list[Params]:
        names = sorted(self.setup.grid)  # GridSearchCV's order, which settles exact ties
        return [
            default | self.setup.params | dict(zip(names, values, strict=True))
            for values in itertools.product(*(self.setup.grid[name] for name in names))
            for default in self.default_grid(sample)
        ]

    def fit(self, sample: Sample, candidates: list[Params]) -> list[Fit | FitError]:
        """Never raises: one model's failure must not stop the others."""
        try:
            outcomes = self.fit_batch(sample, candidates)
            return self._correct_bias(sample, outcomes) if self.setup.transform else outcomes
        except Exception as error:
            return [as_fit_error(error)] * len(candidates)

    def _correct_bias(self, sample: Sample, outcomes: list[Fit | FitError]) -> list[Fit | FitError]:
        fits = [each for each in outcomes if isinstance(each, Fit)]
        name, rows = self.setup.transform, sample.ascending()
        if not fits or name is None:
            return outcomes

        def total(part: slice) -> Floats:
            fitted = evaluate_together(fits, sample.columns, rows[part])
            residuals = transformed(sample.target[rows[part]], name) - fitted
            return np.sum(TRANSFORMS[name].bias(residuals), axis=1)

        biases = iter((over_blocks(len(rows), block_width(fits), total) / len(rows)).tolist())
        return [
            each.model_copy(update={"transform": name, "bias": next(biases)})
            if isinstance(each, Fit)
            else each
            for each in outcomes
        ]


def as_fit_error(error: Exception) -> FitError:
    if isinstance(error, FitError):
        return error
    return FitError("error", f"{type(error).__name__}: {' '.join(str(error).split())[:300]}")


def family_for(setup: Setup) -> Family:
    """Imports the family's libraries now: two threads that import at once can break each other."""
    module, name = model_type(setup.type).family.split(":")
    return getattr(importlib.import_module(f"reportgen.models.{module}"), name)(setup)
