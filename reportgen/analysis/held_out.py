"""A model's predictions for the rows that it did not learn from."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.parallel import parallel_map
from reportgen.core.table import Floats, Rows
from reportgen.features.sample import Partition
from reportgen.models.tuned import Tuned


@dataclass(frozen=True)
class Predicted:
    rows: Rows
    values: Floats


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


def held_out(model: Tuned, split: Partition) -> HeldOut:
    def predict(at: int) -> Floats:
        return model.results[model.chosen][at].predictions(split.folds[at].held)

    rows = np.concatenate([fold.held.ascending() for fold in split.folds])
    folded = Predicted(rows, np.concatenate(parallel_map(predict, range(len(split.folds)))))
    if split.test is None:
        return HeldOut(folded, None)
    rows = split.test.ascending()
    return HeldOut(folded, Predicted(rows, model.predicted[rows]))
