"""Each side of a split effect has its own shape, and a slope is told only where there is one."""

import numpy as np
import pandas as pd
import pytest

from reportgen.render.shortening import without_middle
from reportgen.render.wording.course import course_of, steepest_stretch
from reportgen.render.wording.phrases import singular
from tests.analysis.test_true_sentences import driver, page_one
from tests.support import result_of


def two_groups(effect, seed=0, rows=1500):
    random = np.random.default_rng(seed)
    x, is_small = random.uniform(0, 10, rows).round(2), random.random(rows) < 0.15
    y = effect(x, is_small) + random.normal(size=rows)
    return pd.DataFrame({"x": x, "plan": np.where(is_small, "yes", "no"), "y": y})


def told(frame):
    return next(e for e in result_of(frame, models=["additive"]).drivers if e.column == "x")


def sides(frame):
    return {each.given.level: each for each in told(frame).split}


def test_a_small_group_does_not_borrow_the_bend_of_a_large_one():
    frame = two_groups(lambda x, small: np.where(small, 0, 0.04 * (x - 3) ** 2))
    claim = sides(frame)["yes"]
    own = frame[frame.plan == "yes"]
    assert claim.low < 0 < claim.high
    curve = np.polynomial.Polynomial.fit(own.x, own.y, 3)
    assert claim.effect == pytest.approx(curve(claim.end) - curve(claim.start), abs=0.1)


def test_a_step_in_one_group_is_not_told_as_a_slope():
    claims = sides(two_groups(lambda x, small: 6 * (small & (x < 2.5))))
    step = claims["yes"]
    assert step.shape in ("rise", "swing")
    assert min(step.start, step.end) < 2.5 < max(step.start, step.end)
    assert claims["no"].low < 0 < claims["no"].high


def test_straight_sides_keep_their_slopes():
    claims = sides(two_groups(lambda x, small: np.where(small, 1.0, 0.2) * x))
    assert {each.shape for each in claims.values()} == {"step"}
    assert [claims["no"].effect, claims["yes"].effect] == pytest.approx([0.2, 1], abs=0.06)


X = np.linspace(0, 10, 61)


@pytest.mark.parametrize(
    ("y", "course"),
    [
        (X, "rises"),
        (np.exp(-X), "falls"),
        (np.minimum(X, 7), "rises"),
        (np.where(X < 5.5, -0.05 * X, X - 5.775), "partly_rises"),
        (1.0 * (X < 2), "partly_falls"),
        ((X - 2) ** 2, "mostly_rises"),
        ((X - 5) ** 2, "turns"),
    ],
)
def test_a_title_is_true_of_most_rows(y, course):
    assert course_of(X, y, [2.5, 5, 7.5]) == course


def test_the_stretch_that_is_named_holds_the_step():
    assert steepest_stretch(X, 1.0 * (X < 2.1)) == pytest.approx((2, 2.17), abs=0.01)


def test_a_cut_label_ends_in_whole_words():
    assert without_middle("total_day_minutes and 1 more", 24) == "total_day_minute… 1 more"
    assert without_middle("total_day_minutes", 12) == "total_da…utes"


def test_one_of_a_unit_is_singular():
    units = {
        "years": "year",
        "inches": "inch",
        "square feet": "square foot",
        "degrees C": "degree C",
    }
    units |= {"deliveries per day": "delivery per day", "calories": "calorie"}
    units |= {"loaves": "loaf", "tomatoes": "tomato", "headaches": "headache", "coaches": "coach"}
    units |= {each: each for each in ("ms", "Mbps", "kbps", "m/s", "gauss", "년")}
    assert {each: singular(each) for each in units} == units


@pytest.mark.parametrize(("sign", "focus"), [(1, {}), (-1, {}), (1, {"focus": "arm"})])
def test_a_level_without_a_measurement_is_told_as_a_least(sign, focus):
    random = np.random.default_rng(0)
    x, arm = random.normal(size=200), np.resize(["a", "a", "b"], 200)
    y = 20 + x + 30 * (arm == "b") + random.normal(size=200)
    limit = ">30" if sign > 0 else "<-30"
    cells = [limit if each > 30 else f"{sign * each:.2f}" for each in y]
    frame = pd.DataFrame({"x": x, "arm": arm, "y": cells})
    result, view = page_one(frame, models=["linear"], **focus)
    claim, other = (driver(result, name) for name in ("arm", "x"))
    near, far = (claim.low, claim.high)[::sign]
    assert np.isnan(far)
    assert 9.5 < sign * near < 30 - y[arm == "a"].mean()
    assert not other.is_a_least
    assert f"at least {abs(near):.2f}" in repr(view)


def outcomes(log_odds, seed, rows):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 1, rows).round(2)
    return pd.DataFrame({"x": x, "y": 1 * (random.logistic(size=rows) < log_odds(x))})


def terraces(x):
    return 4 * x - 2 - 0.45 * np.sin(4 * np.pi * x)


def late_rise(x):
    return 0.25 * x + 6 * np.maximum(x - 0.75, 0)


@pytest.mark.parametrize(
    ("log_odds", "seed", "rows"),
    [(terraces, 0, 1200), (late_rise, 2, 1200)],
    ids=["a bend that BIC passes over", "a rise that is unclear in the middle half"],
)
def test_a_curve_is_told_by_a_rise_that_is_true_of_it(log_odds, seed, rows):
    claim = told(outcomes(log_odds, seed, rows))
    assert (claim.stated, claim.shape) == (True, "rise")
    start, end = 1 / (1 + np.exp(-log_odds(np.array([claim.start, claim.end]))))
    assert claim.low < end - start < claim.high
