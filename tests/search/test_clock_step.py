import calendar

import numpy as np
import pandas as pd
import pytest

from reportgen.models.linear_fit import LinearFit
from reportgen.search.date_terms import settle_date_terms
from tests.support import alarms, predict_to_frame, prepared_for, result_of, study_of

PERIODS, KNOWN, STEP = np.arange(200), 156, 65
LINEAR = ["linear"]
CLOCKS = {
    "counter": {"week": PERIODS + 1},
    "year": {"year": 1820 + PERIODS},
    "year and week": {"year": 2019 + PERIODS // 52, "week": PERIODS % 52 + 1},
    "year and named month": {
        "year": 2000 + PERIODS // 12,
        "month": np.array(calendar.month_abbr[1:])[PERIODS % 12],
    },
}


def table(clock, course):
    x, noise = np.random.default_rng(0).normal(size=(2, len(PERIODS)))
    return pd.DataFrame(CLOCKS[clock]).assign(x=x, y=100 + course + 3 * x + noise)


@pytest.mark.parametrize("clock", CLOCKS)
def test_a_step_is_predicted_however_the_time_is_written(clock):
    frame = table(clock, 30 * (PERIODS >= STEP))
    found, _ = study_of(frame[:KNOWN], models=LINEAR)
    predicted = predict_to_frame(found.predictor, frame.drop(columns="y"), reasons=3)
    assert np.abs(predicted.prediction - (100 + 30 * (PERIODS >= STEP) + 3 * frame.x)).max() < 1
    assert not alarms(found.result)
    assert [each.shape for each in found.result.drivers if each.stated] == ["shift", "step"]
    assert np.abs(predicted.other_reasons_effect).max() < 1e-9
    fit = found.predictor.fit
    assert LinearFit.load(fit.save(), None).design == fit.design


@pytest.mark.parametrize("clock", ["counter", "year and week"])
def test_a_step_is_told_apart_from_the_slopes(clock):
    frame = table(clock, PERIODS / 4 + 30 * (PERIODS >= STEP))
    inputs = frame.drop(columns="y").assign(shift=1 * (PERIODS >= STEP), one=1)
    expected = dict(zip(inputs, np.linalg.lstsq(inputs, frame.y)[0], strict=True))
    told = {"one": expected["one"]}
    for driver in result_of(frame, models=LINEAR).drivers:
        for claim in (driver, *driver.also):
            if claim.shape == "shift":
                told["shift"] = claim.effect
            else:
                told[driver.column] = claim.effect / claim.step
    assert told == pytest.approx(expected, 1e-4)


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("course", [0, PERIODS / 2, np.exp(PERIODS / 40)], ids=range(3))
def test_no_step_is_made_up(clock, course):
    prepared = prepared_for(table(clock, course), models=LINEAR)
    assert settle_date_terms(prepared.plan, prepared.dataset).recipe.clock is None
