"""What a run is going to fit, and on which rows."""

from dataclasses import dataclass

from reportgen.features.encoder import Recipe
from reportgen.features.identity import Keys
from reportgen.features.sample import Partition
from reportgen.models.family import Family, Params


@dataclass(frozen=True)
class Plan:
    partition: Partition
    recipe: Recipe
    keys: Keys
    grids: list[tuple[Family, list[Params]]]  # the baseline comes last

    @property
    def fit_count(self) -> int:
        return sum(len(grid) * len(self.partition.folds) + 1 for _, grid in self.grids)
