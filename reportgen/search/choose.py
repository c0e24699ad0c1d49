"""The winner, from cross-validation alone."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.record import BASELINE, TransformName, metric_sign
from reportgen.core.result import Choice, Result
from reportgen.core.table import Floats
from reportgen.metrics import beats, perfect_loss
from reportgen.models.plan import Plan
from reportgen.models.tuned import Comparison, Tuned

TIE_SHARE = 0.005
WIDEST_TIE = 0.05  # of the leader's error, or more in a small table
LUCK = 0.4  # over √rows: the share by which the best of many automatic fits leads by chance
ROUNDING = 1e-9  # of the baseline's error: two exact fits differ by no more
ERRORS_TO_IGNORE_A_TREND = 3


@dataclass(frozen=True)
class Incumbent:
    """The previous run's choices, which keep their place on a tie so that reports do not flip."""

    winner: str
    scales: dict[str, TransformName | None]  # by model

    @classmethod
    def of(cls, result: Result) -> "Incumbent":
        return cls(result.best, {model.name: model.target_transform for model in result.models})


def is_ahead(first: Floats, second: Floats, floor: float = 0.0) -> bool:
    """Whether the first fold-by-fold losses are lower by more than a tie."""
    return beats(first, second, max(TIE_SHARE * abs(first.mean()), floor))


def choose(models: list[Tuned], plan: Plan, incumbent: Incumbent | None) -> Comparison:
    """The simplest model that ties with the lowest error."""
    apart = [model for model in models if model.candidate.response.quantile != plan.quantile]
    models = [model for model in models if model not in apart]
    baseline = next(model for model in models if model.name == BASELINE)
    contenders = [model for model in models if model is not baseline]
    losses = {model: metric_sign(plan.metric) * model.fold_scores() for model in models}
    floor = ROUNDING * abs(np.nan_to_num(losses[baseline].mean()))

    def ahead(first: Tuned, second: Tuned) -> bool:
        return is_ahead(losses[first], losses[second], floor)

    def mean_loss(model: Tuned) -> float:
        return float(losses[model].mean())

    def ties(model: Tuned, leader: Tuned) -> bool:
        gap, noise = mean_loss(model) - mean_loss(leader), 1 / np.sqrt(len(plan.partition.train))
        size = mean_loss(leader) - perfect_loss(plan.metric)
        if leader.family.setup.automatic and gap <= LUCK * noise * size:
            return True
        # A few rows on which it goes badly wrong would make any gap look like noise.
        is_near = gap <= max(WIDEST_TIE, noise) * size + floor
        return is_near and not ahead(leader, model)

    def simplicity(model: Tuned) -> tuple[tuple[int, ...], float]:
        return model.family.complexity(model.fitted()), mean_loss(model)

    able = [model for model in contenders if model.can_win]
    skilled = [model for model in able if ahead(model, baseline)]
    passed_over = _blind_to_the_trend(able, skilled, losses, plan)
    able = [model for model in able if model not in passed_over]
    skilled = [model for model in skilled if model not in passed_over]
    # The mean wins only where nothing beats it: an erratic leader must not drag it into a tie.
    if skilled:
        leader = min(able, key=mean_loss)
        level = [model for model in skilled if ties(model, leader)]
        simplest = min(level or [leader], key=simplicity)
        winner = next((m for m in level if incumbent and m.name == incumbent.winner), simplest)
    else:
        leader = min([baseline, *able], key=mean_loss)
        level = [model for model in able if not ahead(baseline, model)]
        winner = simplest = baseline
    choice = Choice(
        metric=plan.metric,
        leader=leader.name,
        tied=[model.name for model in level if model is not winner],
        kept=winner is not simplest,
        passed_over=[m.name for m in passed_over if mean_loss(m) < mean_loss(winner)],
        screened_out=plan.screened_out,
        screening_rows=plan.screening_rows,
        fold_rows={
            model.name: rows
            for model in contenders
            if (rows := model.family.setup.fold_rows) and rows < len(plan.partition.folds[-1].train)
        },
    )
    return Comparison(contenders, baseline, winner, choice, apart)


def _blind_to_the_trend(
    able: list[Tuned], skilled: list[Tuned], losses: dict[Tuned, Floats], plan: Plan
) -> list[Tuned]:
    """Trees stay level where the data stopped, so their errors grow with every later row.

    Beside a model that follows the trend they must lead by far, and in the latest fold too.
    """
    followers = [model for model in skilled if model.fitted().follows_trends]
    if not plan.recipe.extrapolates or not followers or not _has_trend(plan):
        return []
    best = min((losses[model] for model in followers), key=np.mean)

    def leads_by_far(own: Floats) -> bool:
        least = TIE_SHARE * abs(own.mean())
        return beats(own, best, least, ERRORS_TO_IGNORE_A_TREND) and own[-1] < best[-1]

    blind = [model for model in able if not model.fitted().follows_trends]
    return [model for model in blind if not leads_by_far(losses[model])]


def _has_trend(plan: Plan) -> bool:
    """A date has earned one, or the rows are ordered by a number that the models use."""
    ordered_by = plan.structure.time
    is_a_number = ordered_by in plan.recipe.features and ordered_by not in dict(plan.recipe.cycles)
    if is_a_number and not plan.recipe.clock:
        return True
    return bool(plan.recipe.trends)
