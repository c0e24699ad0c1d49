"""What a run is going to fit, and on which rows."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from reportgen.core.record import MetricName
from reportgen.core.result import Structure
from reportgen.features.encoder import Recipe
from reportgen.features.identity import Keys
from reportgen.features.response import Response
from reportgen.features.sample import Partition
from reportgen.models.family import Candidate, Family, family_for


@dataclass(frozen=True)
class Plan:
    partition: Partition
    recipe: Recipe
    response: Response  # in the target's own units, without limits
    structure: Structure
    keys: Keys
    contenders: list[Family]
    baseline: Family
    metric: MetricName
    screened_out: list[str] = field(default_factory=list)
    screening_rows: int = 0
    focus: str | None = None

    @property
    def quantile(self) -> float | None:
        """What the report is about, where it is not the mean. Only models of it can win."""
        return self.baseline.setup.response.quantile

    @cached_property
    def grids(self) -> list[tuple[Family, list[Candidate]]]:
        families = [*self.contenders, self.baseline]
        return [(family, family.candidates(self.partition.train)) for family in families]

    @property
    def fit_count(self) -> int:
        return sum(len(grid) * len(self.partition.folds) + 1 for _, grid in self.grids)

    def with_date_terms(self, recipe: Recipe) -> "Plan":
        """Each model takes its terms for the dates, and keeps the rest of its own."""

        def revised(family: Family) -> Family:
            former = family.setup.recipe
            own = replace(former, cycles=recipe.cycles, trends=recipe.trends, steps=recipe.steps)
            return family_for(replace(family.setup, recipe=replace(own, clock=recipe.clock)))

        return replace(self, recipe=recipe, contenders=list(map(revised, self.contenders)))
