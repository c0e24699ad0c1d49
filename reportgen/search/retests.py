"""Testing the winner again: on repeated folds of a small table, and on groups it never saw."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.core.parallel import parallel_map
from reportgen.core.record import metric_sign
from reportgen.core.table import Arrangement, Floats, Rows
from reportgen.features.sample import Fold, Partition, Sample
from reportgen.metrics import loss_of
from reportgen.models.failure import FitError
from reportgen.models.plan import Plan
from reportgen.models.retest import Retest
from reportgen.models.tuned import Comparison, Tuned

FEW_TEST_ROWS, SMALL_TABLE_ROWS = 30, 300
FOLDS, REPEATS, REPEATS_OF_SLOW_FITS = 5, 10, 3
CLEAR_LEAD = 0.95  # of the average's loss
MIN_GROUPS, GROUP_FOLDS, GROUP_FOLDS_OF_SLOW_FITS = 8, 5, 3
MOST_TRAINING_ROWS, MOST_HELD_ROWS = 20_000, 10_000


def repeated_folds(comparison: Comparison, split: Partition) -> Retest | None:
    """Of all the rows, where the test rows are so few that luck would decide the verdict."""
    if not _is_small(split):
        return None
    return _repeated(comparison, split.everything, split)


def with_a_second_chance(comparison: Comparison, plan: Plan) -> Comparison:
    """In a small table, one draw of the folds can hide a model's lead over the average."""
    split, baseline = plan.partition, comparison.baseline
    able = [model for model in comparison.contenders if model.can_win]
    is_small = split.times is None and len(split.everything) <= SMALL_TABLE_ROWS
    if comparison.winner is not baseline or not able or not is_small:
        return comparison
    best = min(able, key=lambda model: metric_sign(plan.metric) * model.fold_scores().mean())
    choice = comparison.choice.model_copy(update={"tied": [], "retested": True})
    other = replace(comparison, winner=best, choice=choice)
    if (again := _repeated(other, split.train, split)) is None:
        return comparison
    response, columns = baseline.candidate.response, split.train.columns
    actual, weights = (
        response.actual(columns, again.rows),
        response.row_weights(columns, again.rows),
    )
    loss = loss_of(plan.metric, response.quantile)
    own, guessed = (loss.mean(actual, each, weights) for each in (again.values, again.guessed))
    return other if own < CLEAR_LEAD * guessed else comparison


def _repeated(comparison: Comparison, sample: Sample, split: Partition) -> Retest | None:
    winner, rows = comparison.winner, sample.ascending()
    units = np.unique(rows if split.groups is None else split.groups[rows], return_inverse=True)[1]
    is_quick = winner.family.is_quick and winner.fitted().shape == "linear"
    random = np.random.default_rng(split.summary.seed)
    folds = [
        Fold(sample.of(rows[~held]), sample.of(rows[held]))
        for _ in range(REPEATS if is_quick else REPEATS_OF_SLOW_FITS)
        for held in _held_units(units, FOLDS, random)
    ]
    return _retest(comparison, [fold for fold in folds if len(fold.train)])


def new_groups(comparison: Comparison, split: Partition, rows: Arrangement) -> Retest | None:
    """The rows that page one scores, each predicted without any row of its group."""
    winner, codes = comparison.winner, rows.group_codes
    if codes is None or rows.group_count < MIN_GROUPS or split.summary.method == "group":
        return None
    learnt, tested = split.train, split.test
    if tested is None or _is_small(split):
        learnt = tested = split.everything
    learnt_rows, tested_rows = learnt.ascending(), tested.thinned(MOST_HELD_ROWS).ascending()
    count = GROUP_FOLDS if winner.family.is_quick else GROUP_FOLDS_OF_SLOW_FITS
    folds = [
        Fold(
            learnt.of(learnt_rows[~held[learnt_rows]]).thinned(MOST_TRAINING_ROWS),
            learnt.of(tested_rows[held[tested_rows]]),
        )
        for held in _held_units(codes, count, np.random.default_rng(split.summary.seed))
    ]
    return _retest(comparison, [fold for fold in folds if len(fold.train) and len(fold.held)])


def _is_small(split: Partition) -> bool:
    has_few_test_rows = 0 < split.summary.test_rows < FEW_TEST_ROWS
    return split.times is None and has_few_test_rows and len(split.everything) <= SMALL_TABLE_ROWS


def _held_units(units: Rows, folds: int, random: np.random.Generator) -> list[np.ndarray]:
    """For each fold, which rows it holds."""
    count = int(units.max()) + 1
    places = random.permutation(count)[units] % folds
    return [places == fold for fold in range(min(folds, count))]


def _retest(comparison: Comparison, folds: list[Fold]) -> Retest | None:
    def predict(model: Tuned, fold: Fold) -> Floats:
        (fit,) = model.family.fit(fold.train, [model.candidate])
        with suppress(FitError):
            if not isinstance(fit, FitError):
                return fit.predict(fold.held.columns, fold.held.ascending())
        return np.full(len(fold.held), np.nan)

    predicted = parallel_map(partial(predict, comparison.winner), folds)
    sound = [at for at, each in enumerate(predicted) if np.isfinite(each).all()]
    if not sound or len(sound) < len(folds) / 2:
        return None
    return Retest(
        folds=[folds[at] for at in sound],
        values=np.concatenate([predicted[at] for at in sound]),
        guessed=np.concatenate([predict(comparison.baseline, folds[at]) for at in sound]),
    )
