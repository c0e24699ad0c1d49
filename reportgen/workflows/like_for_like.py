"""Comparing with an earlier run whose table was prepared in another way."""

from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.analysis.losses import LOST_ERRORS, LOST_SHARE
from reportgen.core.expression import parse_expression
from reportgen.core.findings import Changes, LoadFault
from reportgen.core.reading import Step
from reportgen.core.result import DataSummary, Result
from reportgen.core.table import Dataset


def on_earlier_clock(dataset: Dataset, before: Result) -> Dataset:
    """The earlier model meets times in UTC if it learnt them so."""
    in_utc = {
        name: replace(dataset.columns[name], values=instants)
        for name, is_local in _clocks(before).items()
        if name in dataset.columns and not is_local
        if (instants := dataset.columns[name].instants) is not None
    }
    return replace(dataset, table=replace(dataset.table, columns=dataset.columns | in_utc))


def like_for_like(
    changes: Changes | None, now: Result, before: Result, dataset: Dataset
) -> Changes | None:
    """Without what follows from a new `where` or `derive`, or from reading times as local."""
    target = [now.data.target]
    if changes is None or _is_redefined(target, now.data, before.data):
        return None
    changes = _without_dropped_steps(changes, before)
    shared = list(_relied_on(now.data) & _relied_on(before.data))
    if now.forecast:  # its inputs help to make it, but have no part in judging it
        shared = [name for name in shared if name not in now.forecast.inputs]
        changes = _without_edited_columns(changes, now.data, before.data)
    if selects_other_rows(now.data, before.data) or _is_redefined(shared, now.data, before.data):
        unjudged: dict[str, Any] = {
            **dict.fromkeys(("rows_added", "rows_removed", "accuracy", "live", "subject")),
            **dict.fromkeys(("comparable", "new_winner", "drift_tested"), False),
            "history": changes.history[-1:],
            "levels_added": {},
            "levels_removed": {},
            "moved": [],
            "shifts": [],
            "load_faults": _lost_at_source(changes, now, before),
            "stuck_inputs": _accepted_as_stuck(before),
            "steps_changed": True,
        }
        return changes.model_copy(update=unjudged)
    if recoded := _recoded(now.data, before.data):
        changes = _without_new_rows(changes, recoded, before)
    local = {name for name, is_local in _clocks(now).items() if is_local}
    reclocked = {
        name
        for name in local
        if _clocks(before).get(name) is False
        if name in dataset.columns and dataset.columns[name].instants is not None
    }
    # The terms of a weekday or an hour now mean something else, and the others move with them.
    return changes.model_copy(update={"moved": []}) if reclocked else changes


def _recoded(now: DataSummary, before: DataSummary) -> set[str]:
    """The columns with a code that one run took as missing, and the other as a number."""
    found = set()
    for one, other in (now, before), (before, now):
        codes = {each.name: each.reading.codes for each in one.columns}
        for each in other.columns:
            if {each.min, each.max} & set(codes.get(each.name, ())):
                found.add(each.name)
    return found


def _without_new_rows(changes: Changes, recoded: set[str], before: Result) -> Changes:
    """Old rows that are read in another way would pass for new ones, all with the same gap."""
    faults = [each for each in changes.load_faults if each.column not in recoded]
    unjudged: dict[str, Any] = dict.fromkeys(("rows_added", "rows_removed", "live", "subject"))
    unjudged |= {"drift_tested": False, "shifts": [], "load_faults": faults}
    excused = recoded - set(_accepted_as_stuck(before))
    unjudged["stuck_inputs"] = [name for name in changes.stuck_inputs if name not in excused]
    return changes.model_copy(update=unjudged)


def _accepted_as_stuck(before: Result) -> list[str]:
    """A fault that nobody was shown must not join them."""
    return before.changes.stuck_inputs if before.changes else []


def selects_other_rows(now: DataSummary, before: DataSummary) -> bool:
    """By another `where`, or by weights or an exposure that only one has, and that drop rows."""
    own, former = ({each.column for each in data.weighting} for data in (now, before))
    changed = (each for each in (*now.weighting, *before.weighting) if each.column in own ^ former)
    drops_rows = any(each.blank_rows or each.zero_rows for each in changed)
    return drops_rows or _where(now) != _where(before)


def _relied_on(data: DataSummary) -> set[str]:
    used = {each.name for each in data.columns if each.used}
    return used | {each.column for each in data.weighting}


def _is_redefined(names: list[str], now: DataSummary, before: DataSummary) -> bool:
    return _definitions(now, names) != _definitions(before, names)


def _clocks(result: Result) -> dict[str, bool]:
    dates = (each for each in result.data.columns if each.kind == "date")
    return {each.name: each.reading.local_time for each in dates}


def _meaning(step: Step) -> Any:
    return step.digest or parse_expression(step.expression)


def _definitions(data: DataSummary, names: list[str]) -> dict[str, Any]:
    if (steps := data.source.steps) is None:
        return {}
    derived = [name for name in steps.behind(names) if name in steps.derived]
    return {name: _meaning(steps.derived[name]) for name in derived}


def _where(data: DataSummary) -> Any:
    steps = data.source.steps
    if steps is None or steps.where is None:
        return None
    return _meaning(steps.where), _definitions(data, steps.where.inputs)


def _lost_at_source(changes: Changes, now: Result, before: Result) -> list[LoadFault]:
    """The faults that no `where` or `derive` explains."""
    had, has = (
        each.source.steps.rows_before if each.source.steps else each.rows_read
        for each in (before.data, now.data)
    )
    present = {each.name for each in now.data.columns}
    faults = [f for f in changes.load_faults if f.kind == "column" and f.column not in present]
    wheres = (each.source.steps and each.source.steps.where for each in (before.data, now.data))
    if any(where and not where.shown for where in wheres):
        return faults  # a segment does not know how many rows `where` left out
    if had - has > max(LOST_SHARE * had, LOST_ERRORS * np.sqrt(had + has)):
        faults.append(LoadFault(kind="rows", values={"before": had, "now": has}))
    return faults


def _without_edited_columns(changes: Changes, now: DataSummary, before: DataSummary) -> Changes:
    """Their gaps and levels follow from the config."""
    faults = [
        each
        for each in changes.load_faults
        if not (each.column and _is_redefined([each.column], now, before))
    ]
    return changes.model_copy(update={"load_faults": faults})


def _without_dropped_steps(changes: Changes, before: Result) -> Changes:
    """A column that the config no longer derives was not lost in loading."""
    derived = before.data.source.steps.derived if before.data.source.steps else {}
    dropped = derived.keys() & set(changes.columns_removed)
    faults = [each for each in changes.load_faults if each.column not in dropped]
    return changes.model_copy(update={"load_faults": faults})
