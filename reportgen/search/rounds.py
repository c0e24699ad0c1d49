"""Cross-validation in rounds, for as long as any model has more to try."""

from dataclasses import dataclass, field

import numpy as np

from reportgen.core.record import MetricName, TransformName, metric_sign
from reportgen.core.table import Floats
from reportgen.features.sample import Fold, Sample
from reportgen.metrics import perfect_loss
from reportgen.models.family import Candidate, Family, Standing
from reportgen.models.tuned import FoldResult
from reportgen.search.choose import Incumbent, is_ahead
from reportgen.search.folds import Grid, RunTasks, cross_validate


@dataclass(eq=False)
class Tried:
    family: Family
    metric: MetricName
    usual_scale: TransformName | None  # which another must beat by more than a tie
    candidates: list[Candidate] = field(default_factory=list)
    results: list[list[FoldResult]] = field(default_factory=list)  # candidates × folds
    rounds: int = 0

    @property
    def losses(self) -> Floats:
        """Candidates × folds."""
        scores = np.array([[fold.score for fold in each] for each in self.results], ndmin=2)
        return metric_sign(self.metric) * scores

    @property
    def chosen(self) -> int:
        losses = self.losses
        means = losses.mean(axis=1)
        if not np.isfinite(means).any():
            return int(np.argmax(np.isfinite(losses).sum(axis=1)))
        best = int(np.nanargmin(means))
        is_usual = [each.response.transform == self.usual_scale for each in self.candidates]
        usual_means = np.where(is_usual, means, np.nan)
        if not np.isfinite(usual_means).any():
            return best
        usual = int(np.nanargmin(usual_means))
        return best if is_ahead(losses[best], losses[usual]) else usual

    def standing(self) -> Standing:
        perfect = perfect_loss(self.metric)
        if not self.candidates:
            return Standing([], np.empty(0), 0, 0, perfect)
        means = self.losses.mean(axis=1)
        return Standing(self.candidates, means, self.chosen, self.rounds, perfect)


def try_in_rounds(
    grids: list[Grid],
    train: Sample,
    folds: list[Fold],
    metric: MetricName,
    run_tasks: RunTasks,
    incumbent: Incumbent | None = None,
) -> list[Tried]:
    scales = incumbent.scales if incumbent else {}
    models = [Tried(family, metric, scales.get(family.setup.name)) for family, _ in grids]
    while any(candidates for _, candidates in grids):
        found = cross_validate(grids, folds, metric, run_tasks)
        for model, (_, candidates), results in zip(models, grids, found, strict=True):
            model.candidates += candidates
            model.results += results
            model.rounds += bool(candidates)
        standings = {model.family.setup.name: model.standing() for model in models}
        grids = [(model.family, model.family.follow_up(train, standings)) for model in models]
    return models
