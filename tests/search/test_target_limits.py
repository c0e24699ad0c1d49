import numpy as np
import pandas as pd
import pytest

from tests.support import linear_table, predict_to_frame, prepared_for, study_of


@pytest.mark.parametrize(
    ("draw", "limits"),
    [
        (lambda random: random.permutation(np.linspace(88, 99.5, 400)), (0, None)),
        (lambda random: 100 * random.beta(3, 1, 400), (0, 100)),
        (lambda random: random.normal(7, 2, 400).round().clip(0, 10), (0, 10)),
        (lambda random: random.integers(1, 6, 400), (1, 5)),
        (lambda random: random.poisson(1.5, 400), (0, None)),
    ],
    ids=["ends near 100", "crowds against 100", "out of 10", "from 1 to 5", "count"],
)
def test_a_limit_needs_rows_that_stop_at_it(draw, limits):
    frame = linear_table(rows=400).assign(y=draw(np.random.default_rng(0)))
    structure = prepared_for(frame, models=["linear"]).plan.structure
    assert (structure.lower, structure.upper) == limits


def test_no_prediction_passes_the_top_of_a_rating_scale():
    frame = linear_table(rows=400, weights=(0.8,), noise=0.6)
    frame["y"] = (frame.y - 16.2).round().clip(1, 5)
    found, _ = study_of(frame, models=["linear"])
    row = predict_to_frame(found.predictor, frame[:1].assign(x0=2.5)).iloc[0]
    assert row.lower < row.prediction == row.upper == 5


def test_a_small_count_that_has_grown_over_time_is_no_scale():
    months = np.arange(120)
    frame = pd.DataFrame({"month": pd.date_range("2010", periods=120, freq="MS"), "staff": months})
    shuffled = frame.assign(y=1 + months // 12).sample(frac=1, random_state=0)
    assert prepared_for(shuffled).plan.structure.upper is None
