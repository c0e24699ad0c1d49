import numpy as np
import pandas as pd
import pytest

from reportgen.search.date_terms import settle_date_terms
from tests.support import alarms, prepared_for, result_of

WEEKS = np.arange(104)
CLOCKS = {
    "date": {"date": pd.date_range("2019-01-06", periods=len(WEEKS), freq="W")},
    "year and week": {"year": 2019 + WEEKS // 52, "week": WEEKS % 52 + 1},
}


def table(clock, season=8, memory=0.0):
    x, noise = np.random.default_rng(0).normal(size=(2, len(WEEKS)))
    noise = np.convolve(noise, memory**WEEKS)[: len(WEEKS)]
    course = 10 * WEEKS / 52 + season * np.sin(2 * np.pi * WEEKS / 52)
    return pd.DataFrame(CLOCKS[clock]).assign(x=x, y=100 + course + 3 * x + noise)


@pytest.mark.parametrize("clock", CLOCKS)
def test_a_sound_season_raises_no_alarm(clock):
    result = result_of(table(clock), models=["additive"])
    assert not alarms(result)
    assert result.headline.rmse < 1.5


@pytest.mark.parametrize("clock", CLOCKS)
def test_errors_that_do_persist_are_warned_of(clock):
    assert "autocorrelated" in alarms(result_of(table(clock, memory=0.9), models=["additive"]))


def test_no_season_is_made_up():
    prepared = prepared_for(table("date", season=0), models=["linear"])
    assert settle_date_terms(prepared.plan, prepared.dataset).recipe.cycles == (("date", ()),)
