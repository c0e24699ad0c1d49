"""The winner, from cross-validation alone."""

import numpy as np

from reportgen.core.record import MetricName
from reportgen.core.result import Choice
from reportgen.core.table import Floats
from reportgen.metrics import METRICS, beats
from reportgen.models.catalogue import BASELINE, model_type
from reportgen.models.fit import Fit
from reportgen.models.tuned import Tuned

TIE_SHARE = 0.005
ROUNDING = 1e-9  # of the baseline's error: two exact fits differ by no more


def is_ahead(first: Floats, second: Floats, floor: float = 0.0) -> bool:
    """Whether the first fold-by-fold losses are lower by more than a tie."""
    return beats(first, second, max(TIE_SHARE * abs(first.mean()), floor))


def choose(models: list[Tuned], metric: MetricName) -> tuple[Tuned, Choice]:
    """The simplest model that ties with the lowest error. The baseline is last in `models`."""
    baseline = models[-1]
    losses = {each.name: METRICS[metric].sign * each.fold_scores() for each in models}
    floor = ROUNDING * abs(np.nan_to_num(losses[BASELINE].mean()))
    contenders = [each for each in models[:-1] if each.can_win]
    # The mean wins only where nothing beats it: an erratic leader must not drag it into a tie.
    if not any(is_ahead(losses[each.name], losses[BASELINE], floor) for each in contenders):
        tied = [e.name for e in contenders if not is_ahead(losses[BASELINE], losses[e.name], floor)]
        leader = min([baseline, *contenders], key=lambda each: losses[each.name].mean())
        return baseline, Choice(metric=metric, leader=leader.name, tied=tied)
    leader = min(contenders, key=lambda each: losses[each.name].mean())
    level = [e for e in contenders if not is_ahead(losses[leader.name], losses[e.name], floor)]
    skilled = [each for each in level if is_ahead(losses[each.name], losses[BASELINE], floor)]
    winner = min(skilled or [leader], key=lambda e: (*_complexity(e), losses[e.name].mean()))
    tied = [each.name for each in skilled if each is not winner]
    return winner, Choice(metric=metric, leader=leader.name, tied=tied)


def _complexity(model: Tuned) -> tuple[int, int, bool, bool]:
    setup = model.family.setup
    entry = model_type(setup.type)
    terms = model.fit.term_count() if isinstance(model.fit, Fit) else None
    return entry.tier, terms or 0, setup.transform is not None, not entry.has_table
