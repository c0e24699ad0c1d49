"""The winner, from cross-validation alone."""

import numpy as np

from reportgen.core.record import BASELINE, MetricName, metric_sign
from reportgen.core.result import Choice
from reportgen.core.table import Floats
from reportgen.metrics import beats
from reportgen.models.tuned import Comparison, Tuned

TIE_SHARE = 0.005
ROUNDING = 1e-9  # of the baseline's error: two exact fits differ by no more


def is_ahead(first: Floats, second: Floats, floor: float = 0.0) -> bool:
    """Whether the first fold-by-fold losses are lower by more than a tie."""
    return beats(first, second, max(TIE_SHARE * abs(first.mean()), floor))


def choose(models: list[Tuned], metric: MetricName) -> Comparison:
    """The simplest model that ties with the lowest error."""
    baseline = next(model for model in models if model.name == BASELINE)
    contenders = [model for model in models if model is not baseline]
    losses = {model: metric_sign(metric) * model.fold_scores() for model in models}
    floor = ROUNDING * abs(np.nan_to_num(losses[baseline].mean()))

    def ahead(first: Tuned, second: Tuned) -> bool:
        return is_ahead(losses[first], losses[second], floor)

    def mean_loss(model: Tuned) -> float:
        return float(losses[model].mean())

    def simplicity(model: Tuned) -> tuple[tuple[int, ...], float]:
        return model.family.complexity(model.fitted()), mean_loss(model)

    able = [model for model in contenders if model.can_win]
    skilled = [model for model in able if ahead(model, baseline)]
    # The mean wins only where nothing beats it: an erratic leader must not drag it into a tie.
    if skilled:
        leader = min(able, key=mean_loss)
        level = [model for model in skilled if not ahead(leader, model)]
        winner = min(level or [leader], key=simplicity)
    else:
        leader = min([baseline, *able], key=mean_loss)
        level = [model for model in able if not ahead(baseline, model)]
        winner = baseline
    tied = [model.name for model in level if model is not winner]
    choice = Choice(metric=metric, leader=leader.name, tied=tied)
    return Comparison(contenders, baseline, winner, choice)
