"""A forecast against the previous run: how that one did, and whether the load looks wrong."""

from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.analysis.losses import Losses
from reportgen.core.findings import Changes, LoadFault
from reportgen.core.forecast import Combine
from reportgen.core.result import Result
from reportgen.forecast.panel import Panel, make_panel
from reportgen.forecast.review import Hindsight, is_of_the_same_series
from reportgen.workflows.forecast_plan import PreparedForecast
from reportgen.workflows.like_for_like import like_for_like


def with_hindsight(result: Result, earlier: Result, prepared: PreparedForecast) -> Result:
    before, forecast = earlier.forecast, result.forecast
    assert before is not None
    assert forecast is not None
    hindsight = None
    if is_of_the_same_series(before, forecast):
        hindsight = Hindsight(earlier, _combined_by(before.combine, prepared))
    comparable = hindsight is not None and before.combine == forecast.combine
    if prepared.config.may_meet_other_jobs and not (hindsight and hindsight.shares_its_past()):
        return result
    losses = _losses(result, earlier, prepared, hindsight)
    changes = _changes(result, earlier, comparable, losses)
    judged = like_for_like(changes, result, earlier, prepared.dataset)
    if judged is None or (judged.steps_changed and not (hindsight and hindsight.keeps_its_past())):
        return result.model_copy(update={"changes": judged})
    faults = judged.load_faults or (hindsight.faults() if hindsight else [])
    judged = judged.model_copy(update={"comparable": comparable, "load_faults": faults})
    planned = [name for name, use in before.inputs.items() if use in ("ahead", "partly")]
    learnt: dict[str, Any] = {
        "lost_plans": [name for name in planned if forecast.inputs.get(name) == "lagged"]
    }
    if hindsight and comparable:
        learnt["review"] = hindsight.review()
    if comparable and before.periods == forecast.periods and not judged.steps_changed:
        learnt["total_before"] = before.total.prediction
    forecast = forecast.model_copy(update=learnt)
    return result.model_copy(update={"forecast": forecast, "changes": judged})


def _combined_by(combine: Combine, prepared: PreparedForecast) -> Panel:
    """A bad load can itself turn an average into a total, and must not go unjudged for that."""
    dated, ahead = prepared.dataset.dated, prepared.config.forecast
    if combine == prepared.panel.combine:
        return prepared.panel
    assert dated is not None
    assert ahead is not None
    dated = replace(dated, nature="amount" if combine == "sum" else "unknown")
    return make_panel(dated, ahead, prepared.now, prepared.dataset.table.source.name)


def _losses(
    result: Result, earlier: Result, prepared: PreparedForecast, hindsight: Hindsight | None
) -> list[LoadFault]:
    dataset, new = prepared.dataset, None
    assert dataset.dated is not None
    has_target = ~dataset.dated.target.missing()
    if hindsight:
        first_new = hindsight.at[0] if hindsight.at else hindsight.panel.periods
        new = np.flatnonzero(hindsight.panel.period_of_row[has_target] >= first_new)
    times = np.nan_to_num(dataset.dated.days[has_target], nan=-np.inf)
    losses = Losses(result, earlier, dataset, new, times).find()
    if result.data.rows_used >= earlier.data.rows_used:  # then blank targets are a new plan
        losses = [each for each in losses if each.kind != "target"]
    return losses


def _changes(result: Result, earlier: Result, comparable: bool, faults: list[LoadFault]) -> Changes:
    names = [[column.name for column in each.data.columns] for each in (earlier, result)]
    return Changes(
        previous_run_id=earlier.run_id,
        previous_created=earlier.created,
        comparable=comparable,
        unchanged_input=earlier.data.fingerprint == result.data.fingerprint,
        rows_before=earlier.data.rows_used,
        rows_added=None,
        rows_removed=None,
        columns_added=[name for name in names[1] if name not in names[0]],
        columns_removed=[name for name in names[0] if name not in names[1]],
        levels_added={},
        levels_removed={},
        findings_before=[each.code for each in earlier.findings if each.severity != "info"],
        best_before=earlier.best,
        new_winner=False,
        accuracy=None,
        history=[],
        moved=[],
        drift_tested=False,
        shifts=[],
        live=None,
        load_faults=faults,
    )
