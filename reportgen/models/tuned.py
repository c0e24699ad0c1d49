"""A model after its search, as the analysis receives it."""

from dataclasses import dataclass, field

import numpy as np

from reportgen.core.table import Floats
from reportgen.models.family import Family, Params
from reportgen.models.fit import Fit, FitError


@dataclass(frozen=True)
class Attempt:
    """One candidate in one fold."""

    score: float = np.nan
    mse: float = np.nan
    train_score: float = np.nan
    error: FitError | None = None
    held: Fit | Floats | None = None  # a light fit, or its predictions for the held rows, ascending


@dataclass(eq=False)
class Tuned:
    family: Family
    candidates: list[Params]
    attempts: list[list[Attempt]]  # candidates × folds
    chosen: int
    fit: Fit | FitError  # the chosen candidate, on the training rows
    parameter: str | None = None  # the one that the grid varies most
    line: list[int] = field(default_factory=list)  # the candidates that differ only in it
    path: list[Fit | FitError] = field(default_factory=list)  # their fits, for a light family
    predicted: Floats = field(default_factory=lambda: np.empty(0))  # by `fit`, for every table row

    @property
    def name(self) -> str:
        return self.family.setup.name

    @property
    def params(self) -> Params:
        return self.candidates[self.chosen]

    def fold_scores(self, candidate: int | None = None) -> Floats:
        attempts = self.attempts[self.chosen if candidate is None else candidate]
        return np.array([attempt.score for attempt in attempts])

    @property
    def can_win(self) -> bool:
        return isinstance(self.fit, Fit) and bool(np.isfinite(self.fold_scores()).all())
