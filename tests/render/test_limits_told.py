"""What a report says of a censored target, against the values that the limits hide."""

import numpy as np
import pandas as pd
import pytest

from reportgen.analysis.comparable import estimates_of
from reportgen.checks.conclusions import conclude
from reportgen.config.load import load_config
from reportgen.render.figures.drivers import effects
from reportgen.render.page import Page
from reportgen.render.sections.summary import summary
from tests.analysis.test_censored import written
from tests.support import finding, predict_to_frame, result_of, study_of

LINEAR = {"models": ["linear"]}


def two_groups(gap=5.0, seed=0, rows=300):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": random.normal(size=rows), "g": np.resize(list("aab"), rows)})
    return frame, 25 + frame.x + gap * (frame.g == "b") + random.normal(size=rows)


def page_one(found, result=None):
    result, settings = result or found.result, load_config({"target": "y"}, needs=())
    return summary(Page(result, conclude(result), found.analysis.charts, settings))


def test_page_one_gives_bounds_that_the_true_values_keep():
    frame, y = two_groups()
    found, _ = study_of(frame.assign(y=written(y, 30)), **LINEAR)
    view, bounds, unseen = page_one(found), found.result.tested.true_bounds, found.analysis.unseen
    assert bounds.mean[0] == pytest.approx(y.clip(upper=30).mean(), abs=0.01)
    assert bounds.mae[0] < np.abs(y[unseen.rows] - unseen.values).mean()
    average, share, error = view.tiles
    assert (average.number[:8], error.number[:8]) == ("At least", "At least")
    assert share.detail.startswith(f"In {(y > 30).sum()} of the 300 rows")
    assert "30 or more" in share.detail
    assert "30 or more" in view.warnings[0].text
    assert view.model.startswith("Taking limits as values")
    assert finding(found.result, "narrow_range").variant == "limits"
    assert found.result.verdict.reasons["ranges"] == "limits"


def test_a_run_stored_without_bounds_says_how_its_figures_were_made():
    frame, y = two_groups()
    found, _ = study_of(frame.assign(y=written(y, 30)), **LINEAR)
    added = {"headline": {"true_bounds"}, "data": {"columns": {"__all__": {"used_limits"}}}}
    view = page_one(found, found.result.model_validate(found.result.model_dump(exclude=added)))
    assert view.tiles[0].heading == "Average y, taking limits as values"
    assert "at or above a limit" in view.warnings[0].text


def test_limits_that_leave_little_room_change_no_tile():
    frame, y = two_groups()
    found, _ = study_of(frame.assign(y=written(np.exp(y - 24), below=0.5)), **LINEAR)
    assert found.result.data.has_censored_target
    assert page_one(found).tiles[1].heading == "Explained by the inputs"


def test_limits_are_counted_in_the_rows_that_are_used():
    frame, y = two_groups()
    result = result_of(frame.assign(y=written(y, 30)), where="x > 0", **LINEAR)
    assert finding(result, "censored").values["rows"] == (y[frame.x > 0] > 30).sum()


@pytest.mark.parametrize(
    ("gap", "reference", "expected"),
    [
        (15, "a", {"g[b]": "above"}),
        (15, "b", {"Intercept": "above", "g[a]": "below"}),
        (5, "a", {}),
    ],
)
def test_a_level_without_a_measurement_has_an_open_coefficient(gap, reference, expected):
    frame, y = two_groups(gap)
    columns = {"g": {"reference": reference}}
    result = result_of(frame.assign(y=written(y, 30)), columns=columns, **LINEAR)
    opened = [term for term in result.main_table.terms if term.open_side]
    assert {term.name: term.open_side for term in opened} == expected
    assert all(np.isnan([t.robust_ci_low, t.robust_ci_high]).sum() == 1 for t in opened)
    compared = {each.term.column for each in estimates_of("N", result)[0].entries}
    assert compared == ({"x"} if expected else {"x", "g"})


def test_a_coefficient_has_not_moved_because_its_limit_did():
    frame, y = two_groups(15)
    _, earlier = study_of(frame.assign(y=written(y, 30)), **LINEAR)
    assert not study_of(frame.assign(y=written(y, 33)), earlier, **LINEAR)[0].result.changes.moved


def test_a_scenario_has_the_caution_that_predict_gives():
    frame, y = two_groups()
    scenarios = {"A": {"g": "a", "x": 0}, "B": {"g": "b", "x": 0}}
    found, _ = study_of(frame.assign(y=written(y, 30)), scenarios=scenarios, **LINEAR)
    cautions = predict_to_frame(found.predictor, pd.DataFrame(scenarios.values())).caution
    told = ["not measured above 30" in tile.detail for tile in page_one(found).tiles[:2]]
    assert told == cautions.str.contains("not measured above 30").tolist() == [False, True]


def test_the_bound_of_a_level_below_its_limit_is_not_halved():
    frame, y = two_groups(-6, rows=900)
    result = result_of(
        frame.assign(y=written((y - 25 - frame.x).mask(frame.g == "b", -6) + 7, below=4.2)),
        **LINEAR,
    )
    (term,) = (each for each in result.main_table.terms if each.open_side)
    assert (term.open_side, term.estimate) == ("below", pytest.approx(4.2 - 7, abs=0.15))


def test_the_figure_of_an_unmeasured_level_is_titled_as_a_least():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=200), "arm": np.resize(["a", "a", "b"], 200)})
    y = 20 + frame.x + 30 * (frame.arm == "b") + random.normal(size=200)
    found, _ = study_of(frame.assign(y=written(y, 30)), **LINEAR)
    settings = load_config({"target": "y"}, needs=())
    page = Page(found.result, conclude(found.result), found.analysis.charts, settings)
    assert "arm makes a difference of at least" in effects(page).title


def test_a_guessed_floor_is_not_told_as_a_bound():
    frame, y = two_groups()
    cold = y - y.median()
    found, _ = study_of(frame.assign(y=written(cold, below=1)), **LINEAR)
    assert cold.mean() < found.result.tested.true_bounds.mean[1]
    assert page_one(found).tiles[0].number.startswith("At most")
