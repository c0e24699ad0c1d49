import numpy as np
import pytest

from tests.support import linear_table, prepared_for

WEEKS = np.arange(1, 61)


def split_of(frame, **config):
    return prepared_for(frame, **config).plan.partition.summary


@pytest.mark.parametrize("name", ["week", "Day", "week_no", "time_id", "주차"])
def test_periods_that_are_counted_off_are_time(name):
    frame = linear_table(rows=60).assign(**{name: WEEKS}).sample(frac=1, random_state=0)
    split = split_of(frame)
    assert (split.method, split.column, split.test_from) == ("time", name, 49)


def test_they_may_name_each_row_with_a_key():
    frame = linear_table(rows=300).assign(week=np.tile(WEEKS, 5), shop=np.repeat(list("abcde"), 60))
    structure = prepared_for(frame).plan.structure
    assert (structure.time, structure.groups) == ("week", "shop")


@pytest.mark.parametrize(
    "columns",
    [
        {"weeks": WEEKS},
        {"t1": WEEKS},
        {"time": np.cumsum(np.random.default_rng(0).integers(1, 9, 60))},
        {"day": WEEKS % 30},
        {"week": WEEKS % 10, "patient": [f"P{at // 10}" for at in range(60)]},
    ],
)
def test_durations_cycles_and_a_few_visits_are_not(columns):
    assert split_of(linear_table(rows=60).assign(**columns)).method == "random"


def test_a_listed_model_of_the_time_alone_is_a_curve():
    frame = linear_table(rows=60)[["y"]].assign(t=WEEKS)
    assert split_of(frame, models=["linear"]).method == "random"
    assert split_of(frame).method == "time"
