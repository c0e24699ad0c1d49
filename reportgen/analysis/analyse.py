"""From tuned models to everything that the report says about them."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np

from reportgen.analysis import data_charts, model_charts
from reportgen.analysis.accuracy import measure_accuracy
from reportgen.analysis.beyond_limits import last_measured, likely_values
from reportgen.analysis.contrasts import Probe
from reportgen.analysis.covariance import Covariance
from reportgen.analysis.describe import correlator, describe
from reportgen.analysis.effects import Explainer
from reportgen.analysis.final import predictor_for
from reportgen.analysis.focus import Inquiry, in_agreement
from reportgen.analysis.headline import headline_of
from reportgen.analysis.held_out import Predicted, held_out
from reportgen.analysis.hidden_groups import hidden_groups
from reportgen.analysis.importance import importance_of
from reportgen.analysis.inference import CoefficientTable, coefficient_table
from reportgen.analysis.leaks import find_leak
from reportgen.analysis.probabilities import calibration, probability_interval
from reportgen.analysis.ranges import calibrate_interval
from reportgen.analysis.residuals import residuals_of
from reportgen.analysis.sampling import spread_out
from reportgen.analysis.scores import model_results
from reportgen.analysis.skill import measure_skill
from reportgen.analysis.uncertainty import Uncertainty
from reportgen.analysis.working_range import with_the_band
from reportgen.config.schema import Intervals
from reportgen.core.charts import Charts, Points
from reportgen.core.days import SECONDS_IN_A_DAY, days_from_1970
from reportgen.core.drivers import EffectsModel
from reportgen.core.measurements import Measurements
from reportgen.core.result import DataSummary, Result
from reportgen.core.table import Arrangement, Dataset
from reportgen.core.terms import STEP_FROM, Term
from reportgen.models.interval import Interval
from reportgen.models.plan import Plan
from reportgen.models.predictor import Predictor
from reportgen.models.refits import Refits
from reportgen.models.tuned import Comparison, TableFit, Tuned


@dataclass(frozen=True)
class Analysis:
    result: Result  # not yet judged
    charts: Charts
    measurements: Measurements
    predictor: Predictor
    unseen: Predicted  # the test rows, or the folds' held rows without any
    tables: list[Uncertainty]
    probe: Probe | None  # the winner's own table, or else the effects' regression


def analyse(
    dataset: Dataset,
    plan: Plan,
    comparison: Comparison,
    refits: Refits,
    levels: Intervals,
    stamp: dict[str, Any],
) -> Analysis:
    """`stamp` is the run's id, time and library versions."""
    split, y, winner = plan.partition, dataset.y, comparison.winner
    correlate = correlator(dataset, plan)
    data, edges = describe(dataset, plan, correlate)
    covariance = Covariance.of(split, dataset.arrangement)
    uncertainties = [Uncertainty(each, covariance) for each in refits.tables]
    if covariance.kind == "HC3" and uncertainties:
        fullest = max(uncertainties, key=lambda each: each.table.linearised.rank)
        if (runs := hidden_groups(dataset, fullest)) is not None:
            covariance = Covariance("cluster", runs)
            uncertainties = [Uncertainty(each, covariance) for each in refits.tables]
    tables = [coefficient_table(each, dataset, levels.confidence) for each in uncertainties]

    def probe_of(table: TableFit, errors: Covariance = covariance) -> Probe:
        known = next((each for each in uncertainties if each.table is table), None)
        known = known if errors is covariance else None
        return Probe(known or Uncertainty(table, errors), levels.confidence)

    results, readable = model_results(comparison, y, plan), refits.readable
    explained = next(each.cv.explained for each in results if each.name == winner.name)
    final = None if winner is comparison.baseline else refits.final
    importance = importance_of(refits, explained, final.inputs if final else dataset.features)
    probe = probe_of(readable.table) if readable.table else None
    lean = {name: probe_of(table) for name, table in readable.lean.items()}
    explanation = Explainer(dataset, data, plan.structure, importance, final, probe, lean).explain()
    focus = added_variable = None
    if refits.focus:
        # Errors that are clustered by the focus itself would have nothing left to go by.
        is_key = covariance.key == refits.focus.column
        own = Covariance.of(split, Arrangement()) if is_key else covariance
        inquiry = Inquiry(refits.focus, dataset, data, partial(probe_of, errors=own))
        focus, added_variable = inquiry.answer()
        explanation = in_agreement(explanation, focus)
    ranked = _ranked_features(data, importance.by_column)

    held = held_out(winner, split, plan.structure)
    guessed = held_out(comparison.baseline, split, plan.structure)
    inputs = [name for name in ranked if name in refits.final.inputs]
    interval = _interval(winner, held.folded, dataset, inputs, plan, levels.prediction)

    result = Result(
        **stamp,
        data=data,
        split=split.summary,
        structure=plan.structure,
        best=winner.name,
        choice=comparison.choice,
        models=results,
        terms=_terms(comparison, tables),
        inference=[each.inference for each in tables],
        accuracy=measure_accuracy(
            winner.fitted(), interval, held, guessed, dataset, plan, levels, inputs or ranked
        ),
        importance_method=importance.method,
        importance_lacks_a_row=importance.lacks_a_row,
        drivers=explanation.drivers,
        effects_model=_effects_model(refits, covariance),
        focus=focus,
        headline=headline_of(held, guessed, refits, dataset, plan),
    )
    read = {name for each in comparison.contenders if each.fit for name in each.fit.inputs}
    measurements = Measurements(
        skill=measure_skill(held, guessed, y, plan, refits.repeated),
        edges=edges,
        leak=find_leak(dataset, data, read),
        residuals=residuals_of(winner, held.folded, interval, dataset, split, ranked),
        age_in_days=age_in_days(dataset, result.created),
    )
    unseen, models = held.reported, comparison.contenders
    drawn, errors = spread_out(len(unseen.rows)), y[unseen.rows] - unseen.values
    leverage = next((t.leverage for t in tables if t.inference is result.main_table), None)
    shown = models[0] if winner is comparison.baseline else winner
    winner_first = sorted(models, key=lambda model: model is not winner)
    times, is_binary = split.times, plan.structure.target_kind == "binary"
    charts = Charts(
        target=data_charts.histogram(y),
        features=data_charts.feature_panels(dataset, data, ranked, is_binary),
        correlations=data_charts.correlations(data, correlate),
        paths=model_charts.coefficient_paths(models, split.train),
        standardised=model_charts.standardised_coefficients(winner_first, split.train),
        losses=model_charts.loss_curves(models),
        effects=explanation.curves,
        predicted=Points(x=unseen.values[drawn].tolist(), y=y[unseen.rows[drawn]].tolist()),
        residuals=data_charts.histogram(errors),
        quantiles=model_charts.normal_quantiles(errors),
        leverage=leverage,
        added_variable=added_variable,
        learning=refits.learning,
        timeline=None if times is None else model_charts.timeline(times, y, winner.predicted),
        fitted=model_charts.fitted_curves(models, dataset),
        surface=model_charts.fitted_surface(shown, dataset),
        calibration=calibration(y[unseen.rows], unseen.values, levels.confidence)
        if is_binary
        else None,
    )
    predictor = predictor_for(winner.name, refits.final, interval, plan, data.source.steps)
    predictor = predictor.with_lack_of_fit(result.inference)
    fair = (each for each in refits.tables if each.family is winner.family and not each.overstates)
    of_winner = next(map(probe_of, fair), probe)
    if of_winner and of_winner.censoring:  # its means would contradict the predictions
        of_winner = None
    return Analysis(result, charts, measurements, predictor, unseen, uncertainties, of_winner)


def _interval(
    winner: Tuned,
    folded: Predicted,
    dataset: Dataset,
    inputs: list[str],
    plan: Plan,
    level: float,
) -> Interval:
    actual = dataset.y[folded.rows]
    if plan.structure.target_kind == "binary":
        return probability_interval(actual, folded.values, level)
    columns = [dataset.columns[name] for name in inputs]
    response, groups = winner.candidate.response, plan.partition.groups
    target = dataset.columns[dataset.target]
    actual = likely_values(target.take(folded.rows), folded.values, plan.structure, response)
    interval = calibrate_interval(
        response, actual, folded.values, folded.rows, groups, columns, plan.structure, level
    )
    interval = with_the_band(interval, winner.fitted(), dataset, plan)
    below, above = (last_measured(target, side) for side in (-1, 1))
    return interval.model_copy(update={"unmeasured_below": below, "unmeasured_above": above})


def _effects_model(refits: Refits, covariance: Covariance) -> EffectsModel | None:
    readable = refits.readable
    if readable.table is None:
        return None
    setup = readable.table.family.setup
    dated = (term for term in readable.table.linearised.terms if term.kind == "time")
    settling = (name for each in readable.table.linearised.separation for name in each.columns)
    return EffectsModel(
        type=setup.type,
        name=setup.name if any(each is readable.table for each in refits.tables) else None,
        transform=readable.table.candidate.response.transform,
        covariance=covariance.kind,
        curves=readable.curves,
        pairs=readable.pairs,
        is_selected=readable.is_selected,
        rows=len(readable.table.fitted_rows),
        settled_by=list(dict.fromkeys(settling)),
        has_step=any(str(each.part).startswith(STEP_FROM) for each in dated),
        censoring=readable.table.linearised.censoring,
    )


def _ranked_features(data: DataSummary, importance: dict[str, float]) -> list[str]:
    features = [column for column in data.columns if column.role == "feature"]
    features.sort(key=lambda c: (-importance.get(c.name, 0), -np.nan_to_num(abs(c.correlation))))
    return [column.name for column in features]


def _terms(comparison: Comparison, tables: list[CoefficientTable]) -> list[Term]:
    """Those that are more than a column's own name."""
    terms = []
    for model in comparison.models:
        if coefficients := model.fit and model.fit.coefficients():
            terms += [term for term, _ in coefficients.terms]
    for table in tables:
        terms += table.terms
    return list({term.name: term for term in terms if term.kind != "number"}.values())


def age_in_days(dataset: Dataset, now: datetime) -> float | None:
    """In days. A date without a time of day lasts until its midnight."""
    if dataset.newest_instant is not None:
        return now.timestamp() / SECONDS_IN_A_DAY - dataset.newest_instant
    if (newest := dataset.newest_date) is None:
        return None
    today = days_from_1970(now)
    return today - (newest + 1 if newest % 1 == 0 else newest)
