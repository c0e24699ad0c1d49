"""`by` with verdicts, weights, exposure, groups, formulas and quantiles."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from tests.segments.regions import Regions, sales


@pytest.fixture
def regions(tmp_path):
    return Regions(tmp_path)


def compared(regions):
    return {each["term"]["name"]: each for each in regions.overview["comparisons"]}


def test_the_overview_has_each_segments_verdicts(regions):
    table = sales({"North": -2, "South": 0}, rows=4000)
    in_south = table.region == "South"
    # A real effect, but far too small to predict by.
    table.loc[in_south, "y"] = table.staff[in_south] + np.random.default_rng(1).normal(50, 14, 4000)
    regions.load(table)
    regions.run()
    verdicts = {value: each["figures"]["verdict"] for value, each in regions.segments.items()}
    assert verdicts == {value: regions.result_of(value)["verdict"] for value in verdicts}
    assert (verdicts["North"]["predictions"], verdicts["South"]["predictions"]) == ("yes", "no")
    assert "South: do not go by the predictions." in regions.letter
    assert "North: do not" not in regions.letter
    sheet = pd.read_excel(
        regions.out / "report.xlsx", "What can be relied on", header=2, engine="openpyxl"
    )
    assert list(sheet.Predictions) == ["yes", "no"]


def test_weights_decide_the_ranking(regions):
    table = sales({"North": 20, "South": 8})
    table["w"] = np.where((table.region == "North") & (table.price < 9), 50.0, 1)
    table.loc[:5, "w"] = 0
    regions.load(table)
    regions.configure(weights="w")
    regions.run()
    assert table.groupby("region").y.mean().idxmax() == "North"
    assert list(regions.segments) == ["South", "North"]
    for region, rows in table[table.w > 0].groupby("region"):
        entry = regions.segments[region]
        fit = sm.WLS(rows.y, np.ones(len(rows)), rows.w).fit(cov_type="HC1")
        assert entry["rows"] == len(rows)
        assert entry["figures"]["mean"] == pytest.approx(fit.params.iloc[0])
        assert entry["figures"]["mean_error"] == pytest.approx(fit.bse.iloc[0])
    assert f"{np.average(table.y, weights=table.w):.0f}" in regions.letter
    assert "Weighted by w." in regions.letter


def test_with_an_exposure_segments_are_ranked_by_their_rate(regions):
    random, table = np.random.default_rng(0), sales({"North": 0, "South": 0}, rows=300)
    in_north = table.region == "North"
    table["years"] = random.uniform(1, 2, len(table)) * np.where(in_north, 10, 1)
    rate = np.where(in_north, 1, 3) * np.exp(np.where(in_north, 0.2, -0.2) * (table.price - 10))
    table["y"] = random.poisson(rate * table.years)
    regions.load(table)
    regions.configure(exposure="years", models=["poisson"])
    regions.run()
    sums = table.groupby("region")[["y", "years"]].sum()
    means = {value: each["figures"]["mean"] for value, each in regions.segments.items()}
    assert means == pytest.approx((sums.y / sums.years).to_dict())
    assert "y per unit of years is highest in South" in regions.letter
    assert compared(regions)["price"]["differs"]
    ratios = regions.predict(table).prediction / (rate * table.years)
    assert ratios.to_numpy() == pytest.approx(1, rel=0.25)


def test_numbered_groups_are_routed_and_widen_the_error_of_a_mean(regions):
    table = sales({"North": -2, "South": -2}, rows=240)
    shop = table.index % 24 + 24 * (table.region == "South")
    table["shop"], table["size"] = shop, np.random.default_rng(2).normal(size=48)[shop]
    table["y"] += np.random.default_rng(1).normal(0, 30, 48)[shop] - 105 * (table.region == "South")
    regions.load(table)
    regions.configure(groups="shop")
    regions.run()
    for region, rows in table.groupby("region"):
        fit = sm.OLS(rows.y, np.ones(len(rows))).fit(
            cov_type="cluster", cov_kwds={"groups": rows.shop}
        )
        assert regions.segments[region]["figures"]["mean_error"] == pytest.approx(fit.bse.iloc[0])
        assert "group_mean" in {term["kind"] for term in regions.result_of(region)["terms"]}
    assert set(compared(regions)) == {"price", "staff", "size"}
    assert regions.predict(table).prediction.to_numpy() == pytest.approx(table.y.to_numpy(), abs=5)


def test_only_terms_that_mean_the_same_in_every_segment_are_compared(regions):
    table, random = sales({"North": -2, "South": -5}, rows=150), np.random.default_rng(3)
    table["brand"] = random.choice(["a", "b", "c"], len(table), p=[0.6, 0.2, 0.2])
    table["age"], table["rent"] = random.uniform(1, 9, (2, len(table)))
    regions.load(table)
    formula = "y ~ log(price) + ns(age, df=2) + staff + I(staff^2) + scale(rent)"
    formula += " + C(brand, ref='b')"
    regions.configure(models=[{"type": "linear", "formula": formula}])
    regions.run()
    found = compared(regions)
    assert set(found) == {"log(price)", "staff^2", "brand[a]", "brand[c]"}
    assert found["log(price)"]["differs"]
    assert found["brand[c]"]["versus"] == "b"


def test_a_dot_leaves_the_by_column_out(regions):
    regions.configure(models=[{"type": "linear", "formula": "y ~ ."}])
    regions.run()
    assert set(compared(regions)) == {"price", "staff"}


@pytest.mark.parametrize(
    "keys",
    [
        {"weights": "region"},
        {"exposure": "region"},
        {"groups": "REGION"},
        {"models": [{"type": "linear", "formula": "y ~ price * region"}]},
        {"models": [{"type": "linear", "formula": "y ~ price | region"}]},
        {"models": [{"type": "linear", "formula": "y ~ price + I(region == 'North')"}]},
    ],
)
def test_no_other_key_can_name_the_by_column(regions, keys):
    regions.configure(**keys)
    refused = regions.invoke("run")
    assert refused.exit_code == 2
    assert "'region' is the `by` column" in refused.output
    assert not (regions.out / "segments").exists()


def test_quantile_models_are_scored_and_compared_as_such(regions):
    regions.load(sales({"North": -2, "South": -5}, rows=200))
    quantile = {"type": "quantile", "params": {"quantile": 0.9}}
    regions.configure(models=[quantile])
    assert "Pinball" in regions.run().output
    assert "the difference in 90% quantile of y" in regions.letter
    own = next(m for m in regions.result_of("North")["models"] if m["type"] == "quantile")
    assert regions.segments["North"]["figures"]["pinball"] == own["quantile"]["loss"]
    predicted = regions.predict(regions.table)
    assert "the 0.9 quantile of y" in regions.said
    shares = (predicted.y <= predicted.prediction).groupby(predicted.region).mean()
    assert shares.to_numpy() == pytest.approx(0.9, abs=0.02)

    regions.configure(models=[quantile, "linear"])
    regions.run()
    assert regions.overview["compared_model"]["name"] == "linear"


def test_the_overview_leads_with_each_segments_answer_to_the_focus(regions):
    table = sales({"North": -2, "South": 0})
    regions.load(table)
    regions.configure(focus="price")
    regions.run()
    north = table[table.region == "North"]
    slope = sm.OLS(north.y, sm.add_constant(north[["price", "staff"]])).fit().params["price"]
    answer = regions.segments["North"]["figures"]["focus"]["adjusted"]
    assert answer["effect"] / answer["step"] == pytest.approx(slope)
    assert "between price and y is clear in North, and uncertain in the rest" in regions.letter
    assert f"−{abs(slope):.2f}" in regions.letter
    regions.configure(focus="region")
    assert "is the `by` column" in regions.invoke("run").output


def test_the_answer_says_when_segments_go_opposite_ways_or_have_none(regions):
    table = sales({"North": -2, "South": 3, "West": 1})
    regions.load(table.drop(table[table.region == "West"].index[5:]))
    regions.configure(focus="price")
    regions.run()
    assert "not go the same way in all of them. There is no answer for West." in regions.letter
