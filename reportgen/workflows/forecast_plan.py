"""What a forecast will be of: its series, periods and inputs, found without fitting."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from reportgen.config.private import without_private_values
from reportgen.config.schema import Config
from reportgen.core.days import days_from_1970
from reportgen.core.errors import ConfigError
from reportgen.core.forecast import InputUse
from reportgen.core.result import Structure
from reportgen.core.table import Dataset
from reportgen.forecast.inputs import make_series
from reportgen.forecast.panel import Panel, make_panel
from reportgen.forecast.series import Series
from reportgen.search.target import check_forecast_target
from reportgen.workflows.forecast_doubt import doubts_about_adding
from reportgen.workflows.forecast_limits import limits_of_periods
from reportgen.workflows.journal import Journal
from reportgen.workflows.study import cores


@dataclass(frozen=True)
class PreparedForecast:
    config: Config
    dataset: Dataset = field(repr=False)
    panel: Panel
    series: Series
    limits: Structure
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
    now = days_from_1970(created)
    with journal.stage("Planning"), cores(config):
        panel = make_panel(dataset.dated, config.forecast, now, dataset.table.source.name)
        series, inputs = make_series(dataset.dated, panel, config.forecast.holidays)
        limits = limits_of_periods(config, dataset.dated, panel)
        series = replace(series, lower=limits.lower, upper=limits.upper)
    for line in doubts_about_adding(config, dataset.dated.nature):
        journal.tell(line)
    config = without_private_values(config, dataset.private, dataset.table.source.steps)
    return PreparedForecast(config, dataset, panel, series, limits, inputs, now)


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
        *doubts_about_adding(config, dated.nature),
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
