"""A quick slice of the simulation whose results are in docs/reliability.md, and the finding."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import simulate_ranges as simulation
from tests.support import alarms, finding, linear_table, predict_to_frame, result_of, study_of


@pytest.mark.parametrize("case", simulation.CASES, ids=lambda case: case.name)
def test_the_range_holds_overall_and_in_each_third(case):
    found = simulation.mean_coverage(case, runs=3)
    assert 0.87 < found["held"] < 0.95
    assert found["worst third"] > 0.82
    assert max(found["below"], found["above"]) < 0.08


def test_even_errors_get_one_radius():
    found, _ = study_of(linear_table(rows=1000), models=["linear"])
    predicted = predict_to_frame(found.predictor, linear_table(1))
    radius = found.result.accuracy.radius
    assert radius == pytest.approx(1.645, abs=0.1)
    assert (predicted.upper - predicted.prediction).to_numpy() == pytest.approx(radius)
    assert (predicted.prediction - predicted.lower).to_numpy() == pytest.approx(radius)


@pytest.mark.parametrize(("noise", "severity"), [(2, "warning"), (12, "critical")])
def test_a_range_that_falls_short_is_a_finding_that_the_gate_sees(noise, severity):
    frame = linear_table(rows=1000, weights=(30, -20))
    frame["day"] = pd.date_range("2020-01-01", periods=1000)
    frame.loc[800:, "y"] += noise * np.random.default_rng(1).normal(size=200)
    result = result_of(frame, models=["linear"], gate={"min": {"coverage": 0.8}})
    assert finding(result, "narrow_range").severity == severity
    assert [each.metric for each in result.gate.missed] == ["coverage"]
    assert ("narrow_range" in result.gate.critical) == (severity == "critical")


def test_a_sound_range_is_seldom_called_narrow():
    runs = (result_of(linear_table(seed, 60), models=["linear"]) for seed in range(60))
    assert sum("narrow_range" in alarms(result) for result in runs) <= 1


def test_a_few_groups_errors_are_not_taken_for_a_columns():
    def result(seed):
        random, site = np.random.default_rng(seed), np.repeat(np.arange(40), 15)
        frame = linear_table(seed, 600, noise=0.5).assign(
            site=site, kind=[f"k{each // 2}" for each in site], size=random.normal(size=40)[site]
        )
        frame["y"] += random.normal(0, 2, 40)[site]
        return result_of(frame, models=["linear"], split={"method": "group", "column": "site"})

    accuracies = [result(seed).accuracy for seed in range(16)]
    assert sum(bool(each.range_follows) for each in accuracies) <= 1
    assert np.mean([each.coverage for each in accuracies]) > 0.85
