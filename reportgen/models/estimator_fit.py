"""A fitted scikit-learn regressor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from reportgen.core.model_format import SavedEstimator
from reportgen.core.parallel import limit_threads, thread_budget
from reportgen.core.record import Shape
from reportgen.core.table import Columns, Floats, Selection
from reportgen.models.failure import FitError, models_own
from reportgen.models.fit import MatrixFit

PROBE_ROWS = 200
PROBE_TOLERANCE = 1e-6  # of the predictions' range; single precision is within it


def within_budget() -> Any:
    """OpenMP's limit is per thread, so each call into an estimator sets it."""
    return limit_threads(thread_budget(), "openmp")


@dataclass(frozen=True, eq=False, kw_only=True)
class EstimatorFit(MatrixFit):
    estimator: Any
    centre: Floats
    scale: Floats
    target_centre: float = 0.0
    target_scale: float = 1.0
    size: int | None = None  # use only this many members of the ensemble

    @cached_property
    def shape(self) -> Shape:
        """By what it does, not by its class: a pipeline or a kernel can be a straight line too."""
        first, second = np.split(self._probe_rows(), 2)
        predicted = self._probe(np.vstack([first, second, (first + second) / 2]))
        at_first, at_second, halfway = np.split(predicted, 3)
        if _agree(halfway, (at_first + at_second) / 2):
            return "linear"
        has_a_slope_per_term = np.shape(getattr(self.estimator, "coef_", ())) == self.centre.shape
        return "curved" if has_a_slope_per_term else "flexible"

    @property
    def follows_trends(self) -> bool:
        return self.shape != "flexible"

    @classmethod
    def evaluate(cls, fits: Sequence[Self], columns: Columns, rows: Selection) -> Floats:
        matrix = fits[0].design.matrix(columns, rows)
        values = np.empty((len(fits), len(matrix)))
        for first in {id(fit.estimator): fit for fit in fits}.values():
            sharing = [at for at, fit in enumerate(fits) if fit.estimator is first.estimator]
            scaled = np.ascontiguousarray((matrix - first.centre) / first.scale)
            predicted = _predict_sizes(first.estimator, scaled, [fits[at].size for at in sharing])
            values[sharing] = predicted * first.target_scale + first.target_centre
        return values

    def attachment(self) -> Any:
        return self.estimator

    def save(self) -> SavedEstimator:
        probe = self._probe(self._probe_rows())
        return SavedEstimator(
            **self.saved_parts(),
            centre=self.centre.tolist(),
            scale=self.scale.tolist(),
            target_centre=self.target_centre,
            target_scale=self.target_scale,
            size=self.size,
            probe=probe.tolist() if np.isfinite(probe).any() else None,
        )

    @classmethod
    def load(cls, saved: SavedEstimator, attachment: Any) -> Self:
        fit = cls(
            **cls.loaded_parts(saved),
            estimator=attachment,
            centre=np.array(saved.centre),
            scale=np.array(saved.scale),
            target_centre=saved.target_centre,
            target_scale=saved.target_scale,
            size=saved.size,
        )
        # scikit-learn's internals may change, and would then give wrong numbers in silence.
        if saved.probe and not _agree(fit._probe(fit._probe_rows()), np.array(saved.probe)):
            raise FitError("error", "It does not repeat the predictions that were stored with it.")
        return fit

    def _probe_rows(self) -> Floats:
        """Standardised rows, from near the centre outwards. Stored models rely on this sequence."""
        rows = np.random.RandomState(0).normal(size=(PROBE_ROWS, len(self.centre)))
        return rows * np.geomspace(0.05, 1.5, PROBE_ROWS)[:, None]

    def _probe(self, rows: Floats) -> Floats:
        """NaN where the estimator refuses made-up rows."""
        try:
            return _predict_sizes(self.estimator, rows, [self.size])[0]
        except FitError:
            return np.full(len(rows), np.nan)


def _agree(first: Floats, second: Floats) -> bool:
    known = second[np.isfinite(second)]
    if not len(known):
        return False
    tolerance = PROBE_TOLERANCE * np.ptp(known) + 1e-12 * np.abs(known).max()
    return np.allclose(first, second, rtol=0, atol=tolerance, equal_nan=True)


def _predict_sizes(estimator: Any, matrix: Floats, sizes: list[int | None]) -> Floats:
    """Sizes × rows: the predictions of the ensemble's first members, or of all for None."""
    values = np.empty((len(sizes), len(matrix)))
    with within_budget(), models_own(Exception):
        if not any(sizes):
            values[:] = np.ravel(estimator.predict(matrix))
            return values
        wanted = np.array([size or np.inf for size in sizes])
        for size, predicted in enumerate(_stages(estimator, matrix), 1):
            values[wanted == size] = predicted
    # Early stopping may end the ensemble before the size that was asked for.
    values[wanted > size] = predicted
    return values


def _stages(ensemble: Any, matrix: Floats) -> Iterator[Floats]:
    if hasattr(ensemble, "staged_predict"):
        yield from ensemble.staged_predict(matrix)
        return
    total, narrow = np.zeros(len(matrix)), matrix.astype(np.float32)
    for count, tree in enumerate(ensemble.estimators_, 1):
        total += tree.predict(narrow, check_input=False)
        yield total / count
