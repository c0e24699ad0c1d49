"""What every model family offers the search."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from reportgen.core.inference import Separation
from reportgen.core.parallel import over_blocks
from reportgen.core.record import MetricName, TransformName
from reportgen.core.table import Floats
from reportgen.features.encoder import Recipe
from reportgen.features.response import Response
from reportgen.features.sample import Fold, Sample
from reportgen.metrics import total
from reportgen.models.catalogue import find_class, model_type
from reportgen.models.failure import FitError, models_own
from reportgen.models.fit import Fit, block_width, evaluate_together
from reportgen.models.linearised import Linearised

Params = dict[str, Any]
FitOrError = Fit | FitError


@dataclass(frozen=True)
class Setup:
    """One entry of the config's `models`, bound to a table."""

    name: str
    type: str
    recipe: Recipe
    response: Response
    params: Params = field(default_factory=dict)
    grid: dict[str, list[Any]] = field(default_factory=dict)
    seed: int = 0
    formula: str | None = None
    start: dict[str, float] = field(default_factory=dict)
    form: str | None = None
    estimator: Any = None  # the caller's own, from the Python API
    transforms: tuple[TransformName, ...] = ()  # to try beside the response's own scale
    scale_from: str | None = None  # the model whose best scale it takes instead
    automatic: bool = False  # `auto` put it there
    fold_rows: int | None = None  # the most that it learns from in a fold


@dataclass(frozen=True)
class Candidate:
    """One thing to try. The search may vary any of the three."""

    recipe: Recipe
    response: Response
    params: Params


@dataclass(frozen=True)
class Standing:
    """How a model's candidates have done so far."""

    candidates: list[Candidate]
    losses: Floats  # each one's mean over the folds; lower is better, and NaN has failed
    chosen: int
    rounds: int  # in which it had candidates
    perfect_loss: float

    @property
    def best(self) -> Candidate:
        return self.candidates[self.chosen]

    @property
    def best_loss(self) -> float:
        return float(self.losses[self.chosen])

    @property
    def size_of_loss(self) -> float:
        return self.best_loss - self.perfect_loss


Standings = Mapping[str, Standing]  # by model


class Family(ABC):
    is_quick: ClassVar[bool] = True  # its fits cost little to keep and to repeat
    is_least_squares: ClassVar[bool] = False  # of a weighted sum, without a penalty
    grows: ClassVar[bool] = False  # a later, larger fit to a sample goes on from the earlier one
    spreads: ClassVar[bool] = False  # even on a small table, one fit may use every core

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.formula: str | None = setup.formula  # as the report writes it

    @property
    def takes_weights(self) -> bool:
        return model_type(self.setup.type).takes_weights

    @abstractmethod
    def fit_batch(self, sample: Sample, candidates: list[Candidate]) -> list[FitOrError]:
        """One fit per candidate of a batch, on its response's scale."""

    def default_grid(self, sample: Sample) -> list[Params]:
        """Values for what the user left open, suited to these training rows."""
        return [{}]

    def follow_up(self, sample: Sample, standings: Standings) -> list[Candidate]:
        """More candidates, in the light of the scores so far. The search ends when none has any."""
        return []

    def growth(self, candidates: list[Candidate]) -> float:
        """How many times larger their largest fit is than that of the first round."""
        return 1.0

    def narrowed(self, sample: Sample, best: Candidate) -> Setup:
        """For a large table, without what this sample of it shows to be needless."""
        return self.setup

    def learnt_in(self, fold: Fold) -> Sample:
        return fold.train.thinned(self.setup.fold_rows or len(fold.train))

    def scales(self) -> list[Response]:
        response = self.setup.response
        others = (response.model_copy(update={"transform": each}) for each in self.setup.transforms)
        return [response, *others]

    def mistakes(self, sample: Sample) -> Iterator[tuple[tuple[str, ...], str]]:
        """What is wrong with the config's entry for this table: its key, and the problem."""
        yield from ()

    def shared_work(self, candidate: Candidate) -> Any:
        """Equal for the candidates that are fitted together. Batches run in parallel."""
        return candidate.recipe, candidate.response

    def other_params(self, params: Params, tuned: str) -> Params:
        """Equal for the candidates that lie on one curve against `tuned`."""
        return {name: value for name, value in params.items() if name != tuned}

    def linearise(self, sample: Sample, candidate: Candidate) -> Linearised | None:
        """The fit as its coefficient table needs it; None where such a table would not hold."""
        return None

    def separation(self, sample: Sample, candidate: Candidate) -> list[Separation]:
        """The levels and terms that settle some rows' outcome without error."""
        return []

    def metric(self, of_the_run: MetricName) -> MetricName:
        return "pinball" if self.setup.response.quantile else of_the_run

    def is_given(self, name: str) -> bool:
        return name in self.setup.params or name in self.setup.grid

    def candidate(self, params: Params) -> Candidate:
        return Candidate(self.setup.recipe, self.setup.response, params)

    def candidates(self, sample: Sample) -> list[Candidate]:
        names = sorted(self.setup.grid)  # GridSearchCV's order, which settles exact ties
        defaults = self.default_grid(sample)
        grid = [
            default | self.setup.params | dict(zip(names, values, strict=True))
            for values in itertools.product(*(self.setup.grid[name] for name in names))
            for default in defaults
        ]
        recipe = self.setup.recipe
        return [Candidate(recipe, scale, params) for scale in self.scales() for params in grid]

    def batches(self, candidates: list[Candidate]) -> list[list[int]]:
        batches: dict[Any, list[int]] = {}
        for at, candidate in enumerate(candidates):
            batches.setdefault(self.shared_work(candidate), []).append(at)
        return list(batches.values())

    def fit(self, sample: Sample, candidates: list[Candidate]) -> list[FitOrError]:
        """Fits one batch. A model's own failure is returned; any other error is raised."""
        try:
            with models_own(np.linalg.LinAlgError):
                return with_bias_corrected(self.fit_batch(sample, candidates), sample)
        except FitError as error:
            return [error] * len(candidates)

    def complexity(self, fit: Fit) -> tuple[int, int, bool, bool]:
        """The lowest wins a tie."""
        entry = model_type(self.setup.type)
        is_transformed = fit.response.transform is not None and fit.shape != "flexible"
        return entry.tier, fit.term_count() or 0, is_transformed, entry.is_penalised


def with_bias_corrected(outcomes: list[FitOrError], sample: Sample) -> list[FitOrError]:
    fits = {
        at: each
        for at, each in enumerate(outcomes)
        if not isinstance(each, FitError) and each.response.transform
    }
    if not fits:
        return outcomes
    transformed, rows = list(fits.values()), sample.ascending()
    response = transformed[0].response

    weights = response.fit_weights(sample.columns, rows)

    def add_up(part: slice) -> Floats:
        fitted = evaluate_together(transformed, sample.columns, rows[part])
        residuals = response.scaled(sample.columns, rows[part]) - fitted
        if response.quantile:  # a quantile of the log is the log of the quantile
            residuals[:] = 0
        return total(response.scale.bias(residuals), None if weights is None else weights[part])

    biases = over_blocks(len(rows), block_width(transformed), add_up)
    biases /= len(rows) if weights is None else weights.sum()
    corrected, actual = list(outcomes), sample.actual(response)
    for (at, fit), bias in zip(fits.items(), biases.tolist(), strict=True):
        corrected[at] = replace(fit, response=response.as_fitted(bias, actual))
    return corrected


def family_for(setup: Setup) -> Family:
    """Imports the family's libraries now: two threads that import at once can break each other."""
    return find_class(model_type(setup.type).family)(setup)
