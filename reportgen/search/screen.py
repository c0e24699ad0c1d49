"""On a large table, the costly automatic models first race on a sample."""

from dataclasses import replace

import numpy as np

from reportgen.core.record import metric_sign
from reportgen.features.sample import Fold, Sample
from reportgen.metrics import perfect_loss
from reportgen.models.catalogue import Tier, model_type
from reportgen.models.family import Family, Setup, family_for
from reportgen.models.plan import Plan
from reportgen.search.blending import blended_score
from reportgen.search.choose import TIE_SHARE
from reportgen.search.folds import run_locally
from reportgen.search.rounds import Tried, try_in_rounds

ROWS_WORTH_SCREENING = 50_000
SCREENING_ROWS, HELD_ROWS = 20_000, 20_000
FOLDS_OVER_TIME = 2  # one stretch of time may be unlike the others


def screen(plan: Plan) -> Plan:
    """Without those of them that add nothing to the simpler ones.

    Trees lose on a sample long after they would win on all the rows. But what they alone can see
    already improves a blend, so that is what each model must do.
    """
    automatic = [family for family in plan.contenders if family.setup.automatic]
    if len(plan.partition.train) <= ROWS_WORTH_SCREENING or not automatic:
        return plan
    count = 1 if plan.partition.times is None else FOLDS_OVER_TIME
    folds = [
        Fold(fold.train.thinned(SCREENING_ROWS), fold.held.thinned(HELD_ROWS // count))
        for fold in plan.partition.folds[-count:]
    ]
    train = folds[-1].train
    grids = [(family, family.candidates(train)) for family in automatic]
    tried = try_in_rounds(grids, train, folds, plan.metric, run_locally)
    able = [model for model in tried if np.isfinite(model.losses[model.chosen]).all()]
    straight = [model for model in able if not _is_costly(model.family)]
    if not straight:
        return plan
    useful = [min(straight, key=lambda model: model.standing().best_loss)]
    for model in (each for each in able if _is_costly(each.family)):
        without, with_it = (_loss(each, folds, plan) for each in (useful, [*useful, model]))
        if without - with_it > TIE_SHARE * with_it:
            useful.append(model)

    # One that failed here may only have had too few rows.
    out = {m.family.setup.name for m in able if _is_costly(m.family) and m not in useful}
    out -= {family.setup.scale_from for family in automatic if family.setup.name not in out}
    setups = {family.setup.name: family.setup for family in plan.contenders}
    for model in useful[1:]:
        setups[model.family.setup.name] = _narrowed(model, train, setups)
    return replace(
        plan,
        contenders=[family_for(setup) for name, setup in setups.items() if name not in out],
        screened_out=[family.setup.name for family in automatic if family.setup.name in out],
        screening_rows=len(train),
    )


def _is_costly(family: Family) -> bool:
    return model_type(family.setup.type).tier > Tier.WEIGHTED_SUM


def _loss(models: list[Tried], folds: list[Fold], plan: Plan) -> float:
    """Of their blend, beyond that of perfect predictions.

    A blend's weights suit squared errors, so by another metric one member alone may do better.
    """
    scores = [
        blended_score([model.results[model.chosen][at] for model in models], fold.held, plan)
        for at, fold in enumerate(folds)
    ]
    alone = min(model.standing().best_loss for model in models)
    blended = float(metric_sign(plan.metric) * np.mean(scores))
    return min(blended, alone) - perfect_loss(plan.metric)


def _narrowed(model: Tried, train: Sample, others: dict[str, Setup]) -> Setup:
    """To the scales that tie with its best, and to whatever else it finds that it needs."""
    standing = model.standing()
    setup = model.family.narrowed(train, standing.best)
    if setup.scale_from:
        return replace(setup, recipe=others[setup.scale_from].recipe)
    limit = standing.best_loss + TIE_SHARE * standing.size_of_loss
    hopeful = {
        candidate.response.transform
        for candidate, loss in zip(standing.candidates, standing.losses, strict=True)
        if loss <= limit
    }
    transforms = tuple(each for each in setup.transforms if each in hopeful)
    return replace(setup, transforms=transforms)
