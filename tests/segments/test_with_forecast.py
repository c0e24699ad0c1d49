"""`by` with `forecast`."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from tests.segments.regions import Regions

LEVELS = {"North": 100, "South": 300, "West": 200}


def monthly(shops=("a",), months=48, planned=3):
    """South was the largest, but West has overtaken it."""
    random, parts, at = np.random.default_rng(0), [], np.arange(months + planned)
    for region, level in LEVELS.items():
        for shop in shops:
            offer = (random.random(len(at)) < 0.3).astype(int)
            offer[months:] = [0, 1, 0][:planned]
            y = level + (3 * at if region == "West" else 0) + 10 * np.sin(at * np.pi / 6)
            y = y + 30 * offer + random.normal(0, 2, len(at))
            dates = pd.date_range("2020-01-01", periods=len(at), freq="MS")
            columns = {"month": dates, "region": region, "shop": region + shop, "offer": offer}
            parts.append(pd.DataFrame(columns | {"y": np.where(at < months, y, np.nan)}))
    return pd.concat(parts, ignore_index=True)


@pytest.fixture
def regions(tmp_path):
    return Regions(tmp_path)


def forecast(regions, table, **ahead):
    regions.load(table)
    regions.configure(models=["auto"], forecast={"horizon": 3, **ahead})


@pytest.mark.parametrize("ahead", [{}, {"per": "region", "time": "month"}])
def test_the_overview_ranks_by_the_coming_total(regions, ahead):
    table = monthly().drop(columns="shop")
    forecast(regions, table, **ahead)
    assert "a forecast for each" in regions.invoke("check").output
    regions.run()
    assert table.groupby("region").y.mean().idxmax() == "South"
    assert list(regions.segments) == ["West", "South", "North"]
    combined = pd.read_csv(regions.out / "forecast.csv")
    assert list(combined) == ["region", "month", "prediction", "lower", "upper"]
    for region, entry in regions.segments.items():
        own = regions.result_of(region)["forecast"]
        assert entry["figures"]["forecast"]["total"] == own["overall"]["total"]
        assert own["inputs"] == {"offer": "ahead"}  # its rows with a blank target came along
        rows = combined[combined.region == region].drop(columns="region").reset_index(drop=True)
        pd.testing.assert_frame_equal(
            rows, pd.read_csv(regions.out / entry["dir"] / "forecast.csv")
        )
    last_year = table[table.month.between("2023-01-01", "2023-03-01")].y.sum()
    assert f"up {combined.prediction.sum() / last_year - 1:.1%} on last year" in regions.letter
    west = regions.segments["West"]["figures"]["forecast"]["total"]
    assert (
        "West: Forecast {prediction:,.0f}; From {lower:,.0f}; To {upper:,.0f}".format(**west)
        in regions.letter
    )
    assert "no effect" not in regions.letter
    sheets = pd.read_excel(
        regions.out / "report.xlsx", sheet_name=None, header=2, engine="openpyxl"
    )
    everything = list(sheets.values())[-1]
    assert list(everything.region) == list(combined.region)
    assert everything.Forecast.to_numpy() == pytest.approx(combined.prediction.to_numpy())


def test_series_within_segments_from_python(tmp_path):
    config = {"target": "y", "by": "region", "forecast": {"horizon": 3, "combine": "sum"}}
    config |= {"output": {"formats": ["xlsx"]}}
    report = reportgen.run(config, monthly(shops="ab"), out=tmp_path)
    stored = pd.read_csv(tmp_path / "forecast.csv", parse_dates=["month"])
    pd.testing.assert_frame_equal(report.forecast, stored, check_dtype=False)
    assert list(stored)[:3] == ["region", "shop", "month"]
    assert len(stored) == 18
    totals = stored.groupby("region").prediction.sum()
    assert report.ranking.prediction.to_dict() == pytest.approx(totals.to_dict())
    assert len(report.segments["North"].forecast) == 6
    with pytest.raises(reportgen.ReportgenError, match="is a forecast"):
        report.predict(monthly())


def test_a_segment_without_the_newest_period_is_forecast_for_the_same_ones(regions):
    table = monthly(planned=0).drop(columns=["shop", "offer"])
    table.loc[(table.region == "West") & (table.month == "2023-12-01"), "y"] = np.nan
    forecast(regions, table)
    assert "Segment 'West': The newest figures are missing." in regions.run().output
    combined = pd.read_csv(regions.out / "forecast.csv")
    assert list(combined.month) == ["2024-01-01", "2024-02-01", "2024-03-01"] * 3
    at = np.arange(48, 51)
    expected = LEVELS["West"] + 3 * at + 10 * np.sin(at * np.pi / 6) + 9
    assert combined.prediction[combined.region == "West"].to_numpy() == pytest.approx(
        expected, rel=0.1
    )
    assert "West: use with care." in regions.letter
    assert "leaves out" not in regions.letter


def test_a_quiet_segment_in_a_list_of_events_keeps_in_step(regions):
    random = np.random.default_rng(0)
    days = pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 500, 3000), "D")
    table = pd.DataFrame({"day": days, "region": random.choice(list(LEVELS), 3000)})
    table["y"] = random.integers(1, 9, 3000)
    is_quiet = (table.region == "West") & (table.day >= "2024-05-01")  # in the unfinished month
    forecast(regions, table[~is_quiet], every="month", per="none")
    regions.run()
    combined = pd.read_csv(regions.out / "forecast.csv")
    assert list(combined.day) == ["2024-05-01", "2024-06-01", "2024-07-01"] * 3


def test_a_segment_that_has_ended_is_not_ranked_against_other_periods(regions):
    table = monthly(planned=0).drop(columns="shop")
    forecast(regions, table[(table.region != "West") | (table.month < "2023-07-01")])
    assert "Segment 'West': forecast for other periods" in regions.run().output
    assert list(regions.segments) == ["South", "North", "West"]
    assert "This leaves out West." in regions.letter
    assert "other periods (Jul 2023 to Sep 2023)" in regions.letter
    assert regions.invoke("render", "--language", "ko", "--format", "html").exit_code == 0
    refused = regions.invoke("predict", regions.path / "sales.csv", "-o", regions.path / "o.csv")
    assert refused.exit_code == 2
    assert "is a forecast" in refused.output


def test_a_short_yearly_history_of_0_and_1_is_enough(regions):
    years = np.tile(np.arange(2010, 2022), 2)
    table = pd.DataFrame({"year": years, "region": np.repeat(["A", "B"], 12), "y": years % 3 // 2})
    forecast(regions, table)
    regions.run()
    assert regions.statuses == {"A": "done", "B": "done"}


@pytest.mark.parametrize("ahead", [{}, {"time": "month"}])
def test_the_time_cannot_be_the_by_column(regions, ahead):
    regions.load(monthly())
    regions.configure(by="month", models=["auto"], forecast={"horizon": 3, **ahead})
    refused = regions.invoke("run")
    assert refused.exit_code == 2
    assert "Segment by another column" in refused.output


def test_forecasts_come_back_from_other_processes(tmp_path):
    config = {"target": "y", "by": "shop", "forecast": {"horizon": 3}}
    config |= {"output": {"formats": ["xlsx"]}, "compute": {"jobs": 2}}
    report = reportgen.run(config, monthly(shops="ab"), out=tmp_path)
    assert list(report.ranking.status) == ["done"] * 6
    totals = {shop: each.result.forecast.total.prediction for shop, each in report.segments.items()}
    assert report.ranking.prediction.to_dict() == totals


def test_events_are_counted_by_a_column_of_ones(regions):
    days = pd.date_range("2024-01-01", periods=56)
    events = [
        pd.DataFrame({"region": region, "date": days.repeat(busy + days.day_of_week), "y": 1})
        for region, busy in (("North", 10), ("South", 1))
    ]
    forecast(regions, pd.concat(events), horizon=7)
    regions.run()
    totals = [each["figures"]["forecast"]["total"] for each in regions.segments.values()]
    assert [each["prediction"] for each in totals] == pytest.approx([91, 28], rel=0.02)
