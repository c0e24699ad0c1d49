"""A formula's `.` treats large categories as a model without a formula does."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from benchmarks import tables
from tests.support import prepared_for, result_of


@pytest.fixture
def frame(monkeypatch):
    monkeypatch.setattr("reportgen.search.setups.MAX_LEVEL_TERMS", 60)
    return tables.categories(600, 3, 25).assign(x=np.random.default_rng(0).normal(size=600))


@pytest.mark.parametrize(
    ("formula", "absorbed"),
    [
        ("y ~ .", ["c0", "c1", "c2"]),
        ("y ~ . + C1", ["c0", "c2"]),
        ("y ~ . - c0", []),
        ("y ~ . | c0", ["c0"]),
        ("y ~ x + c0 + c1 + c2", []),
    ],
)
def test_only_the_categories_that_a_dot_brings_are_absorbed(frame, formula, absorbed):
    plan = prepared_for(frame, models={"type": "linear", "formula": formula}).plan
    encoder = plan.partition.train.encoder(plan.contenders[0].setup.recipe)
    assert [each.column for each in encoder.absorbed] == absorbed


def test_the_fit_is_that_of_the_model_without_a_formula(frame):
    models = ["linear", {"type": "linear", "name": "dot", "formula": "y ~ ."}]
    result = result_of(frame, models=models, split={"test_size": 0})
    plain, dot = result.model("linear"), result.model("dot")
    assert dot.coefficients == pytest.approx(plain.coefficients)
    assert dot.cv.mean == pytest.approx(plain.cv.mean)
    dummies = pd.get_dummies(frame.drop(columns="y"), drop_first=True, dtype=float)
    expected = LinearRegression().fit(dummies, frame.y).coef_[dummies.columns.get_loc("x")]
    assert dot.coefficients["x"] == pytest.approx(expected, rel=1e-6)
