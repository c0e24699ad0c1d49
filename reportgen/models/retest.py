"""The winner's predictions in some folds."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.table import Floats, Rows
from reportgen.features.sample import Fold


@dataclass(frozen=True)
class Retest:
    folds: list[Fold]
    values: Floats  # for each fold's held rows in turn, ascending
    guessed: Floats  # the baseline's

    @property
    def rows(self) -> Rows:
        return np.concatenate([fold.held.ascending() for fold in self.folds])
