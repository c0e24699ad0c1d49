"""Whether the headline is a total or an average."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from tests.forecast.support import prepared_for, sales, study_of

RANDOM = np.random.default_rng(0)
MONTHS = pd.date_range("2021-01-01", periods=48, freq="MS")
MEASURED, COUNTED = RANDOM.normal(30, 1, 48), RANDOM.poisson(30, 48)


@pytest.mark.parametrize(
    ("name", "values", "combine"),
    [
        *[(name, MEASURED, "sum") for name in ("net_sales", "Revenue", "totalPrice", "매출액")],
        *[(name, COUNTED, "mean") for name in ("pm25", "satisfaction", "total_population")],
        ("consumer price index", MEASURED, "mean"),
        ("new_members", MEASURED, "sum"),
        ("ozone", MEASURED, "mean"),
        ("ozone", MEASURED.round(), "mean"),
        ("seats", 5000 + COUNTED.cumsum(), "mean"),
        ("storms", COUNTED, "sum"),
        ("storms", COUNTED % 2, "sum"),
        ("takings", [f"${each:.2f}" for each in MEASURED], "sum"),
    ],
)
def test_only_what_is_shown_to_add_up_is_added(name, values, combine):
    frame = pd.DataFrame({"month": MONTHS, name: values})
    assert prepared_for(frame, {"horizon": 3}, target=name).panel.combine == combine


def test_events_are_added_and_regular_readings_averaged():
    days = pd.date_range("2023-01-01", "2023-12-31")
    for stamps, combine in ((days.repeat(RANDOM.poisson(3, 365)), "sum"), (days.repeat(3), "mean")):
        frame = pd.DataFrame({"day": stamps, "x": RANDOM.gamma(5, 1, len(stamps))})
        panel = prepared_for(frame, {"horizon": 2, "every": "month"}, target="x").panel
        expected = frame.groupby(frame.day.dt.month).x.agg(combine)
        assert panel.values[0] == pytest.approx(expected.to_numpy())


def test_in_doubt_the_average_leads_and_a_partial_load_is_still_seen():
    frame = sales()
    frame.loc[frame.date == frame.date.max(), "y"] *= 0.2
    forecast = study_of(frame, {"horizon": 3}, columns={})[0].forecast
    every = [each.prediction for each in forecast.series]
    assert forecast.total.prediction == pytest.approx(np.mean(every))
    assert (forecast.handling.may_add_up, forecast.handling.unfinished) == (True, "low")


def test_segments_follow_the_whole_table(tmp_path):
    parts = {"busy": RANDOM.poisson(300, 48), "steady": 20 + COUNTED % 2}
    frame = pd.concat(pd.DataFrame({"month": MONTHS, "shop": k, "y": y}) for k, y in parts.items())
    config = {"target": "y", "by": "shop", "forecast": {"horizon": 2}, "compute": {"jobs": 1}}
    report = reportgen.run(config | {"output": {"formats": ["xlsx"]}}, frame, out=tmp_path)
    assert [own.forecast.coming.combine for _, own in report.result.ranked] == ["sum", "sum"]
