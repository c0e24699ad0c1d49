"""Whether the headline is a total or an average."""

import re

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
        ("storms", RANDOM.poisson(3, 48), "sum"),
        ("storms", RANDOM.negative_binomial(2, 0.01, 48), "sum"),
        ("approval", RANDOM.integers(25, 75, 48), "mean"),
        ("stars", RANDOM.integers(1, 6, 48), "mean"),
        ("prisoners", (9000 * 1.08 ** np.arange(48) * MEASURED).round(), "mean"),
        ("law_in_force", np.arange(48) // 30, "mean"),
        *[(name, MEASURED, "mean") for name in ("sales_growth", "delivery_time", "cost_per_order")],
        ("total_cases", COUNTED.cumsum() + RANDOM.poisson(COUNTED % 4 * 20).cumsum(), "mean"),
        ("revenue", 100 + 2.5 * np.arange(48), "sum"),
        ("store_count", 400 + (COUNTED % 5 - 2).cumsum(), "mean"),
        ("count", 4000 + COUNTED, "sum"),
        ("gold", [f"${1800 + each:.2f}" for each in RANDOM.normal(0, 15, 48).cumsum()], "mean"),
        ("storms", COUNTED % 2, "sum"),
        ("takings", [f"${each:.2f}" for each in MEASURED], "sum"),
    ],
)
def test_only_what_is_shown_to_add_up_is_added(name, values, combine):
    frame = pd.DataFrame({"month": MONTHS, name: values})
    assert prepared_for(frame, {"horizon": 3}, target=name).panel.combine == combine


@pytest.mark.parametrize(
    ("name", "label", "unit", "combine"),
    [
        *[
            ("y", None, unit, "sum")
            for unit in ("달러", "백만 달러", "유로", "억엔", "위안", "만원")
        ],
        *[("y", None, unit, "sum") for unit in ("dollars", "Euros", "kEUR", "$m", "million won")],
        *[("y", None, unit, "mean") for unit in ("인원", "games won", "pounds", "달러/배럴")],
        *[("y", label, None, "sum") for label in ("숙박 매출", "Takings (USD)", "2% milk sales")],
        *[
            ("y", label, "달러", "mean")
            for label in ("객실 단가", "객실 요금", "건당 매출", "Rent")
        ],
        *[("sales", label, None, "mean") for label in ("Average sales", "Sales per visitor")],
        *[("sales", label, None, "sum") for label in ("Sales to members", "High street sales")],
        *[("sales", label, None, "mean") for label in ("Sales price", "Growth of sales")],
        *[("sales", label, None, "sum") for label in ("Sales per month", "Sales at 2015 prices")],
        ("2% milk sales", None, None, "sum"),
        ("exports", None, "% of GDP", "mean"),
        ("price", "Sales", "euros", "mean"),
        ("USD", None, None, "mean"),
    ],
)
def test_the_label_and_a_currency_in_words_count(name, label, unit, combine):
    frame = pd.DataFrame({"month": MONTHS, name: MEASURED})
    columns = {name: {key: text for key, text in (("label", label), ("unit", unit)) if text}}
    assert (
        prepared_for(frame, {"horizon": 3}, target=name, columns=columns).panel.combine == combine
    )


@pytest.mark.parametrize(
    ("name", "combine"), [("amount", "sum"), ("lot", "mean"), ("total_floor_area", "mean")]
)
@pytest.mark.parametrize("least", [1, 40])
def test_a_list_is_added_up_only_for_its_name(name, combine, least):
    random = np.random.default_rng(0)
    stamps = pd.date_range("2023-01-01", "2023-12-31").repeat(least + random.poisson(3, 365))
    frame = pd.DataFrame({"day": stamps, name: random.geometric(0.01, len(stamps))})
    panel = prepared_for(frame, {"horizon": 2, "every": "month"}, target=name).panel
    expected = frame.groupby(frame.day.dt.month)[name].agg(combine)
    assert panel.values[0] == pytest.approx(expected.to_numpy())


@pytest.mark.parametrize(("rows", "combine"), [(300, "sum"), (30, "mean")])
def test_many_rows_that_never_share_a_day_are_a_tally(rows, combine):
    random = np.random.default_rng(0)
    days = random.choice(pd.date_range("2022-01-01", periods=700), rows, replace=False)
    frame = pd.DataFrame({"day": np.sort(days), "x": random.geometric(0.4, rows)})
    panel = prepared_for(frame, {"horizon": 2, "every": "month"}, target="x").panel
    assert panel.combine == combine


def test_a_measurement_of_each_event_is_averaged():
    random = np.random.default_rng(0)
    stamps = pd.date_range("2023-01-01", "2023-12-31").repeat(random.poisson(3, 365))
    frame = pd.DataFrame({"day": stamps, "wing": random.normal(300, 40, len(stamps)).round()})
    assert prepared_for(frame, {"horizon": 2}, target="wing").panel.combine == "mean"


def test_a_tally_of_ones_is_added_however_steady_the_days():
    stamps = pd.date_range("2023-01-01", periods=20).repeat(100 + np.arange(20) % 3)
    frame = pd.DataFrame({"day": stamps, "count": 1})
    panel = prepared_for(frame, {"horizon": 2}, target="count").panel
    assert panel.values[0].tolist() == (100 + np.arange(20) % 3).tolist()


def test_a_yearly_survey_is_averaged():
    random = np.random.default_rng(0)
    years = np.arange(2000, 2020).repeat(random.integers(20, 60, 20))
    frame = pd.DataFrame({"year": years, "kids": random.poisson(1.5, len(years))})
    assert prepared_for(frame, {"horizon": 2}, target="kids").panel.combine == "mean"


def test_in_doubt_the_average_leads_and_a_partial_load_is_still_seen():
    frame = sales()
    frame.loc[frame.date == frame.date.max(), "y"] *= 0.2
    forecast = study_of(frame, {"horizon": 3}, columns={})[0].forecast
    every = [each.prediction for each in forecast.series]
    assert forecast.total.prediction == pytest.approx(np.mean(every))
    assert (forecast.handling.may_add_up, forecast.handling.unfinished) == (True, "low")


def test_segments_follow_the_whole_table(tmp_path):
    random = np.random.default_rng(0)
    parts = {"busy": random.geometric(0.01, 48), "steady": 20 + COUNTED % 2}
    frame = pd.concat(pd.DataFrame({"month": MONTHS, "shop": k, "y": y}) for k, y in parts.items())
    config = {"target": "y", "by": "shop", "forecast": {"horizon": 2}, "compute": {"jobs": 1}}
    report = reportgen.run(config | {"output": {"formats": ["xlsx"]}}, frame, out=tmp_path)
    assert [own.forecast.coming.combine for _, own in report.result.ranked] == ["sum", "sum"]


@pytest.mark.parametrize(("shops", "is_said"), [(1, False), (3, True)])
def test_one_period_of_several_series_is_called_an_average(tmp_path, shops, is_said):
    config = {"target": "y", "forecast": {"horizon": 1}, "output": {"formats": ["html"]}}
    reportgen.run(config, sales(shops, periods=30), out=tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    headline = re.search(r"The forecast of y for Jul.2021 is [^.]*", page)
    assert ("on average" in headline[0]) == is_said
