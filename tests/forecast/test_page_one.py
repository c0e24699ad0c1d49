"""What page one says of several series, of an assumed limit, and of a run with fewer fields."""

import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import reportgen
from reportgen.cli import main
from tests.forecast.support import IN_DOLLARS, sales, split

BASE = {"target": "y", "forecast": {"horizon": 3}, "compute": {"jobs": 1}}
BASE |= {"output": {"formats": ["html"]}}


def text_of(folder):
    body = (folder / "report.html").read_text("utf-8").partition("<body")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def run(out, frame, **config):
    reportgen.run(BASE | config, frame, out=out)
    return text_of(out)


def test_the_highest_series_and_the_most_changed_are_named(tmp_path):
    frame = sales(3, periods=48)
    frame.loc[frame.shop == "shop 1", "y"] *= 0.98 ** np.arange(48)
    text = run(tmp_path, frame, columns=IN_DOLLARS)
    now = pd.read_csv(tmp_path / "forecast.csv").groupby("shop").prediction.sum()
    before = frame[frame.date.between("2022-01-01", "2022-03-01")].groupby("shop").y.sum()
    change = now / before - 1
    assert f"By shop, the forecast is highest for {now.idxmax()}, at $" in text
    most = change.abs().idxmax()
    assert f"largest change on last year is for {most} (−{-change[most]:.1%})" in text


@pytest.mark.parametrize("by", [{}, {"by": "shop"}])
def test_an_average_in_doubt_says_what_it_is_per_and_the_analyst_hears(tmp_path, by):
    sales(2, periods=30).to_csv(tmp_path / "d.csv", index=False)
    (tmp_path / "c.yaml").write_text(json.dumps(BASE | by | {"data": "d.csv"}))
    said = CliRunner().invoke(main, ["run", str(tmp_path / "c.yaml"), "--no-email"])
    assert said.output.count("Set forecast.combine to sum") == 1
    text = text_of(tmp_path / "reports" / "c")
    assert "on average per shop and month, up" in text
    assert by or "The coming figures, on average per shop and month" in text


def test_an_average_of_a_periods_rows_is_not_per_period(tmp_path):
    ahead = {"horizon": 2, "per": "shop", "every": "quarter"}
    text = run(tmp_path, sales(2, periods=36), forecast=ahead)
    assert "on average per shop, up" in text


@pytest.mark.parametrize(
    ("config", "is_said"), [({}, True), ({"by": "shop"}, True), ({"target_kind": "share"}, False)]
)
def test_a_guessed_limit_that_binds_is_told(tmp_path, config, is_said):
    frame = sales(2, periods=36).assign(y=lambda rows: np.minimum(rows.y / 20, 100))
    assert ("It is assumed that y cannot pass 100" in run(tmp_path, frame, **config)) == is_said


@pytest.mark.parametrize("by", [{}, {"by": "shop"}])
def test_a_run_that_holds_only_shares_tells_those(tmp_path, by):
    frame = sales(2, periods=36).assign(y=lambda rows: rows.y / 50)
    config = by | {"columns": {"y": {"unit": "%"}}}
    run(tmp_path, split(frame, 2)[0], **config)
    run(tmp_path, frame, **config)
    for path in tmp_path.rglob("results.json"):
        stored = path.read_text("utf-8")
        path.write_text(re.sub(r'"(total_mae|last_difference)":\s*[^,}]+', r'"\1": null', stored))
    stored = json.loads((tmp_path / "results.json").read_text("utf-8"))
    (tmp_path / "c.yaml").write_text(json.dumps(BASE | config))
    again = ["render", str(tmp_path / "c.yaml"), "--out", str(tmp_path), "-o", str(tmp_path / "re")]
    assert CliRunner().invoke(main, again).exit_code == 0
    text = text_of(tmp_path / "re")
    if by:
        gap = stored["segments"][0]["figures"]["forecast"]["last_gap"]
        assert "Latest actual vs forecast (% of forecast)" in text
        assert f"{abs(gap):.1%}" in text
    else:
        share = stored["forecast"]["backtest"]["total_share_missed"]
        assert f"overall figure by {share:.1%} of its actual value" in text
