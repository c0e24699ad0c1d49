import numpy as np
import pandas as pd
import pytest

from tests.analysis.test_true_sentences import page_one
from tests.support import prepared_for, result_of


def calendar(part="week", per_year=52, years=3, rows_each=1, year="year"):
    periods = np.repeat(np.arange(per_year * years), rows_each)
    x, noise = np.random.default_rng(0).normal(size=(2, len(periods)))
    columns = {year: 2019 + periods // per_year, part: periods % per_year + 1, "x": x}
    return pd.DataFrame(columns).assign(y=100 + 10 * periods / per_year + 3 * x + noise)


@pytest.mark.parametrize(
    ("part", "per_year", "rows_each"),
    [("week", 52, 1), ("week_of_year", 52, 3), ("주차", 53, 1), ("month", 12, 6)],
)
def test_the_latest_periods_are_the_test(part, per_year, rows_each):
    frame = calendar(part, per_year, rows_each=rows_each)
    plan = prepared_for(frame[::-1], models=["linear"]).plan
    assert (plan.structure.time, plan.structure.time_parts) == ("year", [part])
    assert plan.partition.test.rows.max() < plan.partition.train.rows.min()
    assert len(plan.partition.folds[0].train) > per_year * rows_each


@pytest.mark.parametrize(
    "frame",
    [
        calendar("week", 5, rows_each=9),
        calendar("month_sold", 12, rows_each=6, year="garage_year"),
        calendar("birth_month", 12, rows_each=6),
        calendar("hours_per_week", 40, rows_each=3),
        calendar("weeks", 52, rows_each=3),
    ],
    ids=lambda frame: frame.columns[1],
)
def test_other_numbers_beside_a_year_make_no_clock(frame):
    assert prepared_for(frame, models=["linear"]).plan.structure.time is None


def test_a_trend_over_two_years_is_no_step():
    result = result_of(calendar(years=2), models=["linear"])
    assert "shift" not in {each.shape for each in result.drivers}


def test_a_time_is_named_by_its_week():
    frame = calendar(years=4)
    frame["y"] = frame.x + np.random.default_rng(1).normal(size=208) + 20 * (frame.index >= 104)
    _, view = page_one(frame, models=["linear"])
    assert view.verdict.startswith("In one step around week 1 of 2021")
