import numpy as np
import pandas as pd
import pytest

from reportgen.models.linear_fit import LinearFit
from reportgen.search.date_terms import settle_date_terms
from tests.support import alarms, predict_to_frame, prepared_for, result_of, study_of

WEEKS = np.arange(100)
DATES = pd.date_range("2021-01-03", periods=len(WEEKS), freq="W")
LINEAR = ["linear"]


def weekly(course, seed=0):
    x, noise = np.random.default_rng(seed).normal(size=(2, len(WEEKS)))
    return pd.DataFrame({"date": DATES, "x": x, "y": 100 + course + 3 * x + 3 * noise})


def steps_of(frame):
    prepared = prepared_for(frame, models=LINEAR)
    return settle_date_terms(prepared.plan, prepared.dataset).recipe.steps


def test_a_step_is_not_carried_on_as_a_trend():
    found, _ = study_of(weekly(30 * (WEEKS >= 45)), models=LINEAR)
    later = predict_to_frame(found.predictor, pd.DataFrame({"date": ["2025-01-05"], "x": [0]}))
    assert later.prediction[0] == pytest.approx(130, abs=1)
    assert later.upper[0] - later.lower[0] == pytest.approx(2 * 1.645 * 3, 0.25)
    assert not alarms(found.result)
    assert [each.column for each in found.result.drivers if each.stated] == ["date", "x"]
    fit = found.predictor.fit
    assert LinearFit.load(fit.save(), None).design == fit.design


def test_a_step_and_a_trend_are_told_apart():
    frame = weekly(WEEKS / 2 - 30 * (WEEKS >= 45))
    result = result_of(frame, models=LINEAR)
    terms = np.column_stack([WEEKS >= 45, WEEKS * 7 / 365.2425, frame.x, np.ones(len(WEEKS))])
    step, trend, *_ = np.linalg.lstsq(terms, frame.y)[0]
    told = {each.shape: each.effect for each in (result.drivers[0], *result.drivers[0].also)}
    assert told == pytest.approx({"shift": step, "trend": trend}, 1e-4)
    assert f"date[from {DATES[45].date()}]" in [term.name for term in result.main_table.terms]


@pytest.mark.parametrize(
    "course",
    [0, WEEKS / 2, np.exp(WEEKS / 20), 200 * (WEEKS == 76), 30 * (WEEKS >= 85)],
    ids=["flat", "line", "growth", "one wild week", "in the test rows"],
)
def test_no_step_is_made_up(course):
    assert not any(steps_of(weekly(course, seed)) for seed in range(3))


def test_a_step_that_an_input_explains_is_left_to_it():
    assert not steps_of(weekly(30 * (WEEKS >= 45)).assign(reopened=1 * (WEEKS >= 45)))


def test_a_date_that_earns_no_term_leaves_the_additive_model_nothing_to_fail_on():
    assert result_of(weekly(0).drop(columns="x"), models=["additive"]).best == "baseline"
