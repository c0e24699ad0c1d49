"""A sentence compares only rows that can occur."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import special

from reportgen.analysis.importance import permutation_importance
from tests.support import linear_table, prepared_for, result_of, study_of


def driver(result, column):
    return next(each for each in result.drivers if each.column == column)


def services(fibre, offline):
    random = np.random.default_rng(0)
    line = random.choice(["fibre", "copper", "none"], 600, p=[0.45, 0.3, 0.25])
    frame = pd.DataFrame({"tv": random.choice(["yes", "no"], 600), "line": line})
    frame.loc[line == "none", "tv"] = "no line"
    effects = fibre * (line == "fibre") + offline * (line == "none") + 2 * (frame.tv == "yes")
    return frame.assign(y=20 + effects + random.normal(size=600))


@pytest.mark.parametrize("order", [["tv", "line"], ["line", "tv"]])
def test_a_level_that_two_columns_share_is_not_changed_in_one_alone(order):
    frame = services(fibre=3, offline=-1)
    found, _ = study_of(frame[[*order, "y"]], models=["linear"])
    online = smf.ols("y ~ tv + line", frame[frame.line != "none"]).fit().params
    for column, term in (("line", "line[T.fibre]"), ("tv", "tv[T.yes]")):
        assert abs(driver(found.result, column).effect) == pytest.approx(online[term])
    drawn = {level for curve in found.analysis.charts.effects for level in curve.levels}
    assert drawn == {"fibre", "copper", "yes", "no"}


def test_a_shared_level_is_told_with_its_partner_where_nothing_else_differs():
    frame = services(fibre=0, offline=-9)
    frame["y"] -= 2 * (frame.tv == "yes")
    frame["y"] += 0.5 * (frame.line == "fibre") + 0.5 * (frame.tv == "yes")
    frame = frame.head(150)
    (told,) = (
        each
        for each in result_of(frame, models=["linear"]).drivers
        if {each.level, each.reference} & {"none", "no line"}
    )
    means = frame.groupby(told.column).y.mean()
    assert told.effect == pytest.approx(means[told.level] - means[told.reference], abs=0.2)
    assert {told.column, *told.moves_with} == {"tv", "line"}


def test_no_chance_is_told_with_a_near_twin_held_equal():
    random = np.random.default_rng(1)
    minutes = random.normal(200, 50, size=(1500, 5)).round(1)
    frame = pd.DataFrame(minutes, columns=[f"minutes{at}" for at in range(5)])
    for at in range(5):
        frame[f"charge{at}"] = (0.045 * minutes[:, at] + random.normal(0, 0.003, 1500)).round(3)
    log_odds = (minutes - 200) @ np.linspace(0.012, 0.006, 5)
    frame["y"] = np.where(random.random(1500) < special.expit(log_odds), "yes", "no")
    result = result_of(frame, models=["logistic"])
    told = [each for each in result.drivers if each.shape]
    assert {each.column[-1] for each in told} == set("01234")
    assert all(each.moves_with for each in told)


def test_twins_are_shuffled_together():
    frame = linear_table(rows=400, weights=(3, 2))
    frame["twin"] = frame.x0 + np.random.default_rng(1).normal(0, 0.01, 400)
    found, _ = study_of(frame, models=[{"type": "ridge", "grid": {"alpha": [10]}}])
    prepared = prepared_for(frame, models=["linear"])
    held = prepared.plan.partition.test
    rises, clear = permutation_importance(found.predictor.fit, held, [["x0", "twin"]])
    assert rises["x0"] == pytest.approx(np.sqrt(1 + 2 * 3**2) - 1, rel=0.2)
    assert clear == {"x0", "x1"}


def test_an_effect_by_level_is_told_between_values_that_both_levels_have():
    random = np.random.default_rng(0)
    job = random.choice(["sales", "law"], 800)
    rank = np.where(job == "sales", random.uniform(0, 6, 800), random.uniform(2, 10, 800))
    frame = pd.DataFrame({"job": job, "rank": rank})
    frame["y"] = (rank - 5) ** 2 * np.where(job == "sales", 3, 1) + random.normal(size=800)
    frame = frame.rename(columns={"rank": "grade"})
    formula = "y ~ job * (grade + I(grade ** 2))"
    told = driver(result_of(frame, models=[{"type": "linear", "formula": formula}]), "grade")
    assert len(told.split) == 2
    for part in told.split:
        assert 2 <= min(part.start, part.end) < max(part.start, part.end) <= 6
        rise = (part.end - 5) ** 2 - (part.start - 5) ** 2
        assert part.effect == pytest.approx(rise * (3 if part.given.level == "sales" else 1), abs=1)


def test_a_curve_marks_the_points_that_its_sentence_names():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"age": random.integers(0, 150, 900), "z": random.normal(size=900)})
    frame["y"] = 50 - (frame.age - 60) ** 2 / 200 + frame.z + random.normal(size=900)
    found, _ = study_of(frame, models=[{"type": "linear", "formula": "y ~ age + I(age ** 2) + z"}])
    told, curve = driver(found.result, "age"), found.analysis.charts.effects[0]
    assert (told.start, told.end) == (curve.x[np.argmin(curve.y)], curve.x[np.argmax(curve.y)])
    assert told.end == round(told.end) == pytest.approx(60, abs=2)


def test_a_focus_with_a_shared_level_has_one_answer_in_any_order_of_the_columns():
    frame = services(fibre=3, offline=-6)
    frame["films"] = frame.tv.where(frame.index % 3 > 0, frame.tv.replace("yes", "no"))
    plain = frame.groupby("line").y.mean()
    for order in (["line", "tv", "films"], ["films", "tv", "line"]):
        focus = result_of(frame[[*order, "y"]], focus="line", models=["linear"]).focus
        adjusted = {each.level: each.adjusted for each in focus.means}
        assert adjusted == pytest.approx(plain.to_dict(), abs=0.15)
        assert set(focus.inseparable) == {"tv", "films"}
