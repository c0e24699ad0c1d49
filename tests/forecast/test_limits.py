"""A forecast keeps to the limits of a share or a rating scale, and to no others."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.config.load import load_config
from reportgen.data.load import load_dataset
from reportgen.search.target import settle_target
from tests.forecast.support import study_of
from tests.support import OWN_FOLDER

RISING = np.arange(40.0, 100)


def monthly(values, name="y"):
    months = pd.date_range("2019-01-01", periods=len(values), freq="MS")
    return pd.DataFrame({"month": months, name: values})


def figures(result):
    paths = [result.forecast.overall, *result.forecast.series]
    outlooks = [*paths, *(each.total for each in paths)]
    ends = ("prediction", "lower", "upper")
    return np.hstack([getattr(each, name) for each in outlooks for name in ends])


@pytest.mark.parametrize(
    ("name", "values", "config", "limit"),
    [
        ("y", RISING, {"target_kind": "share"}, 100),
        ("y", [f"{each:g}%" for each in RISING], {}, 100),
        ("share_online", RISING / 100, {}, 1),
        ("y", np.minimum(RISING + 30, 100), {}, 100),
    ],
)
def test_a_share_stops_at_its_limit(name, values, config, limit):
    config = {"target": name, "columns": {}, **config}
    result, trials = study_of(monthly(values, name), {"horizon": 12}, **config)
    assert figures(result).max() == pytest.approx(limit)
    assert result.forecast.overall.prediction[-1] > 0.98 * limit
    assert trials.upper.max() <= limit


def test_a_rating_keeps_to_both_ends_of_its_scale():
    ratings = np.random.default_rng(0).integers(1, 6, 150)
    found = figures(study_of(monthly(ratings), {"horizon": 3}, columns={})[0])
    assert (found.min(), found.max()) == (1, 5)


@pytest.mark.parametrize(
    ("values", "config", "passes"),
    [
        (np.linspace(40, 99.9, 400), {}, 100),
        (RISING, {"target_kind": "amount"}, 100),
        ([f"{each / 100:g}%" for each in RISING], {}, 1),
    ],
)
def test_what_only_happens_to_near_a_round_number_passes_it(values, config, passes):
    result, _ = study_of(monthly(values), {"horizon": 12}, columns={}, **config)
    assert result.forecast.overall.prediction[-1] > passes


def test_a_sum_of_rows_passes_the_limit_of_each():
    frame = monthly(np.ones(30)).loc[lambda rows: rows.index.repeat(4)]
    frame["y"] = np.tile([1, 1, 1, 0], 30)
    result, _ = study_of(frame, {"horizon": 2}, columns={})
    assert result.forecast.overall.prediction == pytest.approx([3, 3], rel=0.01)


def test_segments_have_the_whole_tables_limit_and_say_so(tmp_path):
    parts = {"low": RISING / 100, "high": RISING}
    frame = pd.concat(monthly(y, "pct").assign(shop=shop) for shop, y in parts.items())
    config = {"target": "pct", "by": "shop", "forecast": {"horizon": 12}, "compute": {"jobs": 1}}
    report = reportgen.run(config | {"output": {"formats": ["html"]}}, frame, out=tmp_path)
    highest = report.forecast.groupby("shop").prediction.max()
    assert highest["low"] > 1
    assert 99 < highest["high"] <= 100
    page = (report.segments["high"].path / "report.html").read_text("utf-8")
    assert "lies between 0 and 100" in page


@pytest.mark.parametrize("options", [{"unit": "%"}, {"label": "Defects (%)"}])
def test_a_percentage_below_one_is_out_of_100(options):
    name = "y"
    config = {"target": name, "columns": {name: options}}
    frame = monthly(RISING / 100, name)
    result, _ = study_of(frame, {"horizon": 12}, **config)
    assert result.forecast.overall.prediction[-1] == pytest.approx(1.11, rel=0.05)
    assert np.isnan(result.forecast.guessed_limit)
    regression = load_config(config, needs=(), out=OWN_FOLDER)
    assert settle_target(*load_dataset(regression, frame))[1].upper == 100


def test_a_fraction_that_is_only_named_a_percentage_stops_at_one_and_says_so():
    name = "on_time_pct"
    result, _ = study_of(monthly(RISING / 100, name), {"horizon": 12}, target=name)
    assert max(result.forecast.overall.upper) <= 1
    assert result.forecast.guessed_limit == 1


def test_a_percentage_quoted_in_a_name_sets_no_limit():
    name = "2% milk sales"
    result, _ = study_of(monthly(RISING, name), {"horizon": 12}, target=name)
    assert result.forecast.overall.prediction[-1] > 100
