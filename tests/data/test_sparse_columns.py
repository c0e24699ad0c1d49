import numpy as np
import pandas as pd
import pytest

from tests.support import linear_table, prepared_for, result_of, study_of

ROW = np.arange(400)
HAS_LEFT = ROW % 4 == 0


def role_of(frame, name):
    return next(use.role for use in prepared_for(frame).dataset.uses if use.reading.name == name)


@pytest.mark.parametrize(("values", "role"), [(49, "mostly_empty"), (50, "feature")])
def test_a_column_is_judged_by_the_values_left(values, role):
    frame = linear_table(rows=400)
    assert role_of(frame.assign(x0=frame.x0[:values]), "x0") == role


def test_what_is_filled_in_afterwards_stays_aside():
    frame = linear_table(rows=400).assign(y=HAS_LEFT.astype(int))
    frame["reason"] = np.where(ROW % 8 == 0, np.where(ROW % 3, "price", "moved"), None)
    frame["seen"] = pd.Series(pd.date_range("2020-01-01", periods=100))
    assert [role_of(frame, name) for name in ("reason", "seen")] == ["mostly_empty"] * 2


def test_a_column_that_loses_most_of_its_values_still_holds_the_report():
    frame = linear_table(rows=400)
    _, earlier = study_of(frame, models=["linear"])
    result = result_of(frame.assign(x0=frame.x0[:150]), earlier=earlier, models=["linear"])
    assert result.gate.critical == ["bad_load"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["note", "store_id", "week", "year", "zip", "group"])
def test_a_blank_column_is_passed_over_quietly(name):
    assert role_of(linear_table().assign(**{name: np.nan}), name) == "empty"
