import pytest

from tests.forecast.support import sales, split, study_of
from tests.support import alarms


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
