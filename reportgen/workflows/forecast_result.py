"""A forecast in the fields that every result has. All its scores are those of the backtests."""

from typing import Any

import numpy as np

from reportgen.analysis.describe import data_summary, level_facts, number_facts
from reportgen.analysis.scores import metrics_for, scores_of
from reportgen.config.schema import Config
from reportgen.core.forecast import BLENDED, LAST_SEASON, Forecast, InputUse
from reportgen.core.headline import Headline
from reportgen.core.measurements import Edge
from reportgen.core.reading import ColumnReading
from reportgen.core.record import BASELINE
from reportgen.core.result import (
    Accuracy,
    Choice,
    ColumnSummary,
    CrossValidated,
    DataSummary,
    ModelResult,
    Result,
    SplitSummary,
    Structure,
)
from reportgen.core.table import Column, Dataset
from reportgen.features.identity import row_keys
from reportgen.features.profile import profile_of
from reportgen.forecast.backtest import Trials
from reportgen.forecast.gaps import known_mean
from reportgen.workflows.forecast_plan import PreparedForecast

USED: tuple[InputUse, ...] = ("ahead", "partly", "lagged")


def describe_rows(dataset: Dataset, inputs: dict[str, InputUse]) -> tuple[DataSummary, list[Edge]]:
    dated = dataset.dated
    assert dated is not None
    columns, edges = [], []
    for use in dataset.uses:
        name, facts = use.reading.name, {}
        used = use.role in ("target", "feature") and inputs.get(name, USED[0]) in USED
        column = dataset.columns.get(name)
        if column and column.kind == "category":
            facts = level_facts(column)
        elif column and column.kind != "text" and (profile := profile_of(column)):
            facts = number_facts(profile, with_mean=column.kind == "number")
            edges += profile.edges if name == dataset.target or (used and name in inputs) else []
        known = {"kind": use.reading.kind, "role": use.role, "missing": use.missing}
        columns.append(ColumnSummary(name=name, used=used, reading=use.reading, **known, **facts))
    time = Column(ColumnReading(name=dated.time, kind="date"), dated.days)
    public = [each for each in dated.inputs if not each.reading.private]
    keys = row_keys([time, dated.target, *dated.per, *public])
    return data_summary(dataset, keys, columns), edges


def scored_result(
    prepared: PreparedForecast,
    data: DataSummary,
    forecast: Forecast,
    trials: Trials,
    stamp: dict[str, Any],
) -> Result:
    config, dataset, limits = prepared.config, prepared.dataset, prepared.limits
    assert dataset.dated is not None
    structure = Structure(
        target_kind=limits.target_kind,
        lower=limits.lower,
        upper=limits.upper,
        time=forecast.time,
        time_parts=list(dataset.dated.time_parts),
        groups=next(iter(forecast.per), None),
        group_count=len({each.key[0] for each in forecast.series if each.key}),
    )
    models = {name: _model(name, trials, structure, forecast) for name in trials.forecasts}
    split = SplitSummary(
        method="time",
        reason="asked",
        column=forecast.time,
        seed=config.split.seed,
        train_rows=data.rows_used,
        test_rows=0,
        folds=len(forecast.backtest.origins),
        folds_asked=len(forecast.backtest.origins),
        too_small_to_test=False,
        test_from=None,
        undated_rows=forecast.handling.undated_rows,
        repeated_rows=0,
        repeats_excessive=False,
    )
    return Result(
        **stamp,
        data=data,
        split=split,
        structure=structure,
        best=trials.best,
        choice=Choice(metric="mae", leader=min(models, key=lambda k: models[k].cv.mean), tied=[]),
        models=list(models.values()),
        terms=[],
        inference=[],
        accuracy=_accuracy(config, trials, models),
        headline=_headline(models[trials.best], models[forecast.backtest.naive], trials),
        importance_method="loss",
        drivers=[],
        forecast=forecast,
    )


def _model(name: str, trials: Trials, structure: Structure, forecast: Forecast) -> ModelResult:
    tested = np.isfinite(trials.actual)
    actual, errors = trials.actual[tested], trials.forecasts[name] - trials.actual
    scores = scores_of(actual, trials.forecasts[name][tested], None, metrics_for(structure, actual))
    by_origin = known_mean(np.abs(errors[:-1]), axis=(1, 2))
    guessed = known_mean((trials.forecasts[BASELINE] - trials.actual) ** 2, axis=None)
    cv = CrossValidated(
        metric="mae",
        scores=by_origin.tolist(),
        mean=scores.mae,
        std=np.nanstd(by_origin),
        rmse=scores.rmse,
        explained=1 - np.divide(scores.mse, guessed),
    )
    params = forecast.backtest.weights if name == BLENDED else {}
    return ModelResult(
        name=name, type=name, status="ok", params=params, cv=cv, search=[], test=scores
    )


def _headline(best: ModelResult, naive: ModelResult, trials: Trials) -> Headline:
    assert best.test is not None
    return Headline(
        basis="cv",
        rows=int(np.isfinite(trials.actual).sum()),
        **best.test.model_dump(include={"mae", "rmse", "r2"}),
        rule="last_season" if naive.name == LAST_SEASON else "last_value",
        rule_mae=naive.cv.mean,
        rule_rmse=naive.cv.rmse,
    )


def _accuracy(config: Config, trials: Trials, models: dict[str, ModelResult]) -> Accuracy:
    tested = np.isfinite(trials.actual)
    scores, baseline = models[trials.best].test, models[BASELINE].test
    assert scores is not None
    assert baseline is not None
    now = [each[-1].ravel() for each in (trials.lower, trials.chosen, trials.upper)]
    middle = np.argsort(now[1])[len(now[1]) // 2]
    lower, prediction, upper = (float(each[middle]) for each in now)
    return Accuracy(
        basis="cv",
        rows=int(tested.sum()),
        scores=scores,
        intervals={},
        confidence=config.intervals.confidence,
        bias=(trials.chosen - trials.actual)[tested].mean(),
        baseline_mae=baseline.mae,
        baseline_rmse=baseline.rmse,
        prediction_level=config.intervals.prediction,
        radius=(upper - lower) / 2,
        typical_range=(lower, prediction, upper),
        coverage=trials.inside[tested].mean(),
        coverage_error=_coverage_error(trials),
        range_follows_prediction=True,
        segments=[],
        worst=[],
    )


def _coverage_error(trials: Trials) -> float:
    """Backtests overlap, so only those a horizon apart count as separate evidence."""
    by_origin = known_mean(np.where(np.isfinite(trials.actual), trials.inside, np.nan), axis=(1, 2))
    separate = np.ptp(trials.origins) / trials.actual.shape[2]
    return float(np.nanstd(by_origin) / np.sqrt(np.clip(separate, 1, len(by_origin))))
