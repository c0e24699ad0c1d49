"""One night against the one before, and a whole job through the command line."""

import io
import json
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

import reportgen as api
from reportgen.checks.forecast import conclude_forecast
from reportgen.core.errors import ReportgenError
from tests.forecast.support import predictions, result_of, sales, split, study_of
from tests.support import alarms, finding, reportgen, write_job

PAST, NEW = split(sales(periods=61), 1)
BOTH = pd.concat([PAST, NEW])
NOTIFY = {"notify": [{"webhook": "http://127.0.0.1/never-posted"}]}


@pytest.fixture(scope="module")
def first():
    return result_of(PAST)


def test_the_last_forecast_is_set_against_what_happened_until_more_has(first):
    second = result_of(BOTH, first)
    review = second.forecast.review
    assert (review.periods, review.values, review.is_new) == (["2024-01-01"], 4, True)
    assert review.actual == pytest.approx([NEW.y.sum()])
    assert review.mae == pytest.approx(np.abs(predictions(first)[:, 0] - NEW.y).mean())
    assert not second.gate.holds
    assert conclude_forecast(second).worth_mailing
    third = result_of(BOTH, second)
    assert (third.forecast.review.mae, third.forecast.review.is_new) == (review.mae, False)
    assert not conclude_forecast(third).worth_mailing


@pytest.mark.parametrize(
    ("table", "variant"),
    [
        (pd.concat([PAST, NEW, NEW]), "period"),
        (pd.concat([PAST, NEW.assign(y=NEW.y * [100, 1, 1, 1])]), "period"),
        (pd.concat([PAST, NEW.assign(y=NEW.y * [1, 1, 1, 0])]), "period"),
        (pd.concat([PAST, NEW.assign(y=0)]), "partial"),
        (BOTH.assign(y=BOTH.y / 1000), "restated"),
        (BOTH[BOTH.shop != "shop 2"], "series"),
        (BOTH[BOTH.date < "2021"], "rows"),
    ],
)
def test_a_broken_load_is_held(first, table, variant):
    result = result_of(table, first, per="shop")
    assert result.gate.critical == ["bad_load"]
    assert finding(result, "bad_load").variant == variant


def test_a_load_that_makes_a_level_pass_for_an_amount_is_held():
    steady = BOTH.assign(y=np.random.default_rng(0).normal(size=len(BOTH)))
    steady["y"] = 400 + steady.groupby("shop").y.cumsum()
    is_new = steady.date == steady.date.max()
    before = result_of(steady[~is_new])
    result = result_of(steady.assign(y=steady.y.mask(is_new, 100 * steady.y)), before)
    assert (before.forecast.combine, result.forecast.combine) == ("mean", "sum")
    assert result.gate.critical == ["bad_load"]
    assert result.forecast.review is None


def test_a_plan_may_be_added_and_its_loss_is_told():
    frame = sales(periods=66).assign(price=np.random.default_rng(0).uniform(1, 2, 264))
    past, future = split(frame, 6)
    planned = result_of(pd.concat([past, future.assign(y=np.nan)]), result_of(past))
    assert not planned.findings
    lost = finding(result_of(past, planned), "bad_load")
    assert (lost.severity, lost.variant, lost.columns) == ("warning", "plan", ["price"])


def test_the_verdicts_follow_the_findings(first):
    assert (first.verdict.predictions, first.verdict.ranges) == ("yes", "yes")
    assert result_of(PAST[:-1]).verdict.predictions == "with_care"  # one shop is behind


def test_old_rows_are_stale_however_far_the_plan_goes():
    table = pd.concat([PAST, NEW.assign(y=np.nan)])
    for day, critical in ((5, []), (28, ["stale_data"])):
        now = datetime(2024, 1, day, tzinfo=UTC)
        result, _ = study_of(table, {"horizon": 1}, now=now, data={"max_age": "45d"})
        assert result.gate.critical == critical


def test_the_gate_judges_the_backtests():
    result, _ = study_of(PAST, {"horizon": 3}, gate={"max": {"mae": 1}, "min": {"coverage": 0.5}})
    assert [(each.metric, each.value) for each in result.gate.missed] == [
        ("mae", result.winner.cv.mean)
    ]


def test_two_nights_from_the_command_line(tmp_path):
    config = {"forecast": {"horizon": 3, "combine": "sum"}, "output": {"formats": ["html", "xlsx"]}}
    for table in (PAST, BOTH):
        path = write_job(tmp_path, table.replace("shop 3", "=1+1 <b>"), **config)
        done = reportgen("run", path)
        assert done.returncode == 0, done.stderr
    out = tmp_path / "reports/job"
    written = pd.read_csv(out / "forecast.csv")
    assert list(written) == ["shop", "date", "prediction", "lower", "upper"]
    assert list(written.iloc[0, :2]) == ["'=1+1 <b>", "2024-02-01"]
    stored = json.loads((out / "results.json").read_text())
    assert written.prediction.sum() == pytest.approx(
        stored["forecast"]["overall"]["total"]["prediction"]
    )
    tested = pd.read_csv(out / "test_predictions.csv")
    assert (tested.actual - tested.prediction).abs().mean() == pytest.approx(
        stored["accuracy"]["scores"]["mae"]
    )
    sheets = pd.read_excel(
        io.BytesIO((out / "report.xlsx").read_bytes()), None, header=2, engine="openpyxl"
    )
    everything = next(sheet for name, sheet in sheets.items() if "Every series" in name)
    assert everything.Forecast.to_numpy() == pytest.approx(written.prediction.to_numpy())

    page = (out / "report.html").read_text()
    mail = json.loads((max((out / "runs").iterdir()) / "letter.json").read_text())
    for text in (page, mail["text"], mail["html"]):
        assert "The forecast of y for Feb 2024 to Apr 2024 is" in text
        assert "How the last forecast did" in text
        assert f"{written.prediction[::3].sum():,.0f}" in text
    assert "=1+1 &lt;b&gt;" in page

    assert reportgen("render", path, "--language", "ko", "--to", tmp_path / "ko").returncode == 0
    assert "지난 전망의 결과" in (tmp_path / "ko/report.html").read_text()
    assert reportgen("history", path).stdout.count("combination") == 2
    refused = reportgen("predict", path, tmp_path / "job.csv", "-o", tmp_path / "new.csv")
    assert (refused.returncode, "forecast.csv" in refused.stderr) == (2, True)


def test_python_gives_the_rows_of_the_file(tmp_path):
    config = {"target": "y", "forecast": {"horizon": 2}, "output": {"formats": ["html"]}}
    report = api.run(config, PAST, out=tmp_path)
    written = pd.read_csv(tmp_path / "forecast.csv", parse_dates=["date"])
    pd.testing.assert_frame_equal(report.forecast, written, check_dtype=False)
    assert {"last_value", "last_season"} < set(report.leaderboard.index)
    with pytest.raises(ReportgenError, match="is a forecast"):
        report.predict(PAST)


def test_totals_that_miss_are_told_although_the_series_hold(tmp_path):
    past, future = split(sales(shops=1, periods=63), 3)
    config = {"target": "y", "forecast": {"horizon": 3}, "output": {"formats": ["html"]}}
    noisy = [
        past.assign(shop=at, y=past.y * np.random.default_rng(at).normal(1, 0.1, len(past)))
        for at in range(10)
    ]
    fallen = [future.assign(shop=each.shop[0], y=0.88 * future.y) for each in noisy]
    config["forecast"] |= {"per": "shop", "unfinished": False}
    for parts in (noisy, noisy + fallen):
        result = api.run(config, pd.concat(parts), out=tmp_path).result
    review = result.forecast.review
    assert (review.missed, review.inside > 0.8 * review.values) == ([0, 1], True)
    assert finding(result, "degraded").variant == "totals"
    assert result.verdict.predictions == "with_care"
    page = (tmp_path / "report.html").read_text()
    assert "Of 3 periods, 2 came out outside the range. Every period was below" in page
    assert page.count(">Outside<") == 2


@pytest.mark.parametrize(
    ("day", "config", "is_stale"),
    [
        (1, NOTIFY, False),
        (2, NOTIFY, True),
        (2, {}, False),
        (2, NOTIFY | {"data": {"max_age": "200d"}}, False),
    ],
)
def test_readers_are_told_of_a_horizon_that_is_over(day, config, is_stale):
    now = datetime(2024, 4, day, 2, tzinfo=UTC)  # the forecast is of January to March
    result = study_of(PAST, {"horizon": 3}, now=now, **config)[0]
    assert ("stale_data" in alarms(result), result.gate.holds) == (is_stale, False)


def test_a_method_that_was_ahead_and_not_chosen_is_told_of(first):
    def reason(share_of_the_error):
        rival = first.model("theta")
        error = share_of_the_error * first.winner.cv.mean
        rival = rival.model_copy(update={"cv": rival.cv.model_copy(update={"mean": error})})
        models = [rival if each.name == "theta" else each for each in first.models]
        choice = first.choice.model_copy(update={"leader": "theta"})
        result = first.model_copy(update={"models": models, "choice": choice})
        return conclude_forecast(result).choice_reason

    assert (first.best, reason(0.9), reason(0.99)) == ("combination", "tie", "best")
