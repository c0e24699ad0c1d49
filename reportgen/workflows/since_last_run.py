"""Comparing with an earlier run, which may have held a private column in another way."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from reportgen.analysis.changes import Earlier, compare
from reportgen.analysis.withholding import withheld_result
from reportgen.config.schema import Config
from reportgen.core.findings import Changes
from reportgen.core.result import ColumnSummary, Result
from reportgen.core.table import Column, Dataset
from reportgen.data.private.hashes import on_known_hashes
from reportgen.data.roles.keys import as_category
from reportgen.features.identity import row_keys
from reportgen.models.plan import Plan
from reportgen.models.predictor import Predictor
from reportgen.workflows.like_for_like import like_for_like, on_earlier_clock


def changes_since(
    earlier: Earlier, now: Result, dataset: Dataset, plan: Plan, config: Config
) -> Changes | None:
    changes = _compared(earlier, now, on_earlier_clock(dataset, earlier.result), plan)
    changes = like_for_like(changes, now, earlier.result, dataset)
    if changes and config.may_meet_other_jobs and _is_another_table(changes, now):
        return None
    return changes


def _is_another_table(changes: Changes, now: Result) -> bool:
    """Rows cannot be matched where the columns differ. A few may match by chance."""
    if changes.rows_added is None:
        return bool(changes.load_faults)
    rows = now.data.rows_used
    return rows - changes.rows_added < min(rows, changes.rows_before) / 2


def _compared(earlier: Earlier, now: Result, dataset: Dataset, plan: Plan) -> Changes | None:
    """The earlier model meets each person as it knew them, and neither result names any."""
    before = {each.name: each for each in earlier.result.data.columns}
    private = {name for name, each in before.items() if each.reading.private} | set(dataset.private)
    # A numbered key may be a category on one night and a number on another.
    retyped = {
        n for n in before.keys() & dataset.columns if before[n].kind != dataset.columns[n].kind
    }
    if not (private or retyped):
        return compare(now, dataset, plan, earlier)
    columns = dict(dataset.columns)
    for name in private & set(before) & set(columns):
        columns[name] = _as_before(columns[name], before[name], earlier.model)
    for name in retyped - private:
        columns[name] = _of_earlier_kind(columns[name], before[name])
    as_before = replace(dataset, table=replace(dataset.table, columns=columns))
    if any(columns[name].kind != column.kind for name, column in dataset.columns.items()):
        plan = replace(plan, keys=row_keys(as_before.modelled))
    earlier = replace(earlier, result=withheld_result(earlier.result, private))
    return compare(withheld_result(now, private), as_before, plan, earlier)


def _as_before(column: Column, before: ColumnSummary, model: Predictor | None) -> Column:
    if column.kind != "category":
        return column
    plain = replace(column, levels=column.plain_levels or column.levels)
    if before.kind == "number":
        return _as_numbers(plain, before) or column
    known = model.hashed_levels.get(column.name) if model else None
    if not (model and model.key and known):
        return plain
    each_level = replace(plain, values=np.arange(len(plain.levels), dtype=np.int32))
    matched = on_known_hashes(each_level, known, model.key)
    hashes = tuple(matched.levels[code] for code in matched.values)
    return replace(plain, levels=hashes, plain_levels=plain.levels)


def _of_earlier_kind(column: Column, before: ColumnSummary) -> Column:
    if (before.kind, column.kind) == ("number", "category"):
        return _as_numbers(column, before) or column
    if (before.kind, column.kind) == ("category", "number") and _numbers_in(before.levels):
        labels = as_category(column)
        return labels if before.levels.keys() & labels.levels else column
    return column


def _as_numbers(column: Column, before: ColumnSummary) -> Column | None:
    if (numbers := _numbers_in(column.levels)) is None:
        return None
    return Column(before.reading, np.array([*numbers, np.nan])[column.values])


def _numbers_in(levels: Iterable[str]) -> list[float] | None:
    """None unless all are plain numbers: 1.4K would not be known again as 1400."""
    try:
        return list(map(float, levels))
    except ValueError:
        return None
