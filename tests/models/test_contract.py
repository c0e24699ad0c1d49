"""What every entry of the catalogue must do. A new model type is tested here unasked."""

import numpy as np
import pandas as pd
import pytest

from reportgen.models.catalogue import BASELINE, BLEND, MODEL_TYPES
from reportgen.store.model import load_model, model_files
from reportgen.store.run import StoredRun
from tests.support import predict_to_frame, study_of

# What a type cannot do without, or needs to be quick.
SETTINGS = {
    "curve": {"formula": "a + b * size + c * age"},
    "random_forest": {"params": {"n_estimators": 10}},
    "gradient_boosting": {"params": {"max_iter": 30}},
}
TYPES = [*MODEL_TYPES, "HuberRegressor", "KNeighborsRegressor"]
TYPES.remove(BASELINE)

every_type = pytest.mark.parametrize("kind", TYPES)


def table(rows=300):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "size": random.uniform(1, 9, rows),
            "age": random.normal(40, 8, rows),
            "kind": random.choice(["p", "q", "r"], rows),
        }
    )
    frame["y"] = 30 + 4 * frame["size"] - frame.age / 4 + 2 * (frame.kind == "q")
    frame["y"] += random.normal(size=rows)
    frame.loc[::25, "age"] = np.nan
    return frame


def table_for(kind, rows=300):
    frame = table(rows)
    if kind == "logistic":
        return frame.assign(y=frame.y + np.random.default_rng(1).normal(0, 3, rows) > 40)
    if kind == BLEND:  # a step and a swirl, so that no one member suits it
        step = 8 * (frame.age.fillna(40) > 44) * (frame["size"] > 6)
        return frame.assign(
            y=frame.y + step + 3 * np.sin(frame["size"] * frame.age.fillna(40) / 70)
        )
    return frame


def study(kind, frame, **config):
    model = "auto" if kind == BLEND else {"type": kind, **SETTINGS.get(kind, {})}
    found, _ = study_of(frame, models=[model], **config)
    assert found.result.best == kind
    return found


@every_type
def test_it_fits_and_predicts_new_rows(kind):
    found = study(kind, table_for(kind))
    assert found.result.winner.test.r2 > 0.5
    assert found.result.drivers[0].column == "size"
    new = pd.DataFrame(
        {"size": [2, 8, np.nan], "age": [40, np.nan, 40], "kind": ["p", "new", None]}
    )
    predicted = predict_to_frame(found.predictor, new)
    expected = [0, 1, 0.5] if kind == "logistic" else [28, 52.7, 40.5]
    assert predicted.prediction.to_list() == pytest.approx(expected, abs=max(expected) / 5)
    assert (predicted.lower <= predicted.prediction).all()
    assert (predicted.prediction <= predicted.upper).all()
    assert (predicted.lower < predicted.upper).all()


@every_type
def test_it_survives_saving_and_loading(kind, tmp_path):
    frame = table_for(kind)
    predictor = study(kind, frame).predictor
    files, warnings = model_files(predictor)
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    loaded = load_model(StoredRun(tmp_path))
    frame.loc[:5, "kind"], frame.loc[3:8, "size"] = "new", [np.nan, -50, 99] * 2
    assert (warnings, loaded.fit.shape) == ([], predictor.fit.shape)
    assert predict_to_frame(loaded, frame).equals(predict_to_frame(predictor, frame))


@every_type
def test_it_ignores_a_change_of_units(kind):
    frame = table_for(kind)
    unit = 1 if kind in ("logistic", "negative_binomial") else 1e4  # a count has no unit
    rescaled = frame.assign(y=frame.y * unit, size=frame["size"] / 1e3, age=frame.age * 1e6)
    first, second = (study(kind, each).result.winner for each in (frame, rescaled))
    # Trees and iterative solvers may settle a near tie the other way once it is rounded anew.
    is_exact = first.coefficients is not None
    assert second.cv.mean == pytest.approx(first.cv.mean * unit, rel=1e-6 if is_exact else 0.02)


@every_type
def test_it_gives_the_same_result_on_any_number_of_cores(kind):
    one, three = (study(kind, table_for(kind, 1200), compute={"jobs": jobs}) for jobs in (1, 3))
    assert one.result.model_dump_json(exclude={"created"}) == three.result.model_dump_json(
        exclude={"created"}
    )
    assert one.analysis.charts.model_dump_json() == three.analysis.charts.model_dump_json()
