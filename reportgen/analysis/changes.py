"""What changed since the previous run, judged against noise."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from reportgen.analysis.drift import (
    MIN_NEW_ROWS,
    critical_value,
    find_shifts,
    live_test,
    rmse_error,
)
from reportgen.analysis.far_rows import far_rows
from reportgen.analysis.losses import Losses
from reportgen.analysis.spoilt_loads import fault_in, is_loaded_twice, stuck_inputs
from reportgen.analysis.subject_change import subject_change
from reportgen.core.findings import Changes, MovedCoefficient, PastRun
from reportgen.core.inference import Inference
from reportgen.core.record import metric_sign
from reportgen.core.result import Result
from reportgen.core.table import Dataset, Rows
from reportgen.features.identity import Keys, row_keys
from reportgen.metrics import beats
from reportgen.models.catalogue import BLEND
from reportgen.models.plan import Plan
from reportgen.models.predictor import Predictor

RUNS_REMEMBERED = 60
MIN_RELATIVE_CHANGE = 0.02
MIN_STANDARDISED_MOVE = 0.05
OVERTAKEN_ERRORS = 3


@dataclass(frozen=True)
class Earlier:
    result: Result
    keys: Keys | None  # sorted
    model: Predictor | None


def compare(now: Result, dataset: Dataset, plan: Plan, earlier: Earlier) -> Changes | None:
    before = earlier.result
    if _target(before) != _target(now):
        return None
    comparable = _settings(before) == _settings(now)
    new, removed, twice = _new_rows(dataset, plan, earlier)
    # Where the new rows cannot be told from the old, the whole table is set against the old one.
    judged = np.arange(len(dataset.y)) if new is None else new
    tested = len(judged) >= MIN_NEW_ROWS
    past = before.changes.history if before.changes else [_point(before)]
    names = [[column.name for column in each.data.columns] for each in (before, now)]
    faults = Losses(now, before, dataset, new, plan.partition.times).find()
    if earlier.model and new is not None and len(new) and earlier.model.can_read(dataset.columns):
        faults += far_rows(earlier.model, before, dataset, new, plan.partition.times)
    stuck = {} if new is None else stuck_inputs(dataset, before, new, plan.partition.times)
    accepted = before.changes.stuck_inputs if before.changes else []
    faults += [
        fault_in(dataset, rows, name) for name, rows in stuck.items() if name not in accepted
    ]
    if len(twice):
        faults.append(fault_in(dataset, twice))
    return Changes(
        previous_run_id=before.run_id,
        previous_created=before.created,
        comparable=comparable,
        unchanged_input=before.data.fingerprint == now.data.fingerprint,
        rows_before=before.data.rows_used,
        rows_added=None if new is None else len(new) + len(twice),
        rows_removed=removed,
        columns_added=_only_in(names[1], names[0]),
        columns_removed=_only_in(names[0], names[1]),
        levels_added=_levels_only_in(now, before),
        levels_removed=_levels_only_in(before, now),
        findings_before=[each.code for each in before.findings if each.severity != "info"],
        best_before=before.best,
        new_winner=comparable and _clearly_overtaken(now, before),
        accuracy=_accuracy_trend(now, before) if comparable else None,
        history=[*(past if comparable else []), _point(now)][-RUNS_REMEMBERED:],
        moved=_moved(now, before) if comparable else [],
        drift_tested=tested,
        shifts=find_shifts(dataset, before, judged, _in_time_order(plan, judged)) if tested else [],
        live=live_test(earlier.model, before.accuracy, dataset, new)
        if earlier.model and new is not None
        else None,
        load_faults=faults,
        stuck_inputs=list(stuck) if tested else accepted,
        subject=None
        if new is None
        else subject_change(dataset, before, new, plan.partition.times, earlier.model),
        focus_before=now.focus.state_before(before.focus) if now.focus else None,
    )


def _used(result: Result) -> dict[str, str]:
    return {column.name: column.kind for column in result.data.columns if column.used}


def _target(result: Result) -> tuple[str, str, str]:
    """With what 1 and 0 stand for, which is the same whether or not 0/1 was taken for binary."""
    return result.data.target, result.structure.event or "1", result.structure.other or "0"


def _settings(result: Result) -> tuple[Any, ...]:
    """Scores are in the target's units, so they can be compared whichever model made them."""
    split = result.split
    scored = [(each.key, each.column) for each in result.data.weighting], result.winner.share
    return _used(result), split.method, split.column, result.accuracy.basis, scored


def _model_names(result: Result) -> set[str]:
    """Those that were asked for or tried. A blend comes and goes with its weights."""
    return {model.name for model in result.models} - {BLEND} | set(result.choice.screened_out)


def _point(result: Result) -> PastRun:
    low, high = result.accuracy.intervals.get("rmse", (np.nan, np.nan))
    rmse = result.accuracy.scores.rmse
    return PastRun(run_id=result.run_id, created=result.created, rmse=rmse, low=low, high=high)


def _new_rows(
    dataset: Dataset, plan: Plan, earlier: Earlier
) -> tuple[Rows | None, int | None, Rows]:
    """The new rows, how many have gone, and those that were loaded twice, which are not new.

    Rows are known by their contents, in the columns that the earlier run used.
    """
    used = _used(earlier.result)
    columns = [dataset.columns[name] for name in used if name in dataset.columns]
    if earlier.keys is None or {column.name: column.kind for column in columns} != used:
        return None, None, np.arange(0)
    same_columns = set(used) == {column.name for column in dataset.modelled}
    keys = plan.keys if same_columns else row_keys(columns)
    order = np.argsort(keys, kind="stable")
    ordered = keys[order]
    # Of several identical rows, those beyond the earlier count are new.
    occurrence = np.arange(len(keys)) - ordered.searchsorted(ordered)
    known = earlier.keys.searchsorted(ordered, "right") - earlier.keys.searchsorted(ordered)
    is_added = occurrence >= known
    added, is_repeat = int(is_added.sum()), is_added & (occurrence > 0)
    is_twice = is_repeat & is_loaded_twice(ordered[is_repeat], added, len(keys), earlier.keys)
    removed = len(earlier.keys) - (len(keys) - added)
    return np.sort(order[is_added & ~is_twice]), removed, np.sort(order[is_twice])


def _in_time_order(plan: Plan, new: Rows) -> Rows | None:
    if (times := plan.partition.times) is None:
        return None
    old = np.delete(np.arange(len(times)), new)
    return old[np.argsort(times[old], kind="stable")]


def _only_in(first: Any, second: Any) -> list[str]:
    others = set(second)
    return [name for name in first if name not in others]


def _levels_only_in(first: Result, second: Result) -> dict[str, list[str]]:
    complete = {c.name: c.levels for c in second.data.columns if len(c.levels) == c.distinct}
    found = {
        column.name: _only_in(column.levels, complete[column.name])
        for column in first.data.columns
        if column.used and column.name in complete
    }
    return {name: levels for name, levels in found.items() if levels}


def _clearly_overtaken(now: Result, before: Result) -> bool:
    """A model that was not there to be beaten is no news of the data."""
    former = before.best
    is_still_there = any(model.name == former for model in now.models)
    if former == now.best or _model_names(now) != _model_names(before) or not is_still_there:
        return False
    sign = metric_sign(now.choice.metric)
    winner, other = (sign * np.array(now.model(name).cv.scores) for name in (now.best, former))
    least = MIN_RELATIVE_CHANGE * abs(winner.mean())
    return bool(np.isnan(other).any()) or beats(winner, other, least, errors=OVERTAKEN_ERRORS)


def _accuracy_trend(now: Result, before: Result) -> Literal["better", "worse", "same"] | None:
    noise = np.hypot(rmse_error(now.accuracy), rmse_error(before.accuracy))
    gap = now.accuracy.scores.rmse - before.accuracy.scores.rmse
    if not np.isfinite(noise):
        return None
    floor = max(
        MIN_RELATIVE_CHANGE * before.accuracy.scores.rmse, 1e-9 * now.accuracy.baseline_rmse
    )
    if abs(gap) <= max(critical_value(1) * noise, floor):
        return "same"
    return "worse" if gap > 0 else "better"


def _meaning(result: Result, table: Inference) -> tuple[Any, ...]:
    """Equal for the tables whose coefficients mean the same."""
    columns = {term.name: term.column for term in result.terms}
    names = [*(term.name for term in table.terms), *table.constant_terms, *table.collinear_terms]
    inputs = frozenset(columns.get(name) or name for name in names) | set(table.absorbed)
    pools_levels = any(column.pooled_levels for column in result.data.columns)
    form = table.model, table.type, table.target_transform, table.formula
    return *form, bool(table.censoring), table.conditioned_on, inputs, pools_levels


def _moved(now: Result, before: Result) -> list[MovedCoefficient]:
    former_tables = {_meaning(before, table): table for table in before.inference}
    ranked = sorted(now.inference, key=lambda table: table is not now.main_table)
    table = next((each for each in ranked if _meaning(now, each) in former_tables), None)
    if table is None:
        return []
    former = former_tables[_meaning(now, table)]
    # A level's coefficient means something else once its reference level has changed.
    references = {column.name: column.reference for column in before.data.columns}
    rebased = {c.name for c in now.data.columns if references.get(c.name) != c.reference}
    skipped = {
        term.name for term in now.terms if term.column in rebased or term.kind == "intercept"
    }
    skipped |= {term.name for term in (*table.terms, *former.terms) if term.open_side}
    earlier = {term.name: term for term in former.terms if term.name not in skipped}
    limit, moved = critical_value(len(earlier)), []
    for term in table.terms:
        if (old := earlier.get(term.name)) is not None:
            gap = abs(term.estimate - old.estimate)
            errors = [max(each.robust_std_error, each.std_error) for each in (term, old)]
            size = gap * abs(np.divide(term.standardised, term.estimate))
            is_small = size < MIN_STANDARDISED_MOVE or gap < MIN_RELATIVE_CHANGE * abs(old.estimate)
            if gap > limit * math.hypot(*errors) and not is_small:
                moved.append(
                    MovedCoefficient(term=term.name, before=old.estimate, after=term.estimate)
                )
    return moved
