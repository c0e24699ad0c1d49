"""A finding names the pattern that is there, and no other."""

import numpy as np
import pandas as pd
import pytest

from tests.support import alarms, finding, linear_table, result_of, study_of


def test_errors_that_alternate_are_not_said_to_come_in_runs():
    frame = linear_table(rows=300, noise=0.5)
    frame["day"] = pd.date_range("2024-01-01", periods=300)
    frame["y"] += (-1) ** frame.index.to_numpy()
    found = finding(result_of(frame, models=["linear"]), "autocorrelated")
    assert (found.variant, found.severity) == ("alternating", "info")


def test_a_column_outside_the_formula_is_no_missed_curve():
    models = [{"type": "linear", "formula": "y ~ x0"}]
    found = finding(result_of(linear_table(), features=["x0", "x1"], models=models), "nonlinear")
    assert (found.variant, found.columns) == ("left_out", ["x1"])


@pytest.mark.parametrize(("power", "is_missed"), [(1, False), (2, True)])
def test_the_average_misses_a_curve_only_where_there_is_one(power, is_missed):
    frame = linear_table(rows=400, weights=(0, 0))
    frame["y"] += frame.x0**power
    models = [{"type": "lasso", "grid": {"alpha": [1000]}}]
    result = result_of(frame, models=models)
    assert result.best == "baseline"
    assert ("nonlinear" in alarms(result)) == is_missed


@pytest.mark.parametrize("bend", [0, 1])
def test_a_weighted_fit_is_judged_by_its_weighted_errors(bend):
    frame = linear_table(rows=600, weights=(1,))
    frame["w"] = np.where(frame.index % 3, 1, 10)
    frame["y"] += 1.5 * frame.x0 * (frame.w == 10) + bend * frame.x0**2
    assert ("nonlinear" in alarms(result_of(frame, weights="w", models=["linear"]))) == bool(bend)


def test_rows_without_a_weight_are_not_said_to_lack_their_target():
    frame = linear_table().assign(w=1.0 + np.arange(200) % 2)
    blanked = frame.assign(w=frame.w.mask(frame.index < 40))
    _, weighted = study_of(frame, weights="w", models=["linear"])
    changes = study_of(blanked, weighted, weights="w", models=["linear"])[0].result.changes
    assert [(each.kind, each.column) for each in changes.load_faults] == [("weights", "w")]
    _, plain = study_of(frame.drop(columns="w"), models=["linear"])
    halved = frame.assign(w=frame.w - 1)
    assert not study_of(halved, plain, weights="w", models=["linear"])[0].result.changes.load_faults


@pytest.mark.parametrize(("values", "is_code"), [((92, 95, 99), False), ((10, 50, 99), True)])
def test_the_last_of_a_few_years_is_no_code(values, is_code):
    frame = linear_table(rows=300).assign(wave=np.resize(values, 300))
    assert ("sentinel_values" in alarms(result_of(frame, models=["linear"]))) == is_code


def test_a_few_huge_rows_do_not_vouch_for_the_predictions_of_the_rest():
    random = np.random.default_rng(0)
    is_star = np.arange(200) < 16
    pay = np.exp(random.normal(np.where(is_star, 16, 11), 0.5)).round()
    frame = pd.DataFrame({"star": np.where(is_star, "yes", "no"), "y": pay})
    shrunk = result_of(frame, models=[{"type": "ridge", "params": {"alpha": 30}}])
    assert finding(shrunk, "biased").variant == "most"
    assert "biased" not in alarms(result_of(frame, models=["linear"]))
