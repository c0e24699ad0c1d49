"""The numbers of a forecast: rows → series → backtests → findings → result."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np

from reportgen.analysis.analyse import age_in_days
from reportgen.analysis.losses import Losses
from reportgen.analysis.withholding import withheld_result
from reportgen.checks.forecast import judge_forecast
from reportgen.config.private import without_private_values
from reportgen.config.schema import Config
from reportgen.core.errors import ConfigError
from reportgen.core.findings import Changes
from reportgen.core.forecast import Forecast, InputUse
from reportgen.core.result import Result
from reportgen.core.table import Dataset
from reportgen.forecast.backtest import Trials, run_trials
from reportgen.forecast.calendar import SECONDS_IN_A_DAY
from reportgen.forecast.inputs import make_series
from reportgen.forecast.outlook import backtest_summary, paths, shown_periods
from reportgen.forecast.panel import Panel, make_panel
from reportgen.forecast.review import Hindsight, is_comparable
from reportgen.forecast.series import Series
from reportgen.search.target import check_forecast_target
from reportgen.workflows.forecast_result import describe_rows, scored_result
from reportgen.workflows.journal import Journal
from reportgen.workflows.like_for_like import like_for_like
from reportgen.workflows.study import cores


@dataclass(frozen=True)
class PreparedForecast:
    config: Config
    dataset: Dataset = field(repr=False)
    panel: Panel
    series: Series
    inputs: dict[str, InputUse]
    now: float  # the local time, in days from 1970


def prepare_forecast(
    config: Config,
    dataset: Dataset,
    created: datetime,
    journal: Journal,
    estimators: Sequence[tuple[str, Any]] = (),
) -> PreparedForecast:
    """Everything that can be refused without fitting."""
    assert config.forecast is not None
    assert dataset.dated is not None
    if estimators:
        raise ConfigError("estimators: a forecast chooses among its own methods. Pass none.")
    check_forecast_target(config, dataset)
    now = (created.replace(tzinfo=None) - datetime(1970, 1, 1)).total_seconds() / SECONDS_IN_A_DAY
    with journal.stage("Planning"), cores(config):
        panel = make_panel(dataset.dated, config.forecast, now, dataset.table.source.name)
        series, inputs = make_series(dataset.dated, panel, config.forecast.holidays)
    config = without_private_values(config, dataset.private, dataset.table.source.steps)
    return PreparedForecast(config, dataset, panel, series, inputs, now)


def forecast_plan(config: Config, dataset: Dataset, texts: list[str]) -> str:
    """What `reportgen check` says. The names that a report would show are added to `texts`."""
    prepared = prepare_forecast(config, dataset, datetime.now(), Journal())
    panel, dated = prepared.panel, dataset.dated
    assert dated is not None
    texts += [dataset.target, *dataset.features, *map(" ".join, panel.keys[:100])]
    (unit, stride), coming = (
        panel.calendar.unit,
        panel.calendar.names(panel.numbers[panel.periods :]),
    )
    per = f" per {', '.join(each.name for each in dated.per)}" if dated.per else ""
    lines = [
        f"{dataset.table.source.name}: {dataset.rows_read:,} rows read, {len(dataset.y):,} used",
        f"{len(panel.keys):,} series{per}, every {f'{stride} {unit}s' if stride > 1 else unit} by "
        f"{dated.time}, as a {panel.combine}",
        f"forecasts {coming[0]} to {coming[-1]}",
    ]
    if panel.handling.unfinished:
        lines.append(f"unfinished, and so forecast: {panel.handling.unfinished_period}")
    for use, meaning in (
        ("ahead", "known ahead"),
        ("partly", "partly known"),
        ("lagged", "lags only"),
    ):
        if names := [name for name, each in prepared.inputs.items() if each == use]:
            lines.append(f"{meaning}: {', '.join(names)}")
    return "\n".join(lines)


def study_forecast(
    prepared: PreparedForecast, stamp: dict[str, Any], earlier: Result | None, journal: Journal
) -> tuple[Result, Trials]:
    config, dataset = prepared.config, prepared.dataset
    with cores(config):
        with journal.stage("Backtesting"):
            trials = run_trials(prepared.series, config.intervals.prediction)
        with journal.stage("Analysing"):
            data, edges = describe_rows(dataset, prepared.inputs)
            result = scored_result(
                config, dataset, data, _forecast(prepared, trials), trials, stamp
            )
            result = withheld_result(result, dataset.private)
            if earlier and earlier.data.target == dataset.target:
                result = _with_hindsight(result, earlier, prepared)
            age = _age(prepared, stamp["created"])
            return judge_forecast(result, edges, age, _days_past(prepared), config), trials


def _age(prepared: PreparedForecast, created: datetime) -> float:
    """Without a date column, the table is as new as the end of its last finished period."""
    if (age := age_in_days(prepared.dataset, created)) is not None:
        return age
    panel = prepared.panel
    return prepared.now - float(panel.calendar.starts(panel.numbers)[panel.periods])


def _days_past(prepared: PreparedForecast) -> float:
    """Since the end of the last period that is forecast."""
    panel = prepared.panel
    return prepared.now - float(panel.calendar.starts(panel.numbers[-1:] + 1)[0])


def _forecast(prepared: PreparedForecast, trials: Trials) -> Forecast:
    panel, dated, ahead = prepared.panel, prepared.dataset.dated, prepared.config.forecast
    assert dated is not None
    assert ahead is not None
    level = prepared.config.intervals.prediction
    overall, series = paths(panel, trials, level)
    past, coming = np.split(panel.numbers, [panel.periods])
    unit, stride = panel.calendar.unit
    return Forecast(
        time=dated.time,
        per=[column.name for column in dated.per],
        unit=unit,
        stride=stride,
        season=prepared.series.rhythm.season,
        combine=panel.combine,
        level=level,
        holidays=ahead.holidays,
        inputs=prepared.inputs,
        first_period=panel.first_period,
        past_periods=panel.calendar.names(past[-shown_periods(panel) :]),
        periods=panel.calendar.names(coming),
        overall=overall,
        series=series,
        handling=panel.handling,
        backtest=backtest_summary(panel, trials),
    )


def _with_hindsight(result: Result, earlier: Result, prepared: PreparedForecast) -> Result:
    dataset, panel, forecast = prepared.dataset, prepared.panel, result.forecast
    assert forecast is not None
    assert earlier.forecast is not None
    assert dataset.dated is not None
    has_target = ~dataset.dated.target.missing()
    comparable, new, faults = is_comparable(earlier.forecast, forecast), None, []
    hindsight = Hindsight(earlier, panel) if comparable else None
    if prepared.config.may_meet_other_jobs and not (hindsight and hindsight.shares_its_past()):
        return result
    if hindsight:
        forecast = forecast.model_copy(update={"review": hindsight.review()})
        faults = hindsight.faults()
        first_new = hindsight.at[0] if hindsight.at else panel.periods
        new = np.flatnonzero(panel.period_of_row[has_target] >= first_new)
    times = np.nan_to_num(dataset.dated.days[has_target], nan=-np.inf)
    losses = Losses(result, earlier, dataset, new, times).find()
    if result.data.rows_used >= earlier.data.rows_used:  # then blank targets are a new plan
        losses = [each for each in losses if each.kind != "target"]
    planned = [name for name, use in earlier.forecast.inputs.items() if use in ("ahead", "partly")]
    lost = [name for name in planned if forecast.inputs.get(name) == "lagged"]
    forecast = forecast.model_copy(update={"lost_plans": lost})
    names = [[column.name for column in each.data.columns] for each in (earlier, result)]
    changes = Changes(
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
        load_faults=losses or faults,
    )
    judged = like_for_like(changes, result, earlier, dataset)
    if judged is None or judged.steps_changed:
        return result.model_copy(update={"changes": judged})
    if comparable and earlier.forecast.periods == forecast.periods:
        forecast = forecast.model_copy(update={"total_before": earlier.forecast.total.prediction})
    return result.model_copy(update={"forecast": forecast, "changes": judged})
