import numpy as np
import pytest

from tests.support import linear_table, result_of, study_of


def effect_of(found, column):
    return next(each for each in found.analysis.charts.effects if each.column == column)


@pytest.mark.parametrize("levels", [30, 150])
def test_the_highest_and_lowest_of_all_levels_are_named(levels):
    frame, codes = linear_table(rows=3000), np.arange(3000) % levels
    frame["g"] = [f"g{code:03}" for code in codes]
    frame["y"] += 15.0 * (codes == 21) - 15.0 * (codes == 27)
    found = study_of(frame, models=["linear"])[0]
    if levels > 100:
        driver = next(each for each in found.result.drivers if each.column == "g")
        assert (driver.level, driver.reference) == ("g021", "g027")
        assert driver.end == pytest.approx(frame.y[frame.g == "g021"].mean())
        return
    effect = effect_of(found, "g")
    drawn = dict(zip(effect.levels, effect.y, strict=True))
    assert (max(drawn, key=drawn.get), min(drawn, key=drawn.get)) == ("g021", "g027")


def test_a_skewed_columns_effect_is_told_for_a_percent_more():
    frame = linear_table(rows=3000, noise=0.2)
    frame["size"] = np.random.default_rng(1).lognormal(0, 2, 3000)
    frame["y"] += 5 * np.log(frame["size"])
    driver = result_of(frame, models=["lightgbm"]).drivers[0]
    assert (driver.shape, driver.step) == ("percent_step", 10)
    assert driver.effect == pytest.approx(5 * np.log(1.1), rel=0.01)


def test_a_mostly_zero_columns_effect_is_not_told_at_its_one_extreme():
    frame = linear_table(rows=2000)
    frame["visits"] = np.where(frame.index % 6, 0, np.random.default_rng(1).poisson(4, 2000))
    frame.loc[0, "visits"] = 20
    frame["y"] += 3 * frame.visits
    driver = result_of(frame, models=["additive"]).drivers[0]
    assert (driver.column, driver.shape, driver.step) == ("visits", "step", 1)
    assert driver.effect == pytest.approx(3, abs=0.1)


def test_a_curve_stays_within_the_targets_limits():
    frame = linear_table(rows=500)
    frame["y"] = np.maximum(frame.y - 20, 0)
    assert min(effect_of(study_of(frame, models=["linear"])[0], "x0").y) >= 0


def test_a_standardised_coefficient_beside_absorbed_levels_uses_the_whole_spread():
    frame, codes = linear_table(rows=1500), np.arange(1500) % 150
    frame["g"] = [f"g{code}" for code in codes]
    frame["x0"] += codes / 30
    term = result_of(frame, models=["linear"]).main_table.terms[0]
    assert term.standardised == pytest.approx(term.estimate * frame.x0.std() / frame.y.std())
