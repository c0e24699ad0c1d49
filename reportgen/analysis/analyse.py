"""From tuned models to everything that the report says about them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from reportgen.analysis import data_charts, model_charts
from reportgen.analysis.accuracy import measure_accuracy
from reportgen.analysis.describe import correlator, describe
from reportgen.analysis.effects import explain
from reportgen.analysis.final import predictor_for, refit_on_all_rows
from reportgen.analysis.held_out import Predicted, held_out
from reportgen.analysis.importance import importance_of, is_additive
from reportgen.analysis.inference import coefficient_tables
from reportgen.analysis.leaks import find_leak
from reportgen.analysis.residuals import residuals_of
from reportgen.analysis.sampling import spread_out
from reportgen.analysis.scores import model_results
from reportgen.analysis.skill import measure_skill
from reportgen.config.schema import Config
from reportgen.core.charts import Charts, Points
from reportgen.core.measurements import Measurements
from reportgen.core.result import Choice, DataSummary, Result
from reportgen.core.table import Dataset
from reportgen.core.terms import Term
from reportgen.models.catalogue import BASELINE
from reportgen.models.fit import Fit, LinearFit
from reportgen.models.plan import Plan
from reportgen.models.predictor import Predictor
from reportgen.models.tuned import Tuned


@dataclass(frozen=True)
class Analysis:
    result: Result  # not yet judged
    charts: Charts
    measurements: Measurements
    predictor: Predictor
    unseen: Predicted  # the test rows, or the folds' held rows without any


def analyse(
    config: Config,
    dataset: Dataset,
    plan: Plan,
    models: list[Tuned],
    winner: Tuned,
    choice: Choice,
    stamp: dict[str, Any],
) -> Analysis:
    """`stamp` is the run's id, time and library versions."""
    split, y = plan.partition, dataset.y
    correlate = correlator(dataset, split.everything, plan.recipe)
    data, edges = describe(dataset, split.everything, plan.recipe, plan.keys, correlate)
    fits = {model.name: model.fit for model in models if isinstance(model.fit, Fit)}
    tables = coefficient_tables(models, dataset, split, plan.recipe, config.intervals.confidence)
    own_table = next((t.inference for t in tables if t.inference.model == winner.name), None)

    fit, held, guessed = fits[winner.name], held_out(winner, split), held_out(models[-1], split)
    accuracy = measure_accuracy(fit, held, guessed, dataset, split, config.intervals)
    final = refit_on_all_rows(winner, split)
    importance = importance_of(winner, fit, final, split)
    drivers, effects = explain(final, importance, dataset, data, own_table)
    ranked = _ranked_features(data, importance)

    result = Result(
        **stamp,
        data=data,
        split=split.summary,
        best=winner.name,
        choice=choice,
        models=model_results(models, split, config.cv.metric),
        terms=_terms(list(fits.values()), [term for each in tables for term in each.terms]),
        inference=[each.inference for each in tables],
        accuracy=accuracy,
        importance_method="share" if is_additive(final) else "permutation",
        drivers=drivers,
    )
    measurements = Measurements(
        skill=measure_skill(held, guessed, split, config.cv.metric),
        edges=edges,
        leak=find_leak(dataset, data),
        residuals=residuals_of(winner, fit, held.folded, dataset, split, ranked),
        age_in_days=_age(dataset.newest_date, result.created),
    )
    unseen = held.reported
    drawn, errors = spread_out(len(unseen.rows)), y[unseen.rows] - unseen.values
    leverage = next((t.leverage for t in tables if t.inference is result.main_table), None)
    shown = winner if winner.name != BASELINE else models[0]
    times = split.times
    charts = Charts(
        target=data_charts.histogram(y),
        features=data_charts.feature_panels(dataset, data, ranked),
        correlations=data_charts.correlations(data, correlate),
        paths=model_charts.coefficient_paths(models, split.train),
        standardised=model_charts.standardised_coefficients(models, split.train),
        losses=model_charts.loss_curves(models),
        effects=effects,
        predicted=Points(x=unseen.values[drawn].tolist(), y=y[unseen.rows[drawn]].tolist()),
        residuals=data_charts.histogram(errors),
        quantiles=model_charts.normal_quantiles(errors),
        leverage=leverage,
        learning=model_charts.learning_curve(winner, split, config.cv.metric),
        timeline=None if times is None else model_charts.timeline(times, y, winner.predicted),
        fitted=model_charts.fitted_curves(models, dataset),
        surface=model_charts.fitted_surface(shown, dataset),
    )
    predictor = predictor_for(winner.name, final, dataset, data, accuracy)
    return Analysis(result, charts, measurements, predictor, unseen)


def _ranked_features(data: DataSummary, importance: dict[str, float]) -> list[str]:
    features = [column for column in data.columns if column.role == "feature"]
    features.sort(key=lambda c: (-importance.get(c.name, 0), -np.nan_to_num(abs(c.correlation))))
    return [column.name for column in features]


def _terms(fits: list[Fit], in_tables: list[Term]) -> list[Term]:
    """Those that are more than a column's own name."""
    terms = [term for fit in fits if isinstance(fit, LinearFit) for term in fit.design.terms]
    return list({term.name: term for term in terms + in_tables if term.kind != "number"}.values())


def _age(newest: float | None, now: datetime) -> float | None:
    """In days. A date without a time of day lasts until its midnight."""
    if newest is None:
        return None
    today = (now.replace(tzinfo=None) - datetime(1970, 1, 1)).total_seconds() / 86_400
    return today - (newest + 1 if newest % 1 == 0 else newest)
