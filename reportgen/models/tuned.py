"""Models after their search, as the analysis receives them."""

from dataclasses import dataclass, field

import numpy as np

from reportgen.core.inference import MissingTreatment
from reportgen.core.result import Choice
from reportgen.core.table import Floats
from reportgen.features.sample import Sample
from reportgen.models.failure import FitError
from reportgen.models.family import Candidate, Family, FitOrError
from reportgen.models.fit import Fit
from reportgen.models.linearised import Linearised
from reportgen.models.small_levels import small_levelled

MIN_ROWS_PER_TERM = 5  # with fewer, a fit hides its errors on the rows that it learnt from


@dataclass(frozen=True)
class FoldResult:
    """One candidate in one fold. A quick fit is kept; of a slow one, only its predictions are."""

    score: float = np.nan
    mse: float = np.nan
    train_score: float = np.nan
    error: FitError | None = None
    fit: Fit | None = None
    predicted: Floats | None = None

    def predictions(self, held: Sample) -> Floats:
        """For the fold's held rows, ascending."""
        if self.fit is not None:
            return self.fit.predict(held.columns, held.ascending())
        return np.full(len(held), np.nan) if self.predicted is None else self.predicted


@dataclass(eq=False)
class Tuned:
    family: Family
    candidates: list[Candidate]
    results: list[list[FoldResult]]  # candidates × folds
    chosen: int
    outcome: FitOrError  # of the chosen candidate, on the training rows
    parameter: str | None = None  # the one that the grid varies most
    line: list[int] = field(default_factory=list)  # the candidates that differ only in it
    path: list[Fit | None] = field(default_factory=list)  # their fits, for a quick family
    predicted: Floats = field(default_factory=lambda: np.empty(0))  # by `fit`, for every table row

    @property
    def name(self) -> str:
        return self.family.setup.name

    @property
    def candidate(self) -> Candidate:
        return self.candidates[self.chosen]

    @property
    def fit(self) -> Fit | None:
        return None if isinstance(self.outcome, FitError) else self.outcome

    @property
    def error(self) -> FitError | None:
        return self.outcome if isinstance(self.outcome, FitError) else None

    def fitted(self) -> Fit:
        """The fit of a model that is known not to have failed."""
        if isinstance(self.outcome, FitError):
            raise self.outcome
        return self.outcome

    def fold_scores(self, candidate: int | None = None) -> Floats:
        results = self.results[self.chosen if candidate is None else candidate]
        return np.array([result.score for result in results])

    @property
    def can_win(self) -> bool:
        return self.fit is not None and bool(np.isfinite(self.fold_scores()).all())

    def flatters_its_rows(self, rows: int) -> bool:
        """Whether its errors on its own training rows say little about those on new ones."""
        terms = self.fitted().term_count()
        return terms is None or MIN_ROWS_PER_TERM * terms > rows


@dataclass(frozen=True)
class Comparison:
    contenders: list[Tuned]
    baseline: Tuned
    winner: Tuned  # may be the baseline
    choice: Choice
    apart: list[Tuned] = field(default_factory=list)  # models of another quantile, out of the race

    @property
    def models(self) -> list[Tuned]:
        return [*self.contenders, *self.apart, self.baseline]


@dataclass(frozen=True)
class TableFit:
    """A model on the rows of its coefficient table."""

    family: Family
    candidate: Candidate
    sample: Sample
    linearised: Linearised
    missing: MissingTreatment
    added: bool  # for reference: the config has no linear model
    # The columns whose effects are misstated by filled gaps, each with the columns to blame.
    entangled: dict[str, list[str]] = field(default_factory=dict)
    in_place_of_logistic: bool = False

    @property
    def fitted_rows(self) -> Sample:
        """Without any whose outcome is separated."""
        return self.linearised.sample or self.sample

    @property
    def overstates(self) -> bool:
        """Its chances rest on levels of too few rows, even where its coefficients do not."""
        return bool(small_levelled(self.linearised))
