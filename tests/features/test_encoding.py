import numpy as np
import pandas as pd
import pytest

from reportgen.features.identity import row_keys
from tests.support import linear_table, predict_to_frame, prepared_for, result_of, study_of


def test_each_of_thousands_of_levels_has_its_own_effect():
    frame, random = linear_table(rows=40_000), np.random.default_rng(0)
    shop = random.integers(5000, size=len(frame))
    frame["shop"] = [f"s{code}" for code in shop]
    frame["y"] += random.normal(0, 4, 5000)[shop]
    result = result_of(frame, models=["linear"])
    assert len(result.winner.coefficients) > 4900
    assert result.winner.test.r2 > 0.94


def test_a_missing_category_is_a_level_and_the_reference_can_be_named():
    frame = linear_table().assign(g=["a", "a", "b", None] * 50)
    frame["y"] += 5 * frame.g.isna()
    result = result_of(frame, models=["linear"], columns={"g": {"reference": "b"}})
    assert result.data.column("g").reference == "b"
    assert result.winner.coefficients["g[(missing)]"] == pytest.approx(5, abs=0.6)


def test_a_column_whose_only_values_are_test_rows_shifts_no_name():
    frame = linear_table().assign(late=np.nan, g="common")
    tested = prepared_for(linear_table()).plan.partition.test.rows
    frame.loc[tested[:2], ["late", "g"]] = [[1.0, "rare"], [2.0, "rare"]]
    model = result_of(frame, features=["late", "g", "x0", "x1", "x2"], models=["linear"]).winner
    assert model.coefficients == pytest.approx({"late": 0, "x0": 3, "x1": -2, "x2": 1}, abs=0.3)


def test_new_rows_take_the_median_and_the_average_level():
    frame = linear_table().assign(g=["a", "a", "a", "b"] * 50)
    frame["y"] += 4 * (frame.g == "b")
    model = study_of(frame, models=["linear"])[0].predictor
    new = pd.DataFrame({"g": ["a", "b", "new", "a", "a"], "x1": 0.0, "x2": 0.0})
    new["x0"] = [frame.x0.median()] * 3 + [np.nan, 99]
    a, b, unseen, filled, _ = (predicted := predict_to_frame(model, new)).prediction
    assert unseen == pytest.approx(0.75 * a + 0.25 * b)
    assert filled == pytest.approx(a)
    assert list(predicted.caution) == [
        "",
        "",
        "unseen level: g",
        "missing or unreadable: x0",
        "outside the training range: x0",
    ]


def test_row_keys_follow_contents_and_stay_as_stored_runs_have_them():
    frame = pd.DataFrame({"a": [1.0, 2, np.nan, 0], "g": ["x", "y", "x", "y"], "y": [2.0, 1, 3, 5]})
    reordered = frame.iloc[::-1, ::-1].assign(a=[-0.0, np.nan, 2, 1])
    first, second = (row_keys(prepared_for(each).dataset.modelled) for each in (frame, reordered))
    assert list(first) == list(second[::-1])
    assert [f"{key:016x}" for key in first] == [
        "826da87c560503df",
        "280288c033769c6d",
        "363d8baa5b9a7b29",
        "2916f3e6f838d555",
    ]
