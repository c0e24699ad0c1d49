import pytest
from sklearn.linear_model import LinearRegression

from reportgen.models.ridge import Ridge
from tests.support import alarms, finding, linear_table, result_of


def raising(error):
    def method(*arguments):
        raise error

    return method


@pytest.mark.parametrize("error", [MemoryError(), KeyError("our own slip")])
def test_our_own_error_stops_the_run(monkeypatch, error):
    monkeypatch.setattr(Ridge, "fit_batch", raising(error))
    with pytest.raises(type(error)):
        result_of(linear_table(), models=["ridge", "linear"])


@pytest.mark.parametrize("method", ["fit", "predict"])
def test_an_estimator_may_fail_but_not_for_want_of_memory(monkeypatch, method):
    monkeypatch.setattr(LinearRegression, method, raising(KeyError("its own")))
    result = result_of(linear_table(), models=["LinearRegression", "linear"])
    assert result.models[0].failure.message == "KeyError: 'its own'"
    assert "model_failed" in alarms(result)
    monkeypatch.setattr(LinearRegression, method, raising(MemoryError()))
    with pytest.raises(MemoryError):
        result_of(linear_table(), models=["LinearRegression", "linear"])


@pytest.mark.parametrize(
    ("model", "shape"),
    [
        ("HuberRegressor", "linear"),
        ({"type": "SVR", "params": {"kernel": "linear"}}, "linear"),
        ("PoissonRegressor", "curved"),
        ({"type": "polynomial", "params": {"degree": 2}}, "curved"),
        ("SVR", "flexible"),
        ("DecisionTreeRegressor", "flexible"),
    ],
)
def test_a_shape_is_what_the_fit_does(model, shape):
    assert result_of(linear_table(), models=[model]).models[0].shape == shape


def test_a_straight_estimator_is_told_of_a_bend():
    frame = linear_table(weights=(4, 0))
    result = result_of(frame.assign(y=frame.y + 2 * frame.x1**2), models=["HuberRegressor"])
    assert finding(result, "nonlinear").columns == ["x1"]
