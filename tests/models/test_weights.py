"""Weights and exposure, from the rows that they leave out to the scores and `predict`."""

import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model, metrics

from reportgen.core.errors import ConfigError, DataError
from reportgen.models.catalogue import CONFIGURABLE_TYPES
from tests.models.tables import column, fitted, made_up, table_of
from tests.support import predict_to_frame, prepared_for, result_of, study_of

FEATURES = ["x", "z", "g"]
QUICK = {"random_forest": {"n_estimators": 10}, "gradient_boosting": {"max_iter": 30}}


def two_populations(rows=400):
    """Half of the rows count for next to nothing, and follow the opposite slope."""
    random = np.random.default_rng(0)
    x, counts = random.uniform(-1, 1, rows), np.arange(rows) % 2 == 0
    y = 5 + np.where(counts, 3, -3) * x + random.normal(0, 0.3, rows)
    return pd.DataFrame({"x": x, "w": np.where(counts, 500.0, 0.5), "y": y})


@pytest.mark.parametrize("kind", [k for k in CONFIGURABLE_TYPES if k not in ("curve", "logistic")])
def test_every_type_follows_the_rows_that_count(kind):
    model = {"type": kind, "params": QUICK.get(kind, {})}
    found, _ = study_of(two_populations(), models=[model], weights="w", target_kind="amount")
    predicted = predict_to_frame(found.predictor, pd.DataFrame({"x": [-0.7, 0.7]})).prediction
    assert predicted.to_list() == pytest.approx([2.9, 7.1], abs=0.6)
    assert [driver.column for driver in found.result.drivers] == ["x"]


@pytest.mark.parametrize("model", ["KNeighborsRegressor", {"type": "curve", "formula": "a * x"}])
def test_a_type_that_cannot_weight_is_refused(model):
    with pytest.raises(ConfigError, match="cannot weight its rows"):
        prepared_for(two_populations(), models=[model], weights="w")


@pytest.mark.parametrize("metric", ["rmse", "mae", "r2"])
def test_scores_and_the_baseline_equal_scikit_learn(metric):
    frame = made_up().assign(w=lambda f: 40 * f.w)
    config = {"target": "amount", "features": ["x", "z"], "weights": "w", "models": ["linear"]}
    split = prepared_for(frame, **config).plan.partition
    result = result_of(frame, cv={"metric": metric}, **config)
    score = {
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "r2": metrics.r2_score,
    }[metric]

    def scores(train, held):
        train, held = frame.iloc[train.rows], frame.iloc[held.rows]
        line = linear_model.LinearRegression().fit(train[["x", "z"]], train.amount, train.w)
        guess = np.full(len(held), np.average(train.amount, weights=train.w))
        predictions = line.predict(held[["x", "z"]]), guess
        return [score(held.amount, each, sample_weight=held.w) for each in predictions]

    folds = np.array([scores(fold.train, fold.held) for fold in split.folds])
    ours = [result.winner.cv.scores, result.baseline.cv.scores]
    assert np.array(ours) == pytest.approx(folds.T)
    tested = [getattr(model.test, metric) for model in (result.winner, result.baseline)]
    assert tested == pytest.approx(scores(split.train, split.test))


def test_a_weighted_lasso_and_auc_equal_scikit_learn():
    frame = made_up()
    config = {"weights": "w", "split": {"test_size": 0}}
    lasso = fitted(frame, "amount", "lasso", "~ x + z", {"alpha": 0.4}, **config).model("lasso")
    x = frame[["x", "z"]].to_numpy()
    spread = np.sqrt(np.diag(np.cov(x.T, aweights=frame.w, ddof=0)))
    expected = linear_model.Lasso(0.4, tol=1e-12).fit(x / spread, frame.amount, frame.w)
    assert list(lasso.coefficients.values()) == pytest.approx(expected.coef_ / spread)
    logistic = fitted(frame, "event", "logistic", "~ x", **config).winner
    auc = metrics.roc_auc_score(frame.event, frame.x, sample_weight=frame.w)
    assert logistic.train.auc == pytest.approx(auc)


def test_the_unit_of_the_weights_does_not_matter():
    frame = made_up(rows=200)
    first, second = (
        result_of(frame.assign(w=frame.w * unit), target="amount", features=FEATURES, weights="w")
        for unit in (1, 1024**2)
    )
    assert [m.cv.mean for m in first.models] == pytest.approx([m.cv.mean for m in second.models])


def test_the_range_holds_its_share_of_new_rows_whatever_their_weight():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=6000), "w": random.choice([1, 25], 6000)})
    frame["y"] = 3 * frame.x + random.normal(size=6000) / np.sqrt(frame.w)
    found, _ = study_of(frame[:2000], models=["linear"], weights="w")
    new = predict_to_frame(found.predictor, frame[2000:].drop(columns="w"))
    assert new.y.between(new.lower, new.upper).mean() == pytest.approx(0.9, abs=0.025)


@pytest.mark.parametrize(("key", "name"), [("weights", "w"), ("exposure", "e")])
def test_zero_and_blank_rows_are_left_out_and_counted(key, name):
    frame = made_up()
    frame.loc[:2, name], frame.loc[3:4, name], frame.loc[4:7, "claims"] = 0, np.nan, np.nan
    result = fitted(frame, "claims", "poisson", "~ x", **{key: name})
    (told,) = result.data.weighting
    assert (told.zero_rows, told.blank_rows, result.data.column("claims").missing) == (3, 1, 4)
    assert (result.data.rows_used, result.data.column(name).role) == (392, key)
    clean = fitted(frame[8:], "claims", "poisson", "~ x", **{key: name})
    assert column(table_of(result), "estimate") == column(table_of(clean), "estimate")


@pytest.mark.parametrize("key", ["weights", "exposure"])
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("z", r"cannot be negative, but row \d+ holds -"),
        ("g", "needs numbers"),
        ("none", "0 or blank in every row"),
        ("claims", "is the target"),
        ("firms", "Did you mean 'firm'"),
    ],
)
def test_a_column_that_cannot_weight_is_refused(key, name, message):
    with pytest.raises((ConfigError, DataError), match=message):
        prepared_for(made_up().assign(none=0), target="claims", **{key: name})


def test_auto_models_the_rate_and_predict_needs_the_exposure():
    frame = made_up(rows=800)
    scenarios = {"one": {"x": 3, "e": 1}, "ten": {"x": 3, "e": 10}, "usual": {"x": 3}}
    config = {"target": "claims", "features": FEATURES, "exposure": "e", "scenarios": scenarios}
    found, _ = study_of(frame, **config)
    result = found.result
    links = {model.name: model.link for model in result.contenders if model.name != "blend"}
    assert links == {"linear": None, "poisson": "log", "additive": "log", "lightgbm": "log"}
    assert all(model.cv.explained > 0.25 for model in result.contenders)
    one, ten, usual = result.scenarios
    assert ten.prediction == pytest.approx(10 * one.prediction)
    assert usual.prediction == pytest.approx(float(usual.inputs["e"]) * one.prediction, rel=1e-5)
    predicted = predict_to_frame(found.predictor, frame)
    assert predicted.prediction.sum() == pytest.approx(frame.claims.sum(), rel=0.02)
    odd = predict_to_frame(found.predictor, frame[:3].assign(e=[0, np.nan, -1]))
    assert odd.prediction.to_list() == pytest.approx([0, np.nan, np.nan], nan_ok=True)
    assert "no value" in odd.caution[2]
    with pytest.raises(DataError, match="'e'"):
        predict_to_frame(found.predictor, frame.drop(columns="e"))


def test_claims_of_0_and_1_with_an_exposure_are_counts():
    frame = made_up().assign(claims=lambda f: f.event)
    result = fitted(frame, "claims", "poisson", "~ x", exposure="e", split={"test_size": 0})
    assert result.structure.target_kind == "count"
    assert result.baseline.intercept == pytest.approx(frame.claims.sum() / frame.e.sum())
