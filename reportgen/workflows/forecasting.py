"""The numbers of a forecast: series → backtests → findings → result."""

from datetime import datetime
from typing import Any

import numpy as np

from reportgen.analysis.analyse import age_in_days
from reportgen.analysis.withholding import withheld_result
from reportgen.checks.forecast import judge_forecast
from reportgen.core.forecast import Forecast
from reportgen.core.result import Result
from reportgen.forecast.backtest import Trials, run_trials
from reportgen.forecast.outlook import backtest_summary, paths, shown_periods
from reportgen.workflows.forecast_changes import with_hindsight
from reportgen.workflows.forecast_limits import guessed_limit_met
from reportgen.workflows.forecast_plan import PreparedForecast
from reportgen.workflows.forecast_result import describe_rows, scored_result
from reportgen.workflows.journal import Journal
from reportgen.workflows.study import cores


def study_forecast(
    prepared: PreparedForecast, stamp: dict[str, Any], earlier: Result | None, journal: Journal
) -> tuple[Result, Trials]:
    config, dataset = prepared.config, prepared.dataset
    with cores(config):
        with journal.stage("Backtesting"):
            trials = run_trials(prepared.series, config.intervals.prediction)
        with journal.stage("Analysing"):
            data, edges = describe_rows(dataset, prepared.inputs)
            result = scored_result(prepared, data, _forecast(prepared, trials), trials, stamp)
            result = withheld_result(result, dataset.private)
            if earlier and earlier.data.target == dataset.target:
                result = with_hindsight(result, earlier, prepared)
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
        guessed_limit=guessed_limit_met(prepared.config, prepared.limits, trials.upper[-1]),
    )
