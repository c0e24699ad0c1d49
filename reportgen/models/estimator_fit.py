"""A fitted scikit-learn regressor."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from reportgen.core.parallel import thread_budget
from reportgen.core.table import Floats
from reportgen.models.fit import Array, Fit


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def within_budget() -> Any:
    """OpenMP's limit is per thread, so each call into an estimator sets it."""
    return _thread_pools().limit(limits=thread_budget(), user_api="openmp")


class EstimatorFit(Fit):
    kind: Literal["estimator"] = "estimator"
    centre: Array
    scale: Array
    target_centre: float = 0.0
    target_scale: float = 1.0
    estimator: Any = Field(None, exclude=True)  # stored beside the JSON
    size: int | None = None  # use only this many members of the ensemble

    @classmethod
    def evaluate(cls, fits: Sequence[Self], matrix: Floats) -> Floats:
        values = np.empty((len(fits), len(matrix)))
        for first in {id(fit.estimator): fit for fit in fits}.values():
            sizes = {
                at: fit.size for at, fit in enumerate(fits) if fit.estimator is first.estimator
            }
            scaled = np.ascontiguousarray((matrix - first.centre) / first.scale)
            with within_budget():
                if not any(sizes.values()):
                    values[list(sizes)] = np.ravel(first.estimator.predict(scaled))
                    continue
                for size, predicted in enumerate(_stages(first.estimator, scaled), 1):
                    values[[at for at in sizes if sizes[at] == size]] = predicted
            # Early stopping may end the ensemble before the size that was asked for.
            values[[at for at in sizes if (sizes[at] or np.inf) > size]] = predicted
        return np.array(
            [
                row * fit.target_scale + fit.target_centre
                for fit, row in zip(fits, values, strict=True)
            ]
        )


def _stages(ensemble: Any, matrix: Floats) -> Iterator[Floats]:
    if hasattr(ensemble, "staged_predict"):
        yield from ensemble.staged_predict(matrix)
        return
    total, narrow = np.zeros(len(matrix)), matrix.astype(np.float32)
    for count, tree in enumerate(ensemble.estimators_, 1):
        total += tree.predict(narrow, check_input=False)
        yield total / count
