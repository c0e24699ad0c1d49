"""A percentage changes by points, and an average that crosses zero by a difference."""

import html
import re

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.core.change_form import change_form
from reportgen.core.forecast import Outlook
from tests.forecast.support import study_of

QUARTERS = pd.date_range("2015-01-01", periods=30, freq="QS")
LAST_YEAR = QUARTERS[-4:]


def regions(name, north, south):
    noise = np.random.default_rng(0).normal(0, 0.2, (2, len(QUARTERS)))
    parts = [
        pd.DataFrame({"quarter": QUARTERS, "region": region, name: np.linspace(*ends, 30) + own})
        for region, ends, own in zip(("North", "South"), (north, south), noise, strict=True)
    ]
    return pd.concat(parts, ignore_index=True)


def run(out, frame, **config):
    config |= {"target": frame.columns[-1], "forecast": {"horizon": 4}}
    reportgen.run(config | {"output": {"formats": ["html"]}}, frame, out=out)
    body = (out / "report.html").read_text("utf-8").partition("<body")[2]
    text = " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())
    return pd.read_csv(out / "forecast.csv", parse_dates=["quarter"]), text


def rise(coming, frame):
    return coming.prediction.mean() - frame[frame.quarter.isin(LAST_YEAR)].iloc[:, -1].mean()


def test_every_change_gap_and_error_of_a_percentage_is_in_points(tmp_path):
    frame, columns = regions("full", (40, 60), (20, 30)), {"full": {"unit": "%"}}
    frame.loc[frame.quarter >= QUARTERS[-2], "full"] += 2
    before, _ = run(tmp_path, frame[frame.quarter < QUARTERS[-2]], columns=columns)
    coming, text = run(tmp_path, frame, columns=columns)
    assert f"up {rise(coming, frame):.1f} percentage points on last year" in text
    gaps = frame.merge(before).eval("gap = full - prediction").groupby("quarter").gap.mean()
    assert f"({gaps.mean():+.1f} percentage points)" in text
    assert all(f" {gap:+.1f} " in text for gap in gaps)
    assert re.search(r"overall figure by [\d.]+ percentage points", text)
    for heading in ("Change", "Against forecast", "MAE", "RMSE"):
        assert f"{heading} (% points)" in text
    assert not re.search(r"[+−][\d.]+%|of the actual values", text)


@pytest.mark.parametrize(
    ("name", "north", "said"),
    [("market_share", (40, 60), "{:.1f} percentage points"), ("temp", (-2, 4), "{:.1f}")],
)
def test_an_overview_changes_as_its_segments_do(tmp_path, name, north, said):
    frame = regions(name, north, (20, 30))
    coming, text = run(tmp_path, frame, by="region")
    assert f"up {said.format(rise(coming, frame))} on last year" in text
    south = rise(coming[coming.region == "South"], frame[frame.region == "South"])
    assert f" {south:+.1f} " in text
    assert not re.search(r"[+−][\d.]+%", text)


def test_the_overall_miss_is_that_of_the_backtests_averages():
    result, trials = study_of(regions("y", (40, 60), (20, 30)), {"horizon": 2, "combine": "mean"})
    misses = np.abs((trials.chosen - trials.actual).mean(axis=(1, 2)))
    assert result.forecast.backtest.total_mae == pytest.approx(np.nanmean(misses))


def test_a_difference_on_part_of_last_year_is_like_for_like():
    total = Outlook(prediction=70, lower=0, upper=99, last_year=50, change=0.1, is_partial=True)
    assert total.difference == pytest.approx(5)


def test_the_unit_and_then_the_names_decide_the_form():
    frame = regions("y", (140, 160), (120, 130))
    result, _ = study_of(frame, {"horizon": 1, "combine": "mean"})
    for label, unit, form in [
        ("Debt", "% of GDP", "points"),
        ("debtPct", "", "points"),
        ("Debt (%)", "", "points"),
        ("Sales incl. 20% VAT", "", "relative"),
        ("2 percent milk", "", "relative"),
        ("over_65_pct", "", "points"),
        ("Percentile", "", "relative"),
        ("jobless_rate", "", "difference"),
        ("실업률", "", "difference"),
        ("Room rate", "$", "relative"),
        ("Oven", "°C", "difference"),
        ("Price", "", "relative"),
    ]:
        assert change_form(result, label, unit) == form, label


@pytest.mark.parametrize(
    ("name", "values", "combine", "form"),
    [
        ("units_sold", np.minimum(np.arange(80, 110), 100), "sum", "relative"),
        ("rooms", np.minimum(np.arange(80, 110), 100), "mean", "difference"),
        ("pct", np.linspace(20, 40, 30), "sum", "relative"),
        ("pct", np.linspace(20, 40, 30), "mean", "points"),
        ("pct", np.linspace(0.4, 0.6, 30), "mean", "difference"),
        ("pct", np.linspace(40_000, 60_000, 30), "mean", "difference"),
    ],
)
def test_only_what_can_be_a_percentage_is_in_points(name, values, combine, form):
    frame = pd.DataFrame({"quarter": QUARTERS, name: values})
    result, _ = study_of(frame, {"horizon": 2, "combine": combine}, target=name)
    assert change_form(result, name, "") == form
