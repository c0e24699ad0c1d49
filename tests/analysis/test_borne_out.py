"""A sentence's figure must be what the rows that it names show."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from reportgen.checks.conclusions import conclude
from reportgen.render.page import Page
from reportgen.render.wording.focus import qualifications
from tests.analysis.test_possible_rows import driver
from tests.support import prepared_for, result_of, study_of

BENDING = {"models": ["additive"]}


def along_x(shape, rows=1500):
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"x": random.uniform(0, 10, rows).round(2)})
    frame["g"] = random.choice(["a", "b"], rows)
    return frame.assign(y=50 + shape(frame) + random.normal(0, 2, rows))


@pytest.mark.parametrize("season", [20, 45])
def test_a_step_along_years_and_weeks_leaves_the_trend_its_own(season):
    random, at = np.random.default_rng(1), np.arange(312)
    frame = pd.DataFrame({"year": 2018 + at // 52, "week": 1 + at % 52})
    frame["price"] = random.normal(10, 1, 312)
    wave = season * np.sin(2 * np.pi * frame.week / 52)
    frame["y"] = 200 + wave - 5 * frame.price + 40 * (at >= 130) + 0.1 * at
    frame["y"] += random.normal(0, 3, 312)
    year = driver(result_of(frame), "year")
    assert (year.shape, year.effect) == ("shift", pytest.approx(40, abs=3))


@pytest.mark.parametrize(
    "shape", [lambda t: 12 * (t.x > 8.5), lambda t: 12 * t.x.between(3, 7)], ids=["step", "band"]
)
def test_a_step_is_not_told_by_the_ripples_beside_it(shape):
    told = driver(result_of(along_x(shape), **BENDING), "x")
    assert told.effect == pytest.approx(100 * 12 / 50 if told.percent else 12, rel=0.06)


def test_nor_is_one_levels_step():
    frame = along_x(lambda t: np.where(t.g == "a", 3 * t.x, 12 * (t.x > 7)))
    sides = {each.given.level: each for each in driver(result_of(frame, **BENDING), "x").split}
    assert sides["b"].shape == "rise"
    assert (sides["a"].effect, sides["b"].effect) == pytest.approx((3, 12), rel=0.05)


def test_a_value_of_three_rows_is_no_peak_of_a_curve():
    random = np.random.default_rng(0)
    x = np.append(random.integers(1, 7, 400), [3.5] * 3)
    frame = pd.DataFrame({"x": x, "y": 10 * np.sin(x / 2) + 25 * (x == 3.5)})
    frame["y"] += random.normal(size=len(x))
    told = driver(result_of(frame, **BENDING), "x")
    assert (told.shape, told.end) == ("swing", 3)


def pay(rows=4000):
    """Men's lead and the worth of schooling both grow until 40."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"age": random.integers(16, 66, rows), "school": random.normal(0, 3, rows)}
    )
    frame["sex"] = random.choice(["f", "m"], rows)
    career = np.minimum(frame.age - 16, 24) / 24
    frame["y"] = 20 + career * (5 + 6 * (frame.sex == "m") + frame.school)
    frame["y"] += random.normal(0, 3, rows)
    return frame


def test_a_focus_that_depends_on_another_column_is_told_at_both_ends():
    frame = pay()
    split = result_of(frame, focus="sex").focus.split
    assert len(split) == 2
    for side in split:
        near = frame[(frame.age - side.given.value).abs() <= 3]
        gap = smf.ols("y ~ sex + age + school", near).fit().params["sex[T.m]"]
        assert abs(side.effect) == pytest.approx(gap, abs=0.7)


def test_a_side_that_levels_off_gets_no_slope():
    frame = pay().drop(columns="school")
    assert "step" not in {each.shape for each in driver(result_of(frame, **BENDING), "age").split}


def test_a_column_with_a_near_twin_is_still_tried_in_products():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(2000, 12))).add_prefix("x")
    frame["y"] = 0.3 * frame.sum(axis=1) + random.normal(size=2000) + np.square(frame.x0)
    frame["minutes"], frame["plan"] = random.normal(size=2000), random.choice(["no", "yes"], 2000)
    frame["charge"] = frame.minutes + random.normal(0, 0.02, 2000)
    frame["y"] += (frame.plan == "yes") * (2 + 2 * frame.minutes)
    result = result_of(frame, models=["lightgbm"])
    (told,) = (
        each for each in result.drivers if each.column in ("minutes", "charge") and each.stated
    )
    assert [each.effect for each in told.split] == pytest.approx([0, 2], abs=0.2)


def test_a_censored_target_between_plain_and_log_is_told_in_its_units():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.uniform(0, 1, (1500, 2)), columns=["x", "z"])
    frame["g"] = random.choice(["a", "b"], 1500)
    root = 2 + 3 * frame.x + 2 * frame.z + (frame.g == "b") + random.normal(0, 0.4, 1500)
    true = root**2.4
    gap = smf.ols("true ~ x + z + g", frame.assign(true=true)).fit().params["g[T.b]"]
    frame["y"] = [">74" if each > 74 else f"{each:.2f}" for each in true]
    result = result_of(frame, focus="g")
    told = result.focus.headline.adjusted
    assert result.effects_model.transform == "sqrt"
    assert (told.percent, abs(told.effect)) == (False, pytest.approx(gap, rel=0.06))


def test_an_arm_without_a_far_end_is_still_called_uncertain():
    random = np.random.default_rng(0)
    arm = np.resize(["control", "low", "high"], 150)
    y = 20 + 30 * (arm == "high") + random.normal(size=150)
    frame = pd.DataFrame({"arm": arm, "y": [">30" if each > 30 else f"{each:.2f}" for each in y]})
    config = {"models": ["linear"], "focus": "arm"}
    found = study_of(frame, **config)[0]
    result, charts = found.result, found.analysis.charts
    page = Page(result, conclude(result), charts, prepared_for(frame, **config).config)
    pairs = [each.model_copy(update={"clear": False}) for each in result.focus.contrasts]
    lines = qualifications(page, result.focus.model_copy(update={"contrasts": pairs}))
    assert re.search(r"“high” ≥\s\S+ \(uncertain\)", " ".join(lines))


def test_a_few_far_rows_do_not_set_the_slope_of_the_rest():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({f"x{at}": random.normal(size=700) for at in range(8)})
    frame["lot"] = np.exp(random.normal(-1, 0.6, 700))
    frame.loc[:5, "lot"] = [10, 15, 20, 30, 40, 55]
    frame["y"] = frame.x0**2 + 0.1 * frame.lot + 0.15 * np.log(frame.lot) + random.normal(size=700)
    lot = driver(result_of(frame, **BENDING), "lot")
    direct = smf.ols("y ~ lot + np.log(lot) + I(x0**2)", frame).fit()
    ends = direct.predict(pd.DataFrame({"lot": [lot.start, lot.end], "x0": 0}))
    assert lot.effect == pytest.approx(ends[1] - ends[0], rel=0.1)
