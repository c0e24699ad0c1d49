"""A quick slice of the simulation whose full results are in docs/reliability.md."""

from dataclasses import replace

import pytest
from scipy.stats import binom

from benchmarks import simulate_checks as simulation


@pytest.mark.parametrize("fault", simulation.FAULTS, ids=lambda fault: fault.code)
def test_a_planted_fault_is_found(fault):
    assert sum(simulation.is_found(fault, seed, 200) for seed in range(6)) >= 5
    assert simulation.is_found(fault, 0, 20_000)


@pytest.mark.parametrize("with_dates", [False, True])
def test_clean_data_is_left_in_peace(with_dates):
    assert sum(bool(simulation.warnings_on_clean(seed, 200, with_dates)) for seed in range(40)) <= 2
    assert simulation.warnings_on_clean(0, 100_000, with_dates) == []


@pytest.mark.parametrize("appended", [True, False])
def test_nights(appended):
    straight = {"models": simulation.STRAIGHT}
    alarms = [simulation.next_night(seed, appended, None, **straight) for seed in range(60)]
    assert sum(map(bool, alarms)) <= 3
    assert [simulation.next_night(seed, appended, None) for seed in range(8)] == alarms[:8]
    for seed in range(3):
        assert "drift" in simulation.next_night(seed, appended, "shift")
        assert "degraded" in simulation.next_night(seed, appended, "flip")


def test_a_flipped_coefficient_has_moved_once_the_rows_are_replaced():
    assert "moved" in simulation.next_night(0, appended=False, change="flip")
    assert "moved" not in simulation.next_night(0, appended=False, change=None)


@pytest.mark.parametrize("trial", simulation.TRIALS, ids=lambda trial: trial.label)
def test_effects_are_stated_and_reports_held_about_as_often_as_they_should_be(trial):
    runs = 12
    count = round(runs * replace(trial, config={"models": ["linear"]} | trial.config).share(runs))
    # Outside these, a true rate within the trial's bounds would fall under 2% of the time.
    assert binom.ppf(0.02, runs, trial.least) <= count <= binom.isf(0.02, runs, trial.most)
