"""The fits that follow the choice: on all rows, on fewer rows, and for the coefficient tables."""

import operator
from collections import ChainMap
from collections.abc import Callable
from typing import Any

from reportgen.core.errors import DataError
from reportgen.core.parallel import parallel_map
from reportgen.core.table import Arrangement
from reportgen.features.sample import Partition, Sample
from reportgen.models.failure import FitError
from reportgen.models.fit import Fit
from reportgen.models.plan import Plan
from reportgen.models.refits import Refits
from reportgen.models.tuned import Comparison, Tuned
from reportgen.search.focus_fits import focus_fits
from reportgen.search.learning import learning_curve
from reportgen.search.readable import readable_model
from reportgen.search.retests import new_groups, repeated_folds
from reportgen.search.table_fits import table_fits
from reportgen.search.tune import ROWS_THAT_SHARE_THE_CORES


def refit(plan: Plan, comparison: Comparison, rows: Arrangement) -> Refits:
    winner, split = comparison.winner, plan.partition

    def regressions() -> dict[str, Any]:
        tables = table_fits(plan, comparison)
        readable = readable_model(plan, comparison, tables)
        return {"tables": tables, "readable": readable, "focus": focus_fits(plan, tables, readable)}

    jobs: list[Callable[[], dict[str, Any]]] = [
        lambda: {"final": _on_all_rows(winner, split)},
        regressions,
        lambda: {"learning": learning_curve(winner, split, plan.metric)},
    ]
    each_spreads = winner.family.spreads or len(split.train) >= ROWS_THAT_SHARE_THE_CORES
    is_side_by_side = not (winner.family.is_quick or each_spreads)
    parts = (parallel_map if is_side_by_side else map)(operator.call, jobs)
    return Refits(
        **ChainMap(*parts),
        unseen_by=_unseen_by(winner, split),
        repeated=repeated_folds(comparison, split),
        new_groups=new_groups(comparison, split, rows),
    )


def _on_all_rows(winner: Tuned, split: Partition) -> Fit:
    if split.test is None:
        return winner.fitted()
    (fit,) = winner.family.fit(split.everything, [winner.candidate])
    if isinstance(fit, FitError):
        raise DataError(
            f"Model '{winner.name}' won on the training rows but cannot be fitted to all rows. "
            f"{fit.failure.message}"
        )
    return fit


def _unseen_by(winner: Tuned, split: Partition) -> tuple[Sample, Fit]:
    if split.test is not None:
        return split.test, winner.fitted()
    fold, kept = split.folds[-1], winner.results[winner.chosen][-1].fit
    fit = kept or winner.family.fit(fold.train, [winner.candidate])[0]
    return fold.held, winner.fitted() if isinstance(fit, FitError) else fit
