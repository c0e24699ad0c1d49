"""What page one says of the horizon and of last year."""

import html
import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.core.forecast import Outlook
from reportgen.render.wording import periods
from tests.forecast.support import prepared_for, sales, study_of

MONTHS = pd.date_range("2019-01-01", periods=60, freq="MS")


def told(tmp_path, frame, horizon, target="y"):
    config = {"target": target, "forecast": {"horizon": horizon}, "output": {"formats": ["html"]}}
    report = reportgen.run(config, frame, out=tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    return report.forecast, " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


def test_a_change_that_is_of_the_first_year_alone_names_it_and_both_figures(tmp_path):
    frame = sales(shops=2, periods=20, every="YS", season=1, start="2000-01-01")
    frame["y"] /= 10
    coming, text = told(tmp_path, frame, 3)
    now, before = coming.groupby("date").prediction.mean().iloc[0], frame.y[[19, 39]].mean()
    assert f"Only for 2020: {now:.0f} against {before:.0f} a year earlier." in text
    assert "count only the series" not in text


def test_periods_of_several_years_are_counted_as_periods(tmp_path):
    frame = pd.DataFrame({"year": np.arange(1950, 2010, 5), "y": 50.5 + np.arange(12)})
    assert "Average over 2 periods of 5 years" in told(tmp_path, frame, 2)[1]


@pytest.mark.parametrize(("before", "shown"), [(215.45, "214.8"), (214.81, "215"), (200, "215")])
def test_a_stated_change_is_shown_with_the_digits_that_make_it(before, shown):
    total = Outlook(
        prediction=214.8, lower=208, upper=222, last_year=before, change=214.8 / before - 1
    )
    assert periods.figure(SimpleNamespace(with_unit=str), total.prediction, total) == shown


def test_a_level_that_crosses_zero_changes_by_a_difference(tmp_path):
    frame = pd.DataFrame({"month": MONTHS, "temp": np.linspace(-2, 3.9, 60)})
    coming, text = told(tmp_path, frame, 12, "temp")
    gap = coming.prediction.mean() - frame.temp[48:].mean()
    assert f"Change on last year +{gap:.2f} " in text
    assert "% on last year" not in text


def test_an_amount_that_is_often_negative_is_a_change_unless_it_is_net():
    values = np.random.default_rng(0).normal(0.7, 0.7, 60)
    for name, combine in ("consumption", "mean"), ("profit", "sum"), ("net_exports", "sum"):
        frame = pd.DataFrame({"month": MONTHS, name: values})
        assert prepared_for(frame, {"horizon": 3}, target=name).panel.combine == combine


def test_refunds_leave_sales_a_total():
    frame = sales()
    frame.loc[::9, "y"] = -50
    result, _ = study_of(frame.rename(columns={"y": "sales"}), {"horizon": 2}, target="sales")
    assert result.forecast.combine == "sum"


def test_half_years_are_counted_in_months(tmp_path):
    dates = pd.date_range("2010-01-01", periods=16, freq="6MS")
    frame = pd.DataFrame({"date": dates, "y": 50.5 + np.arange(16)})
    assert "Average over 3 periods of 6 months" in told(tmp_path, frame, 3)[1]
