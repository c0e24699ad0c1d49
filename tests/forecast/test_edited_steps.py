import numpy as np
import pytest

from tests.forecast.support import sales, split, study_of
from tests.support import alarms, finding


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({}, {"where": "shop == 'shop 0'"}),
        ({"derive": {"t": "y"}, "target": "t"}, {"derive": {"t": "y / 1000"}, "target": "t"}),
    ],
)
def test_a_forecast_is_not_judged_by_other_rows_or_units(first, second):
    ahead = {"horizon": 3, "per": "none"}
    earlier, _ = study_of(split(sales(), 2)[0], ahead, **first)
    result, _ = study_of(sales(), ahead, earlier, **second)
    assert result.forecast.review is None
    assert not alarms(result) & {"bad_load", "degraded"}


def priced():
    frame = sales()
    return frame.assign(price=10 + np.random.default_rng(0).normal(size=len(frame)))


EDITS = [
    ({"derive": {"z": "price * 2"}}, {"derive": {"z": "price * 3"}}),
    ({"derive": {"z": "price * 2"}}, {"derive": {"z": "log(price - 10)"}}),
    ({"derive": {"z": "price * 2"}}, {}),
    ({}, {"where": "shop != 'shop 0'"}),
]


@pytest.mark.parametrize(("first", "second"), EDITS)
def test_an_edit_that_leaves_the_target_alone_keeps_the_review_and_its_checks(first, second):
    frame, ahead = priced(), {"horizon": 3}
    earlier, _ = study_of(split(frame, 2)[0], ahead, **first)
    result, _ = study_of(frame, ahead, earlier, **second)
    assert len(result.forecast.review.periods) == 2
    assert "bad_load" not in alarms(result)
    frame.loc[frame.date == frame.date.max(), "y"] *= 10
    result, _ = study_of(frame, ahead, earlier, **second)
    assert [each.kind for each in result.changes.load_faults] == ["period"]
    assert finding(result, "bad_load").severity == "critical"


def test_a_restated_past_is_held_on_the_night_that_an_input_is_edited():
    (first, second), frame = EDITS[0], priced()
    earlier, _ = study_of(split(frame, 2)[0], {"horizon": 3}, **first)
    result, _ = study_of(frame.assign(y=frame.y * 100), {"horizon": 3}, earlier, **second)
    assert [each.kind for each in result.changes.load_faults] == ["restated"]
