"""A scenario's average keeps to the limits that its prediction does."""

import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from reportgen.config.load import load_config
from reportgen.render.page import Page
from reportgen.render.sections.scenarios import scenarios
from reportgen.workflows.study import conclusions_of
from tests.support import result_of, study_of

SHARE = {"target_kind": "share", "models": "linear", "split": {"test_size": 0}}


def shares():
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 100)
    return pd.DataFrame({"x": x, "y": 20 + 6 * x + random.uniform(-15, 15, 100)})


def test_an_average_beyond_a_limit_is_held_there_and_the_report_says_so():
    config = SHARE | {"scenarios": {"usual": {"x": 5}, "high": {"x": 20}, "low": {"x": -10}}}
    found, _ = study_of(shares(), **config)
    usual, high, low = (each.mean for each in found.result.scenarios)
    assert [each.prediction for each in found.result.scenarios[1:]] == [100, 0]
    assert (high.estimate, low.estimate) == (100, 0)
    assert high.difference.estimate == pytest.approx(100 - usual.estimate)
    assert math.isnan(high.ci_low)
    assert math.isnan(high.difference.ci_high)
    assert usual.ci_low < usual.estimate < usual.ci_high

    result, charts = found.result, found.analysis.charts
    settings = load_config({"target": "y", **config}, needs=())
    note = scenarios(Page(result, conclusions_of(result, charts), charts, settings)).means.note
    assert "the limit is given instead" in note
    assert "Absorbed" not in note


def test_an_interval_that_crosses_a_limit_stops_at_it():
    frame = shares()
    fit = sm.OLS(frame.y, sm.add_constant(frame.x)).fit(cov_type="HC3", use_t=True)
    x = float((99.5 - fit.params["const"]) / fit.params["x"])
    low, high = fit.get_prediction([[1, x]]).conf_int()[0]
    mean = result_of(frame, **SHARE, scenarios={"near": {"x": x}}).scenarios[0].mean
    assert high > 100
    assert (mean.ci_low, mean.estimate, mean.ci_high) == pytest.approx((low, 99.5, 100), abs=0.05)
