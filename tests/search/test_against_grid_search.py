"""The fast search must give what GridSearchCV gives over a Pipeline."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import ensemble, linear_model
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, KFold, TimeSeriesSplit, train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler

from tests.support import linear_table, result_of

SCORING = {
    "mse": "neg_mean_squared_error",
    "rmse": "neg_root_mean_squared_error",
    "mae": "neg_mean_absolute_error",
    "mape": "neg_mean_absolute_percentage_error",
    "r2": "r2",
}
TIGHT = {"tol": 1e-12, "max_iter": 100_000}
FAMILIES = {
    "linear": (linear_model.LinearRegression(tol=1e-12), {}, 1e-8),
    "ridge": (linear_model.Ridge(), {"alpha": [0.01, 1, 100]}, 1e-8),
    "lasso": (linear_model.Lasso(**TIGHT), {"alpha": [0.003, 0.1, 1]}, 1e-5),
    "elasticnet": (
        linear_model.ElasticNet(**TIGHT),
        {"alpha": [0.01, 0.5], "l1_ratio": [0.2, 0.9]},
        1e-5,
    ),
}


def oracle(frame, model, grid, metric="rmse", folds=5, seed=42, before=()):
    train, test = train_test_split(frame, test_size=0.2, random_state=seed)
    steps = [(f"step{at}", step) for at, step in enumerate((*before, StandardScaler()))]
    search = GridSearchCV(
        Pipeline([*steps, ("model", model)]),
        {name if "__" in name else f"model__{name}": values for name, values in grid.items()},
        cv=KFold(folds),
        scoring=SCORING[metric],
    ).fit(train.drop(columns="y"), train.y)
    factor = {"r2": 1, "mape": -100}.get(metric, -1)
    test_mse = np.mean((search.predict(test.drop(columns="y")) - test.y) ** 2)
    return factor * search.cv_results_["mean_test_score"], test_mse, search


def assert_agrees(model, expected, tolerance):
    means, test_mse, _ = expected
    assert [point.mean for point in model.search] == pytest.approx(means, rel=tolerance)
    assert model.test.mse == pytest.approx(test_mse, rel=10 * tolerance)


@settings(max_examples=25)
@given(
    seed=st.integers(0, 10_000),
    rows=st.sampled_from([40, 97, 600, 3000]),
    columns=st.integers(1, 7),
    folds=st.integers(2, 7),
    metric=st.sampled_from(list(SCORING)),
    kind=st.sampled_from(list(FAMILIES)),
)
def test_any_table(seed, rows, columns, folds, metric, kind):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns)) + random.normal(size=(rows, 1))
    y = 30 + x @ random.normal(size=columns) + random.normal(size=rows)
    scales = 10.0 ** random.integers(-4, 7, columns)
    frame = (
        pd.DataFrame((x + random.integers(0, 100, columns)) * scales).add_prefix("x").assign(y=y)
    )
    estimator, grid, tolerance = FAMILIES[kind]
    result = result_of(
        frame,
        models=[{"type": kind, "grid": grid}],
        cv={"folds": folds, "metric": metric},
        split={"seed": seed},
    )
    assert_agrees(result.models[0], oracle(frame, estimator, grid, metric, folds, seed), tolerance)


@pytest.mark.parametrize("kind", FAMILIES)
def test_medians_and_levels_are_learnt_inside_each_fold(kind):
    frame, random = linear_table(rows=700), np.random.default_rng(1)
    frame.loc[random.random(700) < 0.2, "x0"] = np.nan
    frame["g"] = random.choice(["a", "b", "c"], 700, p=[0.6, 0.3, 0.1])
    frame["y"] += (frame.g == "b") * 2
    prepare = make_column_transformer(
        (SimpleImputer(strategy="median"), ["x0", "x1", "x2"]),
        (OneHotEncoder(drop=["a"], sparse_output=False), ["g"]),
    )
    estimator, grid, tolerance = FAMILIES[kind]
    model = result_of(frame, models=[{"type": kind, "grid": grid}]).models[0]
    assert_agrees(model, oracle(frame, estimator, grid, before=[prepare]), tolerance)
    assert list(model.coefficients) == ["x0", "x1", "x2", "g[b]", "g[c]"]


@pytest.mark.parametrize("kind", ["ridge", "lasso"])
def test_more_columns_than_rows(kind):
    frame = linear_table(rows=50, weights=[4, -3, 2] + [0] * 117)
    estimator, grid, _ = FAMILIES[kind]
    grid = {"alpha": grid["alpha"][1:]}
    result = result_of(frame, models=["linear", {"type": kind, "grid": grid}])
    assert_agrees(
        result.models[1], oracle(frame, estimator, grid), 1e-8 if kind == "ridge" else 2e-3
    )
    assert result.models[0].failure.code == "too_few_rows"
    assert result.inference == []


def test_blocks_of_a_long_and_collinear_table():
    frame = linear_table(rows=150_000)
    frame["near"] = frame.x0 + 1e-5 * np.random.default_rng(3).normal(size=len(frame))
    estimator, grid, tolerance = FAMILIES["linear"]
    model = result_of(frame, models=["linear"]).models[0]
    assert_agrees(model, oracle(frame, estimator, grid), tolerance)


def test_polynomial_grid_and_its_coefficients_in_data_units():
    frame = linear_table(rows=400, weights=(1, 2))
    frame["x0"] = 2000 + 10 * frame.x0
    frame["y"] += 0.03 * (frame.x0 - 2000) * frame.x1 + frame.x1**2
    model = result_of(frame, models=[{"type": "polynomial", "grid": {"degree": [1, 2, 3]}}]).models[
        0
    ]
    expected = oracle(
        frame,
        linear_model.LinearRegression(tol=1e-12),
        {"step1__degree": [1, 2, 3]},
        before=[StandardScaler(), PolynomialFeatures(include_bias=False)],
    )
    assert_agrees(model, expected, 1e-8)
    a, b, c = frame.x0, frame.x1, model.coefficients
    written = model.intercept + c["x0"] * a + c["x1"] * b + c["x0^2"] * a * a
    written += c["x0*x1"] * a * b + c["x1^2"] * b * b
    assert written.to_numpy() == pytest.approx(expected[2].predict(frame.drop(columns="y")))


@pytest.mark.parametrize(
    ("kind", "estimator", "grid"),
    [
        (
            "random_forest",
            ensemble.RandomForestRegressor,
            {"max_depth": [2, 5], "n_estimators": [3, 8]},
        ),
        ("gradient_boosting", ensemble.HistGradientBoostingRegressor, {"max_iter": [5, 9, 20]}),
        ("GradientBoostingRegressor", ensemble.GradientBoostingRegressor, {"n_estimators": [4, 9]}),
    ],
)
def test_one_ensemble_serves_every_size(kind, estimator, grid):
    frame = linear_table()
    model = result_of(frame, models=[{"type": kind, "grid": grid}]).models[0]
    assert_agrees(model, oracle(frame, estimator(random_state=42), grid), 1e-6)


def test_a_regressor_by_class_name():
    frame, grid = linear_table(), {"epsilon": [1.1, 2.0]}
    model = result_of(frame, models=[{"type": "HuberRegressor", "grid": grid}]).models[0]
    assert_agrees(model, oracle(frame, linear_model.HuberRegressor(), grid), 1e-4)


def test_time_folds_are_those_of_time_series_split():
    frame = linear_table(rows=250).assign(t=np.arange(250) * 0.5)
    shuffled = frame.sample(frac=1, random_state=0)
    split = {"method": "time", "column": "t"}
    model = result_of(shuffled, models=["linear"], exclude=["t"], split=split).models[0]
    search = GridSearchCV(
        make_pipeline(linear_model.LinearRegression()),
        {},
        cv=TimeSeriesSplit(5),
        scoring=SCORING["rmse"],
    ).fit(frame[["x0", "x1", "x2"]][:200], frame.y[:200])
    assert model.cv.mean == pytest.approx(-search.best_score_, rel=1e-8)


def test_the_number_of_cores_changes_no_number():
    frame = linear_table(rows=140_000)
    one, three = (result_of(frame, compute={"jobs": jobs}) for jobs in (1, 3))
    assert one.model_dump_json(exclude={"created"}) == three.model_dump_json(exclude={"created"})
