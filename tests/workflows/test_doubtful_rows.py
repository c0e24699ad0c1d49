import numpy as np
import pandas as pd
import pytest

from tests.support import predict_to_frame, study_of

X = np.repeat(np.arange(1.0, 9), 3)
NOISE = np.tile([-0.1, 0, 0.1], 8)


def test_bad_cells_behind_a_derived_flag_are_named():
    mood = np.resize(["very", "somewhat", "not", "not", None], 60)
    frame = pd.DataFrame({"mood": mood, "y": 5 * (mood == "very") + np.sin(np.arange(60))})
    derive = {"keen": "mood in ('very')"}
    found, _ = study_of(frame, derive=derive, features=["keen"], models=["linear"])
    assert found.result.data.source.steps.derived["keen"].blank_rows == 12
    new = pd.DataFrame({"mood": ["Very", "not", None, "vrey"]})
    cautions = predict_to_frame(found.predictor, new).caution.tolist()
    blank = "missing or unreadable: keen; missing or unreadable: mood"
    assert cautions == ["", "", blank, "unseen level: mood"]


@pytest.mark.parametrize(
    ("slope", "derive", "rises"),
    [(1, "signal", True), (-1, "signal", False), (1, "3 - signal", True)],
)
def test_a_limit_gives_a_one_sided_answer(slope, derive, rises):
    frame = pd.DataFrame({"x": X, "signal": 10 + slope * (X - 4) + NOISE})
    found, _ = study_of(frame, derive={"y": derive}, features=["x"], models=["linear"])
    new = pd.DataFrame({"signal": ["10.5", ">10.5", "<10.5"]})
    exact, above, below = predict_to_frame(found.predictor, new, inverse=True).itertuples()
    more, less = (above, below) if rises else (below, above)
    assert exact.caution == ""
    assert (more.lower, less.upper) == pytest.approx((exact.lower, exact.upper))
    assert np.isnan([more.prediction, more.upper, less.prediction, less.lower]).all()
    assert "x has only a lower limit" in more.caution
    assert "x has only an upper limit" in less.caution


def test_a_model_that_lacks_fit_says_so_when_read_backwards():
    found, _ = study_of(pd.DataFrame({"x": X, "y": X**2 + NOISE}), models=["linear"])
    read = predict_to_frame(found.predictor, pd.DataFrame({"y": [20.0]}), inverse=True)
    assert "lack-of-fit" in read.caution[0]


@pytest.mark.parametrize("config", [{}, {"derive": {"twice": "2 * x"}, "features": ["twice"]}])
def test_an_input_that_is_only_a_limit_is_named(config):
    found, _ = study_of(pd.DataFrame({"x": X, "y": X + NOISE}), models=["linear"], **config)
    new = pd.DataFrame({"x": ["2.0", ">2.0", "<4"]})
    cautions = predict_to_frame(found.predictor, new).caution.tolist()
    assert cautions == ["", *["a limit, not a measured value: x"] * 2]
