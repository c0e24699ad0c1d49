"""Which models did so alike that telling of one tells of all."""

import numpy as np

from reportgen.core.record import metric_sign
from reportgen.core.result import ModelResult, Result
from reportgen.metrics import beats, perfect_loss

# Shares of the error: a gap that never counts, and one that counts unless chance explains it.
NO_GAP, SMALL_GAP = 0.005, 0.02


def ties_of(result: Result) -> dict[str, str]:
    """For each model that needs no charts of its own, the model that stands for it.

    That is the winner, or else the first of the tie, since `auto` lists the simplest first.
    """
    ties = dict.fromkeys(result.choice.tied, result.best)
    firsts: list[ModelResult] = []
    for model in result.contenders:
        if model.name != result.best and model.name not in ties:
            if first := next((each for each in firsts if _are_level(each, model, result)), None):
                ties[model.name] = first.name
            else:
                firsts.append(model)
    return {name: first for name, first in ties.items() if not _is_its_own(result.model(name))}


def _is_its_own(model: ModelResult) -> bool:
    """The config spelt it out, or something went wrong with it."""
    is_spelt_out = not model.automatic and bool(model.formula or not model.default_grid)
    return is_spelt_out or bool(model.failure) or not model.converged


def _are_level(first: ModelResult, second: ModelResult, result: Result) -> bool:
    metric = result.choice.metric
    losses = (metric_sign(metric) * np.array(each.cv.scores) for each in (first, second))
    better, worse = sorted(losses, key=np.sum)
    if not len(better) or not np.isfinite([*better, *worse]).all():
        return False
    error = better.mean() - perfect_loss(metric)
    is_near = worse.mean() - better.mean() <= SMALL_GAP * error
    return bool(is_near and not beats(better, worse, NO_GAP * error))
