"""What a weighted report and a calibration open with."""

import numpy as np
import pandas as pd
import pytest

from reportgen.checks.conclusions import conclude
from reportgen.config.load import load_config
from reportgen.render.page import Page
from reportgen.render.sections.opening import opening
from tests.analysis.test_calibration import FOUR
from tests.support import linear_table, study_of


def opened(frame, **config):
    found, _ = study_of(frame, **config)
    settings = load_config({"target": "y", **config}, needs=())
    page = Page(found.result, conclude(found.result), found.analysis.charts, settings)
    return opening(page), found.result


def test_a_weighted_report_opens_with_the_weighted_average():
    frame = linear_table()
    frame["w"] = np.where(frame.y > 22, 9, 1)
    start, result = opened(frame, weights="w", models=["linear"])
    repeated, weighted = frame.y.repeat(frame.w), result.tested.weighted_target
    assert start.tiles[0].number == f"{repeated.mean():.1f}"
    assert [weighted.q1, weighted.q3] == pytest.approx(repeated.quantile([0.25, 0.75]), abs=0.05)


def standards(bend=0.0):
    x = np.repeat([0.0, 1, 2, 5, 10, 20, 50], 3)
    noise = np.random.default_rng(1).normal(0, 0.1, len(x))
    return pd.DataFrame({"x": x, "y": 0.2 * x + bend * x**2 + noise})


def test_a_calibration_opens_with_its_fit_and_its_working_range():
    frame = standards()
    start, result = opened(frame, models=["linear"], split={"test_size": 0})
    assert start.headline.startswith("The calibration passes its lack-of-fit test.")
    (slope, _), (squares,), *_ = np.polyfit(frame.x, frame.y, 1, full=True)
    working, rows = result.tested.working_range, len(frame)
    leverage = 1 / rows + (working.low - frame.x.mean()) ** 2 / (rows * frame.x.var(ddof=0))
    error = np.sqrt(squares / (rows - 2) * (1 + leverage)) / slope
    assert (error / working.low, working.high) == pytest.approx((0.2, 50), rel=0.005)


def test_a_calibration_that_does_not_fit_says_so_first():
    start, _ = opened(standards(bend=-0.001), models=["linear"], split={"test_size": 0})
    assert start.headline.startswith("The calibration fails")


def test_replicates_alone_make_no_calibration():
    _, result = opened(pd.concat([standards(), standards(1e-5)]), models=["linear"])
    assert result.tested.working_range is None


def noisy_assay():
    x = np.repeat([0.1, 0.3, 1, 3, 10, 30], 8)
    curve = 5 + 100 * x / (3 + x)
    return pd.DataFrame({"x": x, "y": curve * np.random.default_rng(0).normal(1, 0.3, len(x))})


def test_an_assay_too_noisy_to_read_says_that_it_has_no_working_range():
    start, result = opened(noisy_assay(), models=FOUR, split={"test_size": 0})
    assert result.tested.r2 < 0.9
    assert start.headline.startswith("Used as a calibration, the curve has no working range")
    assert result.verdict.predictions == "with_care"


def test_a_noisy_dose_response_opens_with_its_effect():
    _, result = opened(noisy_assay(), models=FOUR)
    assert (conclude(result).lead, conclude(result).range_is_the_band) == ("drivers", False)


def test_a_stored_calibration_is_not_said_to_have_the_band_as_its_range():
    _, result = opened(standards(), models=["linear"], split={"test_size": 0})
    assert conclude(result).range_is_the_band
    stored = result.model_dump(exclude={"headline": {"working_range": {"sets_the_range"}}})
    assert not conclude(result.model_validate(stored)).range_is_the_band
