from datetime import date, timedelta
from typing import get_args

import numpy as np
import pandas as pd
import pytest

from reportgen.checks.card import CHECKS
from reportgen.core.record import FindingCode
from tests.support import alarms, finding, linear_table, result_of, study_of


def shop(rows=300):
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "units": random.integers(1, 60, rows),
            "price": random.uniform(2, 90, rows).round(2),
            "discount": random.uniform(0, 20, rows).round(2),
            "other": random.normal(size=rows),
        }
    )


def test_every_code_has_a_check():
    assert list(CHECKS) == list(get_args(FindingCode))


@pytest.mark.parametrize(
    ("target", "columns"),
    [
        ("price", {"price"}),
        ("2 * price", {"price"}),
        ("price + 32", {"price"}),
        ("units + price - discount", {"units", "price", "discount"}),
        ("units * price", {"units", "price"}),
        ("units * price - discount", {"units", "price", "discount"}),
        ("price / units", {"units", "price"}),
    ],
)
def test_a_leak_names_its_columns(target, columns):
    frame = shop().assign(y=lambda table: table.eval(target).round(2))
    frame.loc[7, "y"] += 3  # one mistyped row
    frame.loc[:20, "price"] = np.nan
    result = result_of(frame)
    assert (set(finding(result, "leak").columns), result.gate.critical[0]) == (columns, "leak")


@pytest.mark.parametrize("target", ["price + other / 20", "1.8 * price + units"])
def test_any_other_close_fit_is_at_most_a_warning(target):
    result = result_of(shop().assign(y=lambda table: table.eval(target)))
    assert alarms(result) >= {"near_perfect"}
    assert not result.gate.holds


def test_a_grade_that_usually_equals_another_is_no_leak():
    random = np.random.default_rng(0)
    grade = random.integers(1, 6, 400)
    frame = pd.DataFrame({"first": grade, "x": random.normal(size=400)})
    assert "leak" not in alarms(result_of(frame.assign(y=grade + (random.random(400) < 0.1))))


@pytest.mark.parametrize("rows", [12, 30, 100])
def test_a_shuffled_target_is_nearly_always_held(rows):
    tables = (linear_table(seed, rows, weights=np.zeros(4)) for seed in range(25))
    results = [result_of(table) for table in tables]
    assert sum("no_skill" in result.gate.critical for result in results) >= 23
    assert all(result.verdict.predictions == "no" for result in results)


def test_a_marker_in_the_target_is_critical_until_the_config_names_it():
    frame = linear_table()
    frame.loc[::20, "y"] = -200
    assert "sentinel_values" in result_of(frame).gate.critical
    assert not alarms(result_of(frame, columns={"y": {"missing": [-200]}}))


def test_codes_side_by_side_above_a_scale_are_each_named():
    frame = linear_table(rows=200)
    frame["rating"] = frame.index % 5 + 1
    frame.loc[:5, "rating"], frame.loc[6:11, "rating"] = 98, 99
    result = result_of(frame, columns={"rating": {"missing": []}})
    found = [each for each in result.findings if each.code == "sentinel_values"]
    assert [(each.values["markers"], each.columns) for each in found] == [([98, 99], ["rating"])]


def test_real_negative_values_and_counts_are_no_markers_or_caps():
    random, frame = np.random.default_rng(0), linear_table(rows=2000)
    frame["celsius"], frame["step"] = random.integers(-9, 30, 2000), random.integers(-1, 9, 2000)
    frame["age"] = random.integers(0, 100, 2000)
    frame["y"] = random.poisson(np.exp(1.5 + 0.7 * frame.x0))
    assert not {"sentinel_values", "capped_target"} & alarms(result_of(frame))


@pytest.mark.parametrize("alphas", [[100, 1000, 10_000], [1e-6, 1e-5, 1e-4]])
def test_no_grid_edge_at_the_weak_end_or_on_a_flat_curve(alphas):
    result = result_of(linear_table(), models=[{"type": "ridge", "grid": {"alpha": alphas}}])
    assert "grid_edge" not in {each.code for each in result.findings}


def test_a_grid_edge_at_the_strong_end():
    frame = linear_table(rows=80, weights=[3] + [0] * 45, noise=2)
    result = result_of(frame, models=[{"type": "lasso", "grid": {"alpha": [0.001, 0.01, 0.1]}}])
    assert finding(result, "grid_edge").values == {
        "model": "lasso",
        "parameter": "alpha",
        "value": 0.1,
    }


def test_the_gate_holds_on_thresholds_and_accepts_named_findings():
    frame = linear_table()
    gate = {"min": {"r2": 0.999}, "max": {"rmse": 5}, "accept": ["leak"]}
    assert [each.metric for each in result_of(frame, gate=gate).gate.missed] == ["r2"]
    assert not result_of(frame.assign(copy=frame.y), gate=gate).gate.holds


@pytest.mark.parametrize(("age", "is_stale"), [(1, False), (6, True)])
def test_max_age_reads_a_date_that_is_no_feature(age, is_stale):
    frame = linear_table().assign(day=pd.date_range(end=date.today() - timedelta(age), periods=200))
    result = result_of(frame, exclude=["day"], data={"max_age": "3d"})
    assert ("stale_data" in result.gate.critical) == is_stale


def test_changes_in_rows_columns_and_levels():
    frame = linear_table().assign(g=["a", "b"] * 100)
    _, earlier = study_of(frame)
    same = study_of(frame.sample(frac=1, random_state=0), earlier)[0].result
    assert (same.changes.unchanged_input, finding(same, "stale_data").severity) == (True, "warning")
    grown = pd.concat([frame[10:], linear_table(1, 30).assign(g="c")]).assign(
        extra=np.arange(220) % 7
    )
    changes = study_of(grown, earlier)[0].result.changes
    assert (changes.rows_added, changes.rows_removed, changes.live.rows) == (30, 10, 30)
    assert (changes.columns_added, changes.levels_added) == (["extra"], {"g": ["c"]})
    assert (changes.comparable, changes.accuracy, len(changes.history)) == (False, None, 1)


def test_the_public_tables_show_their_known_faults(shared_data):
    def run(name, target):
        return result_of(None, data=str(shared_data / "wild" / name), target=target)

    assert set(finding(run("bike_day.csv", "cnt"), "leak").columns) == {"casual", "registered"}
    assert set(finding(run("korea_trade_cp949.csv", "수출금액"), "leak").columns) == {
        "수입금액",
        "무역수지",
    }
    marker = finding(run("AirQualityUCI.csv", "C6H6(GT)"), "sentinel_values")
    assert (marker.severity, marker.values) == ("critical", {"marker": -200, "rows": 366})
    assert run("SeoulBikeData.csv", "Rented Bike Count").winner.test.r2 > 0.5
    assert run("winequality-red.csv", "quality").split.repeats_excessive
    assert run("AmesHousing.tsv", "SalePrice").inference[0].missing == "mixed"


@pytest.mark.parametrize(
    ("extra", "target"),
    [
        ("(units + price + discount) / 3", "units + price + discount"),
        ("1000 * price", "price + discount"),
        ("0.1 * price", "price + extra"),
        ("discount / 100", "units * price * (1 - extra)"),
        ("other ** 2", "(price + discount) / units"),
    ],
)
def test_a_leak_is_found_among_overlapping_columns(extra, target):
    frame = shop().eval(f"extra = {extra}").eval(f"y = {target}").iloc[:, ::-1]
    expression = finding(result_of(frame, models=["linear"]), "leak").values["expression"]
    arithmetic = expression.translate(str.maketrans("−×÷", "-*/"))
    assert frame.eval(arithmetic).to_numpy() == pytest.approx(frame.y.to_numpy())


@pytest.mark.parametrize("metric", ["mae", "mape", "msle"])
def test_a_median_is_no_skill(metric):
    frame = linear_table(rows=1000).assign(y=np.random.default_rng(5).lognormal(size=1000))
    assert "no_skill" in alarms(result_of(frame, models=["HuberRegressor"], cv={"metric": metric}))


def daily(frame):
    return frame.assign(day=pd.date_range("2024-01-01", periods=len(frame)))


def test_a_random_walk_is_rarely_taken_for_skill():
    frames = (daily(linear_table(seed, 300, weights=(0, 0, 0))) for seed in range(20))
    walks = (frame.assign(y=(frame.y - 20).cumsum()) for frame in frames)
    assert sum("no_skill" in alarms(result_of(walk, models=["linear"])) for walk in walks) >= 18


def skewed(seed):
    frame = np.exp(linear_table(seed, weights=np.zeros(5)))
    return frame.assign(y=frame.drop(columns="y").sum(axis=1) + np.log(frame.y))


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: daily(linear_table(seed, 60)),
        lambda seed: linear_table(seed, weights=np.full(30, 0.3)),
        lambda seed: (linear_table(seed, 300, noise=0.3).round().clip(-2, 40)).assign(
            y=lambda t: 3 * t.x0 - 2 * t.x1 + t.x2 + t.y % 2
        ),
        skewed,
    ],
    ids=["short and dated", "many features", "coarse", "skewed"],
)
def test_clean_tables_of_other_shapes(make):
    raised = [alarms(result_of(make(seed), models=["linear"])) for seed in range(20)]
    assert len([each for each in raised if each]) <= 2, raised


@pytest.mark.parametrize(
    ("spoil", "code", "columns"),
    [
        (lambda t: t.assign(y=t.y + 2 * t.x1 * t.x2), "nonlinear", {"x1", "x2"}),
        (
            lambda t: t.assign(
                g=list("abc") * 100, y=t.y + (t.index % 3 == 0) * 6 * np.sin(t.index**2)
            ),
            "heteroscedastic",
            {"g"},
        ),
        (lambda t: t.assign(y=t.y + (t.index % 50 == 0) * 40), "influential", set()),
        (lambda t: t.assign(x0=t.x0.mask(t.index == 0, 200)), "influential", set()),
        (
            lambda t: t.assign(stars=np.where(t.index % 30, t.index % 5 + 1, -200)),
            "sentinel_values",
            {"stars"},
        ),
        (
            lambda t: t.assign(x1=t.x1.mask(t.index < 10, -999).mask(t.index == 50, -5000)),
            "sentinel_values",
            {"x1"},
        ),
    ],
)
def test_faults_of_other_shapes(spoil, code, columns):
    found = finding(result_of(spoil(linear_table(rows=300)), models=["linear"]), code)
    severity = "info" if code == "heteroscedastic" else "warning"  # the ranges allow for that
    assert (found.severity, set(found.columns)) == (severity, columns)


def test_drift_sees_new_gaps_and_survives_a_lost_column():
    before, new = linear_table(rows=400), linear_table(1)
    _, earlier = study_of(before)
    emptied = study_of(pd.concat([before, new.assign(x2=np.nan)]), earlier)[0].result
    assert finding(emptied, "drift").columns == ["x2"]
    narrowed = study_of(new.drop(columns="x2").assign(x1=new.x1 + 2), earlier)[0].result
    assert finding(narrowed, "drift").columns == ["x1"]
