"""One step in time is told as a step, and a steady rise as a trend."""

import numpy as np
import pandas as pd
import pytest

from tests.analysis.test_true_sentences import page_one, real
from tests.support import result_of

MONTHS = np.arange(120)


def monthly(course):
    noise = np.random.default_rng(0).normal(size=len(MONTHS))
    dates = pd.date_range("2010-01-01", periods=len(MONTHS), freq="MS")
    return pd.DataFrame({"date": dates, "y": 50 + course + noise})


def shapes(result):
    return {each.shape for driver in result.drivers for each in (driver, *driver.also)}


def test_the_nile_fell_in_1899():
    flow = real("datasets/Nile")
    result, view = page_one(flow, target="value", models=["linear"])
    before, after = flow.groupby(flow.time >= 1899).value.mean()
    assert result.drivers[0].effect == pytest.approx(after - before)
    assert view.verdict.startswith("In one step around 1899, value moved to a level 248 lower")
    assert view.figures[0].title == "Around 1899, value moved to a new level"


def test_a_step_leaves_the_season_its_sentence():
    frame = monthly(6 * (MONTHS >= 50) + 3 * np.sin(MONTHS * np.pi / 6))
    result, view = page_one(frame, models=["linear"], language="ko")
    assert shapes(result) == {"shift", "season"}
    assert result.drivers[0].low < 6 < result.drivers[0].high
    assert "2014" in view.verdict


def test_a_step_in_a_count_is_told_in_percent():
    counts = np.random.default_rng(0).poisson(np.where(MONTHS < 70, 100, 150))
    (told,) = result_of(monthly(0).assign(y=counts), models=["poisson"]).drivers
    assert (told.shape, told.percent) == ("shift", True)
    assert told.effect == pytest.approx(100 * (counts[70:].mean() / counts[:70].mean() - 1), abs=1)


@pytest.mark.parametrize(
    "course", [MONTHS / 20, np.exp(MONTHS / 40), np.random.default_rng(1).normal(size=120).cumsum()]
)
def test_a_rise_or_a_walk_is_no_step(course):
    assert "shift" not in shapes(result_of(monthly(course), models=["linear"]))
