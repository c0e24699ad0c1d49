"""The fits that follow the choice: on all rows, on fewer rows, and for the coefficient tables."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from reportgen.core.errors import DataError
from reportgen.core.parallel import parallel_map
from reportgen.core.table import Arrangement
from reportgen.features.sample import Partition, Sample
from reportgen.models.failure import FitError
from reportgen.models.fit import Fit
from reportgen.models.focus import FocusFits
from reportgen.models.plan import Plan
from reportgen.models.readable import Readable
from reportgen.models.refits import Refits
from reportgen.models.tuned import Comparison, TableFit, Tuned
from reportgen.search.focus_fits import focus_fits
from reportgen.search.learning import learning_curve
from reportgen.search.readable import readable_model
from reportgen.search.retests import new_groups, repeated_folds
from reportgen.search.table_fits import table_fits
from reportgen.search.tune import ROWS_THAT_SHARE_THE_CORES


def refit(plan: Plan, comparison: Comparison, rows: Arrangement) -> Refits:
    winner, split = comparison.winner, plan.partition
    jobs: list[Callable[[], Any]] = [
        partial(_on_all_rows, winner, split),
        partial(_regressions, plan, comparison),
        partial(learning_curve, winner, split, plan.metric),
    ]
    each_spreads = winner.family.spreads or len(split.train) >= ROWS_THAT_SHARE_THE_CORES
    if winner.family.is_quick or each_spreads:
        final, regressions, learning = [job() for job in jobs]
    else:
        final, regressions, learning = parallel_map(operator.call, jobs)
    tables, readable, focus = regressions
    return Refits(
        final=final,
        unseen_by=_unseen_by(winner, split),
        learning=learning,
        tables=tables,
        readable=readable,
        focus=focus,
        repeated=repeated_folds(comparison, split),
        new_groups=new_groups(comparison, split, rows),
    )


def _regressions(
    plan: Plan, comparison: Comparison
) -> tuple[list[TableFit], Readable, FocusFits | None]:
    tables = table_fits(plan, comparison)
    readable = readable_model(plan, comparison, tables)
    return tables, readable, focus_fits(plan, tables, readable)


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
