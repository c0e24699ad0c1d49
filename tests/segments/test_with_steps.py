"""`by` with `where` and `derive`."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from tests.segments.regions import Regions, readable, sales


@pytest.fixture
def regions(tmp_path):
    return Regions(tmp_path)


def test_a_derived_by_column_routes_rows_that_have_only_its_ingredients(regions):
    table = sales({"Oslo": -2, "Bergen": -2, "Lima": -5})
    regions.load(table)
    derive = {"side": "if(region == 'Lima', 'South', 'North')", "cost": "2 * price"}
    regions.configure(by="side", derive=derive, exclude=["price"], where="staff < 7")
    regions.run()
    assert regions.statuses == {"South": "done", "North": "done"}
    new = table.drop(columns="y")
    predicted = regions.predict(new)
    assert predicted.prediction.to_numpy() == pytest.approx(table.y.to_numpy(), abs=5)
    assert list(predicted.caution.str.contains("outside `where`")) == list(table.staff >= 7)
    report = reportgen.run(regions.file)
    expected = predicted.prediction.to_numpy()
    assert report.predict(new).prediction.to_numpy() == pytest.approx(expected)
    in_lima = (new.region == "Lima").to_numpy()
    own = report.segments["South"].predict(new[in_lima])
    assert own.prediction.to_numpy() == pytest.approx(expected[in_lima])


def test_a_segment_holds_no_expression_and_no_count_of_the_whole_table(regions):
    table = sales({"North": -2, "Zanzibar": -5, "Atlantis": 1}, rows=2347 // 3)
    table["buyer"] = [f"p{at % 5}@example.org" for at in range(len(table))]
    regions.load(table)
    regions.configure(
        where="region != 'Atlantis' and region != 'Lemuria' and buyer != 'p0@example.org'",
        derive={"cost": "price * if(region == 'Zanzibar', 1.23456, 1)", "crew": "2 * staff"},
        exclude=["price", "staff"],
        scenarios={"Busy": {"staff": 6}},
        output={"formats": ["html", "xlsx"]},
    )
    regions.run()
    folder = regions.out / regions.segments["North"]["dir"]
    stored = "".join(readable(path.read_bytes()) for path in folder.rglob("*") if path.is_file())
    for secret in ("Zanzibar", "Atlantis", "Lemuria", "* if", "p0@"):
        assert secret not in stored
    assert "a condition set for the whole table" in stored
    result = regions.result_of("North")
    steps = result["data"]["source"]["steps"]
    assert steps["rows_before"] == steps["rows_kept"] == regions.segments["North"]["rows"]
    assert result["scenarios"][0]["prediction"] == pytest.approx(100 - 20 + 24, abs=1)
    whole = (path.read_bytes() for path in regions.out.rglob("*") if path.is_file())
    assert not any("p0@" in readable(content) for content in whole)

    new = table[table.region != "Atlantis"].head(60)
    predicted = regions.predict(new)
    assert predicted.prediction.to_numpy() == pytest.approx(new.y.to_numpy(), abs=4)
    is_left_out = new.buyer == "p0@example.org"
    assert list(predicted.caution.str.contains("outside `where`")) == list(is_left_out)


def test_a_new_where_is_no_bad_load_and_a_new_derive_retires_an_old_model(regions):
    table = sales({"North": -2, "South": -5}, rows=200)
    regions.load(table)
    steps = {"derive": {"cost": "2 * price"}, "exclude": ["price"]}
    for where, has_changed in (("staff > 0", None), ("staff > 0", False), ("staff > 5", True)):
        regions.configure(where=where, **steps)
        regions.run()
        assert regions.statuses == {"North": "done", "South": "done"}
        assert (regions.result_of("North")["changes"] or {}).get("steps_changed") == has_changed
    regions.configure(where="region == 'North'", derive={"cost": "3 * price"}, exclude=["price"])
    regions.run()
    predicted = regions.predict(table)
    assert list(np.isnan(predicted.prediction)) == list(table.region == "South")


def test_segments_made_of_the_target_are_refused(regions):
    regions.configure(by="is_high", derive={"is_high": "y > 150"})
    assert "'is_high' is made of the target" in regions.invoke("run").output


def test_each_segment_has_its_own_calibration(regions):
    dose, noise = np.tile(np.arange(1.0, 31), 2), np.random.default_rng(0).normal(0, 0.3, 60)
    plates = np.repeat(["A", "B"], 30)
    table = pd.DataFrame({"plate": plates, "dose": dose, "y": np.repeat([2, 5], 30) * dose + noise})
    regions.load(table)
    regions.configure(by="plate")
    regions.run()
    new = pd.DataFrame({"plate": ["B", "A", "C"], "y": 40.0})
    predicted = regions.predict(new, "--inverse")
    assert "predictions of dose from y" in regions.said
    for row in predicted.head(2).itertuples():
        own = table[table.plate == row.plate]
        slope, intercept = np.polyfit(own.dose, own.y, 1)
        assert row.prediction == pytest.approx((40 - intercept) / slope)
        assert row.lower < row.prediction < row.upper
    assert "not in the table" in predicted.caution[2]
    live = reportgen.run(regions.file).predict(new, inverse=True)
    assert live.prediction.to_numpy() == pytest.approx(predicted.prediction.to_numpy(), nan_ok=True)


def test_an_inverse_of_two_inputs_is_refused(regions):
    regions.run()
    words = (regions.path / "sales.csv", "-o", regions.path / "o.csv", "--inverse")
    refused = regions.invoke("predict", *words)
    assert refused.exit_code == 2
    assert "has 2 inputs" in refused.output
