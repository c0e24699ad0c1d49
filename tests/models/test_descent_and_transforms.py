import numpy as np
import pytest
from sklearn.preprocessing import scale

from tests.support import alarms, finding, linear_table, result_of, study_of

ALL_ROWS = {"test_size": 0}


def descent(**params):
    return ["linear", {"type": "gradient_descent", "params": params}]


@pytest.mark.parametrize(("rate", "epochs"), [(0.01, 30), (0.6, 7), (0.05, 1000)])
def test_descent_equals_stepping_through_the_epochs(rate, epochs):
    frame = linear_table()
    x = np.column_stack([np.ones(len(frame)), scale(frame.drop(columns="y"))])
    weights = np.zeros(4)
    for _ in range(epochs):
        weights -= rate * 2 / len(x) * x.T @ (x @ weights - frame.y.to_numpy())
    loss = np.mean((x @ weights - frame.y) ** 2)
    found, _ = study_of(frame, models=descent(learning_rate=rate, epochs=epochs), split=ALL_ROWS)
    model = found.result.models[1]
    assert model.train.mse == pytest.approx(loss)
    assert model.coefficients["x0"] == pytest.approx(weights[1] / frame.x0.std(ddof=0))
    assert found.analysis.charts.losses[0].y[-1] == pytest.approx(loss)
    assert ("not_converged" in alarms(found.result)) == (epochs == 30)


def test_divergence_is_reported_as_that():
    found, _ = study_of(linear_table(), models=descent(learning_rate=1.5, epochs=5))
    assert found.result.models[1].failure.code == "diverged"
    assert finding(found.result, "not_converged").variant == "diverged"
    assert np.diff(found.analysis.charts.losses[0].y).min() > 0


@pytest.mark.parametrize("transform", ["log", "log1p", "sqrt"])
def test_a_transform_is_scored_in_the_targets_units_and_without_bias(transform):
    forward, back = {
        "log": (np.log, np.exp),
        "log1p": (np.log1p, np.expm1),
        "sqrt": (np.sqrt, np.square),
    }[transform]
    frame = linear_table(rows=20_000, weights=(0.4,), noise=0.7)
    frame["y"] = back(frame.y - 15)
    model = result_of(
        frame, models=[{"type": "linear", "target_transform": transform}], split=ALL_ROWS
    ).models[0]
    slope, intercept = np.polyfit(frame.x0, forward(frame.y), 1)
    fitted = intercept + slope * frame.x0
    residuals = forward(frame.y) - fitted
    if transform == "sqrt":
        predicted = fitted**2 + np.mean(residuals**2)
    else:
        predicted = np.exp(fitted) * np.mean(np.exp(residuals)) - (transform == "log1p")
    assert model.coefficients["x0"] == pytest.approx(slope)
    assert model.train.mae == pytest.approx(np.abs(predicted - frame.y).mean())
    assert predicted.mean() == pytest.approx(frame.y.mean(), rel=0.01)
