import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn import metrics

from reportgen.core.errors import ConfigError
from tests.support import (
    alarms,
    finding,
    linear_table,
    predict_to_frame,
    prepared_for,
    result_of,
    study_of,
)


def events(rows=1500, shift=-3.0, words=("No", "Yes")):
    frame, random = linear_table(rows=rows), np.random.default_rng(1)
    happened = random.random(rows) < 1 / (1 + np.exp(-shift - 2 * frame.x0 + frame.x1))
    return frame.assign(y=np.where(happened, words[1], words[0]))


@pytest.mark.parametrize(
    ("words", "shift", "options", "event"),
    [
        (("No", "Yes"), 2, {}, "Yes"),
        ((False, True), 2, {}, "1"),
        ((0, 1), 2, {}, "1"),
        (("아니오", "예"), 2, {}, "예"),
        (("stayed", "left"), -2, {}, "left"),
        ((3, 7), 2, {}, "3"),
        (("stayed", "left"), -2, {"event": "Stayed"}, "stayed"),
    ],
)
def test_the_event_is_yes_or_else_the_rarer_value(words, shift, options, event):
    frame = events(200, shift, words)
    prepared = prepared_for(frame, columns={"y": options}, models=["linear"])
    assert (prepared.plan.structure.target_kind, prepared.plan.structure.event) == ("binary", event)
    spelled = frame.y.astype(int) if frame.y.dtype == bool else frame.y
    assert list(prepared.dataset.y) == list(spelled.astype(str) == event)


def test_logistic_regression_is_statsmodels_and_its_scores_are_scikit_learns():
    frame = events().assign(g=["a", "b", "b"] * 500)
    found, _ = study_of(frame)
    result, happened = found.result, (frame.y == "Yes").astype(float)
    x = sm.add_constant(frame[["x0", "x1", "x2"]].assign(g=(frame.g == "a").astype(float)))
    fit, table = sm.Logit(happened, x).fit(disp=0), result.main_table
    assert (result.best, result.choice.metric, table.link) == ("logistic", "log_loss", "logit")
    for name, expected in {"estimate": fit.params, "std_error": fit.bse, "t": fit.tvalues}.items():
        assert [getattr(term, name) for term in table.terms] == pytest.approx(list(expected), 1e-4)
    assert [term.p_value for term in table.terms] == pytest.approx(list(fit.pvalues), abs=1e-4)
    assert (table.r2, table.aic, table.bic) == pytest.approx((fit.prsquared, fit.aic, fit.bic))

    unseen, scores = found.analysis.unseen, result.accuracy.scores
    pair = happened[unseen.rows], unseen.values
    expected = (
        metrics.log_loss(*pair),
        metrics.brier_score_loss(*pair),
        metrics.roc_auc_score(*pair),
    )
    assert (scores.log_loss, scores.brier, scores.auc) == pytest.approx(expected)
    low, high = result.accuracy.intervals["auc"]
    assert low < scores.auc < high < 1
    assert not alarms(result)
    assert [each.column for each in result.drivers if each.shape] == ["x0", "x1"]


def test_every_fold_has_its_share_of_a_rare_event():
    prepared = prepared_for(events(500, shift=-5.5))
    split, y = prepared.plan.partition, prepared.dataset.y
    counts = [y[fold.held.rows].sum() for fold in split.folds]
    assert max(counts) - min(counts) <= 1
    assert y[split.test.rows].sum() == pytest.approx(y.sum() / 5, abs=1)


@pytest.mark.parametrize("model", ["linear", "logistic", "additive", "kernel", "lightgbm"])
def test_any_model_gives_probabilities(model):
    frame = events(3000, shift=-5)
    found, _ = study_of(frame, models=[model])
    predicted = predict_to_frame(found.predictor, pd.concat([frame, frame.assign(x0=50)]))
    ordered = predicted[["lower", "prediction", "upper"]].assign(top=1).to_numpy()
    assert (np.diff(ordered, prepend=0) >= 0).all()
    assert found.result.accuracy.scores.auc > 0.88
    if model != "linear":
        assert found.result.winner.cv.mean < 0.75 * found.result.baseline.cv.mean
        assert predicted.prediction[:3000].mean() == pytest.approx((frame.y == "Yes").mean(), 0.2)


def test_a_perfect_split_is_named():
    frame = linear_table().assign(y=lambda table: table.x0 > 0)
    result = result_of(frame, models=["logistic"])
    assert finding(result, "not_converged").variant == "separated_by"
    assert [table.type for table in result.inference] == ["linear"]


def bounded(kind):
    frame, random = linear_table(rows=600), np.random.default_rng(2)
    signal = frame.y - 20
    return frame.assign(
        y={
            "count": random.poisson(np.exp(signal / 3)),
            "number": np.maximum(signal, 0),
            "share": np.clip(80 + 6 * signal, 0, 100),
        }[kind]
    )


@pytest.mark.parametrize("models", [["auto"], ["linear"]])
@pytest.mark.parametrize("kind", ["count", "number", "share"])
def test_predictions_and_ranges_stay_within_the_targets_limits(kind, models):
    frame = bounded(kind)
    found, _ = study_of(frame, models=models)
    far = pd.concat([frame, frame.assign(x0=-40), frame.assign(x0=40)])
    predicted = predict_to_frame(found.predictor, far)
    assert (found.result.structure.target_kind, found.result.structure.lower) == (kind, 0)
    assert min(predicted.lower.min(), found.analysis.unseen.values.min()) >= 0
    assert (predicted.lower <= predicted.prediction).all()
    assert (predicted.prediction <= predicted.upper).all()
    assert kind != "share" or predicted.upper.max() <= 100


def test_the_kind_can_be_overruled():
    frame = bounded("share")
    found, _ = study_of(frame, models=["linear"], target_kind="number")
    assert predict_to_frame(found.predictor, frame).prediction.max() > 100
    assert (
        result_of(events(words=(0, 1)), models=["linear"], target_kind="number").choice.metric
        == "rmse"
    )
    assert result_of(linear_table(), models=["linear"], target_kind="share").structure.upper == 100


@pytest.mark.parametrize(
    ("frame", "config", "message"),
    [
        (linear_table(), {"target_kind": "binary"}, "exactly two values"),
        (linear_table() - 20, {"target_kind": "count"}, "counts stop at 0"),
        (events(), {"target_kind": "number"}, "holds words"),
        (events(), {"columns": {"y": {"event": "Yess"}}}, "Did you mean 'Yes'"),
        (events(), {"cv": {"metric": "mape"}}, "says nothing of a target with two values"),
        (linear_table(), {"gate": {"min": {"auc": 0.8}}}, "needs a target of two values"),
        (linear_table(), {"models": ["logistic"]}, "needs a target of two values"),
    ],
)
def test_what_does_not_suit_the_target_is_refused(frame, config, message):
    with pytest.raises(ConfigError, match=message):
        prepared_for(frame, **config)


def outcomes(seed=0, rows=600, values=(0, 1)):
    frame = linear_table(seed, rows)
    happened = 2 * frame.x0 + np.random.default_rng(seed + 100).logistic(size=rows) > 0
    return frame.assign(y=np.where(happened, values[1], values[0]))


def test_a_rare_level_without_an_event_is_not_ruled_out():
    frame = outcomes().assign(g=["z"] * 4 + ["a", "b"] * 298)
    frame.loc[:3, "y"] = 0
    found, _ = study_of(frame, models=["logistic"])
    assert predict_to_frame(found.predictor, frame[:1].assign(x0=0)).prediction[0] > 0.1
    assert [table.type for table in found.result.inference] == ["logistic", "linear"]


def test_a_straight_line_alone_is_not_judged_by_log_loss():
    results = [result_of(outcomes(seed), models=["linear"]) for seed in range(6)]
    assert {(result.best, result.choice.metric) for result in results} == {("linear", "rmse")}


def test_the_event_stays_when_the_other_value_becomes_the_rarer():
    frame = outcomes(values=("lost", "won"))
    won, lost = frame[frame.y == "won"], frame[frame.y == "lost"]
    _, earlier = study_of(pd.concat([won[:199], lost[:201]]), models=["logistic"])
    result = study_of(pd.concat([won[:204], lost[:201]]), earlier, models=["logistic"])[0].result
    assert (result.structure.event, result.changes.rows_added) == ("won", 5)


@pytest.mark.parametrize("values", [(0, 1), (1, 2), (-1, 1)])
def test_a_target_that_was_a_plain_number_yesterday_raises_no_alarm(values):
    frame = outcomes(values=values)
    _, earlier = study_of(frame[:500], models=["linear"], target_kind="number")
    result = study_of(frame, earlier, models=["logistic"])[0].result
    assert (result.structure.event, alarms(result)) == ("1", set())
    assert (result.changes is not None) == (values == (0, 1))


@pytest.mark.parametrize(
    ("name", "upper"),
    [("market_share", 100), ("pct poor", 100), ("share_price", None), ("growth %", None)],
)
def test_only_a_shares_name_makes_it_one(name, upper):
    frame = linear_table(weights=(1, 1)).rename(columns={"y": name})
    assert prepared_for(frame, target=name).plan.structure.upper == upper


@pytest.mark.parametrize(
    ("name", "upper"),
    [
        ("growth_pct", None),
        ("pctChange", None),
        ("inflation_pct", None),
        ("share_growth", None),
        ("conversion_pct", 1),
        ("interest_only_share", 1),
        ("변동금리_비중", 1),
    ],
)
def test_a_change_is_no_share_though_it_stops_just_short_of_one(name, upper):
    frame = linear_table(rows=400)
    frame[name] = (frame.pop("y").rank() / 404).round(2)
    assert prepared_for(frame, target=name).plan.structure.upper == upper


def test_a_pile_at_a_hundred_outweighs_a_word_for_change():
    frame = linear_table(rows=400)
    frame["climate_change_pct"] = (frame.pop("y").rank() / 3.6).clip(upper=100).round(1)
    assert prepared_for(frame, target="climate_change_pct").plan.structure.upper == 100
