import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression

from tests.support import predict_to_frame, prepared_for, result_of, study_of


def firms(count=500, rows_each=8, seed=0):
    """x follows the firm, and its true slope is 1."""
    random = np.random.default_rng(seed)
    firm = np.repeat(np.arange(count), rows_each)
    quality = random.normal(size=count)[firm]
    x = quality + random.normal(size=len(firm))
    y = x + 3 * quality + random.normal(size=len(firm))
    return pd.DataFrame({"firm": [f"firm {each}" for each in firm], "x": x, "y": y})


def with_dummies(frame):
    return sm.OLS(
        frame.y,
        pd.get_dummies(frame.drop(columns="y"), drop_first=True, dtype=float).assign(one=1.0),
    )


def test_the_slope_within_firms_is_the_true_one():
    result = result_of(firms())
    (term,) = result.main_table.terms
    assert (term.name, term.estimate) == ("x", pytest.approx(1, abs=0.05))
    assert result.main_table.absorbed == {"firm": 500}
    assert result.accuracy.scores.r2 > 0.9


@pytest.mark.parametrize("second_category", [False, True])
def test_absorbed_levels_give_what_a_term_for_each_does(second_category):
    frame, random = firms(130, 7), np.random.default_rng(1)
    frame = frame.sample(frac=0.9, random_state=0).assign(
        g=lambda t: random.choice(["a", "b"], len(t))
    )
    if second_category:
        frame["buyer"] = [f"buyer {each}" for each in random.integers(110, size=len(frame))]
    found, _ = study_of(frame, models=["linear"], groups="none", columns={"g": {"reference": "a"}})
    table, fit = found.result.main_table, with_dummies(frame).fit()
    names = ["x", "g_b"]
    assert [term.estimate for term in table.terms] == pytest.approx(list(fit.params[names]))
    assert [term.std_error for term in table.terms] == pytest.approx(list(fit.bse[names]))
    assert (table.r2, table.aic, table.f) == pytest.approx((fit.rsquared, fit.aic, fit.fvalue))
    robust = with_dummies(frame).fit(cov_type="HC3").bse[names]
    close = pytest.approx(list(robust), rel=0.05 if second_category else 1e-6)
    assert [term.robust_std_error for term in table.terms] == close
    predicted = predict_to_frame(found.predictor, frame).prediction
    assert predicted.to_numpy() == pytest.approx(fit.fittedvalues.to_numpy(), abs=1e-6)


def test_a_column_that_is_constant_within_firms_is_set_aside():
    frame = firms(150).assign(size=lambda table: table.groupby("firm").x.transform("mean") * 1e6)
    table = result_of(frame, models=["linear"], groups="none").main_table
    assert ([term.name for term in table.terms], table.collinear_terms) == (["x"], ["size"])


def test_a_new_firm_is_the_average_one_and_a_firm_of_few_rows_is_shrunk():
    frame = firms(200).assign(y=lambda table: table.y + np.random.default_rng(3).normal(0, 4, 1600))
    frame.loc[0, ["firm", "x", "y"]] = "lone", 0, 20
    new = pd.DataFrame({"firm": ["new", "lone"], "x": 0.0})
    unshrunk, shrunk = (
        predict_to_frame(study_of(frame, models=[model])[0].predictor, new).prediction
        for model in ("linear", "ridge")
    )
    assert (unshrunk[0], shrunk[0]) == pytest.approx((0, 0), abs=0.7)
    assert unshrunk[1] == pytest.approx(20)
    assert 1 < shrunk[1] < 10


def test_fifty_small_sites_score_as_in_scikit_learn():
    frame = firms(50, 6)
    split = prepared_for(frame).plan.partition
    x = pd.get_dummies(frame.drop(columns="y"), dtype=float)
    fit = LinearRegression().fit(x.iloc[split.train.rows], frame.y[split.train.rows])
    expected = fit.score(x.iloc[split.test.rows], frame.y[split.test.rows])
    model = result_of(frame, models=["linear"]).winner
    assert model.test.r2 == pytest.approx(expected, abs=1e-6)
    assert model.cv.explained > 0.8


@pytest.mark.parametrize(
    "model",
    [
        {"type": "gradient_boosting", "params": {"max_iter": 40}},
        {"type": "random_forest", "params": {"n_estimators": 5, "min_samples_leaf": 5}},
    ],
)
def test_trees_get_one_column_for_a_category(model):
    frame = firms(90, 100)
    for at in range(8):
        frame[f"code {at}"] = np.random.default_rng(at).permutation(frame.firm)
    found, _ = study_of(frame, models=[model, {"type": "linear", "features": ["x"]}])
    assert found.predictor.fit.width == 10
    assert found.result.accuracy.scores.r2 > 0.9
