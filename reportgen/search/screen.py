"""On a large table, the costly automatic models must first show their worth on a sample."""

from dataclasses import replace

import numpy as np

from reportgen.features.sample import Fold
from reportgen.models.catalogue import Tier, model_type
from reportgen.models.family import Family
from reportgen.models.plan import Plan
from reportgen.search.choose import is_ahead
from reportgen.search.folds import run_locally
from reportgen.search.rounds import try_in_rounds

ROWS_WORTH_SCREENING = 50_000
SCREENING_ROWS, HELD_ROWS, FOLDS = 15_000, 10_000, 3


def screen(plan: Plan) -> Plan:
    """Without those of them that do no better than a simpler model."""
    automatic = [family for family in plan.contenders if family.setup.automatic]
    if len(plan.partition.train) <= ROWS_WORTH_SCREENING or not automatic:
        return plan
    folds = [
        Fold(fold.train.thinned(SCREENING_ROWS), fold.held.thinned(HELD_ROWS))
        for fold in plan.partition.folds[-FOLDS:]
    ]
    train = folds[-1].train
    grids = [(family, family.candidates(train)) for family in automatic]
    tried = try_in_rounds(grids, train, folds, plan.metric, run_locally)
    losses = {model.family: model.losses[model.chosen] for model in tried}
    straight = [each for family, each in losses.items() if not _is_costly(family)]
    to_beat = min(straight, key=lambda each: np.nan_to_num(each.mean(), nan=np.inf))
    if np.isnan(to_beat).any():
        return plan
    by_name = {family.setup.name: each for family, each in losses.items()}

    def has_worth(family: Family) -> bool:
        # One that only corrects another model gains nothing from more rows, so it must beat that.
        corrected = by_name.get(str(family.setup.scale_from), to_beat)
        return is_ahead(losses[family], to_beat) and is_ahead(losses[family], corrected)

    out = {each.setup.name for each in automatic if _is_costly(each) and not has_worth(each)}
    out -= {family.setup.scale_from for family in automatic if family.setup.name not in out}
    return replace(
        plan,
        contenders=[family for family in plan.contenders if family.setup.name not in out],
        screened_out=[family.setup.name for family in automatic if family.setup.name in out],
        screening_rows=len(train),
    )


def _is_costly(family: Family) -> bool:
    return model_type(family.setup.type).tier > Tier.WEIGHTED_SUM
