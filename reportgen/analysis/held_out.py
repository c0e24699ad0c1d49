"""A model's predictions for the rows that it did not learn from."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.parallel import parallel_map
from reportgen.core.result import Structure
from reportgen.core.table import Floats, Rows
from reportgen.features.sample import Partition
from reportgen.models.tuned import Tuned


@dataclass(frozen=True)
class Predicted:
    rows: Rows
    values: Floats
    limited: int = 0  # how many were moved to a limit of the target


@dataclass(frozen=True)
class HeldOut:
    folded: Predicted  # each fold's held rows, by that fold's fit
    tested: Predicted | None

    @property
    def reported(self) -> Predicted:
        return self.tested or self.folded

    @property
    def pooled(self) -> Predicted:
        """The folds' rows, then the test rows."""
        parts = [self.folded, *filter(None, [self.tested])]
        return Predicted(
            np.concatenate([part.rows for part in parts]),
            np.concatenate([part.values for part in parts]),
        )


def held_out(model: Tuned, split: Partition, structure: Structure) -> HeldOut:
    """Within the target's limits, as `predict` gives them."""

    def limited(rows: Rows, values: Floats) -> Predicted:
        within = np.clip(values, structure.lower, structure.upper)
        return Predicted(rows, within, int(np.count_nonzero(np.abs(within - values) > 0)))

    def predict(at: int) -> Floats:
        return model.results[model.chosen][at].predictions(split.folds[at].held)

    rows = np.concatenate([fold.held.ascending() for fold in split.folds])
    folded = limited(rows, np.concatenate(parallel_map(predict, range(len(split.folds)))))
    if split.test is None:
        return HeldOut(folded, None)
    rows = split.test.ascending()
    return HeldOut(folded, limited(rows, model.predicted[rows]))
