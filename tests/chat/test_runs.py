"""Whole runs, whose posts say what their mail says."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.core.errors import Exit
from reportgen.core.letter import Letter
from reportgen.render.wording.phrases import Wording
from tests.chat.server import TOKEN
from tests.support import linear_table, write_job

QUICK = {"models": ["linear"], "output": {"formats": ["html"]}, "compute": {"jobs": 1}}


def table():
    frame = linear_table(rows=120)
    months = pd.date_range(end=pd.Timestamp.today().normalize(), periods=120, freq="MS")
    return frame.assign(region=np.resize(["North", "South"], 120), month=months)


@pytest.mark.parametrize(
    "config",
    [
        {"exclude": ["month"], "language": "ko"},
        {"exclude": ["month"], "focus": "x0"},
        {"exclude": ["month"], "by": "region"},
        {"forecast": {"horizon": 3}, "features": None, "models": ["auto"]},
    ],
    ids=["korean", "focus", "by", "forecast"],
)
def test_the_post_repeats_the_reports_own_words(tmp_path, service, config):
    frame = table()[["month", "y"]] if "forecast" in config else table()
    notify = [{"webhook": service.url("team"), "link": "https://example.org/{run_id}/보고서.html"}]
    report = reportgen.run(write_job(tmp_path, frame, notify=notify, **QUICK | config))
    assert report.exit_code == Exit.DONE
    (post,) = service.posts("team")
    folder = tmp_path / "reports/job"
    (run,) = (folder / "runs").iterdir()
    assert post["link"] == f"https://example.org/{run.name}/%EB%B3%B4%EA%B3%A0%EC%84%9C.html"
    mail = Letter.model_validate_json((run / "letter.json").read_bytes())
    assert post["headline"]
    assert post["figures"]
    assert len(post["remarks"]) > 1
    said = [post["headline"], *(each["text"] for each in post["remarks"])]
    said += [text for figure in post["figures"] for text in figure.values()]
    assert [text for text in said if text not in mail.text] == []
    assert (mail.digest.link_text == "보고서 열기") == ("language" in config)
    if "language" in config:  # an effect leads, and comes with its caveat
        assert any(Wording("ko")("drivers.caveat") in text for text in said)
    if "by" not in config:
        assert post["verdict"] == report.result.verdict.model_dump(exclude={"reasons"})
    stored = [path for path in folder.rglob("*") if path.is_file()]
    assert [path for path in stored if TOKEN.encode() in path.read_bytes()] == []


def test_a_post_that_comes_for_a_change_says_what_changed(tmp_path, service):
    config = QUICK | {"notify": {"webhook": service.url("team"), "when": "changed"}}
    for frame in (linear_table(), linear_table(), linear_table().assign(shop=["a", "b"] * 100)):
        assert reportgen.run(write_job(tmp_path, frame, **config)).exit_code == Exit.DONE
    first, second = (post["text"] for post in service.posts("team"))
    assert ("shop" in first, "shop" in second) == (False, True)


def test_check_posts_only_a_test_and_only_to_the_alerts(job, service, tmp_path):
    linear_table().rename(columns={"y": "price"}).to_csv(tmp_path / "a.csv", index=False)
    team = {"slack": service.url("team"), "name": "sales"}
    job.configure(team, **QUICK)
    checked = job.command("check", "--send-test")
    assert "slack (sales) is for reports" in checked.output
    assert (checked.exit_code, service.requests) == (Exit.BAD_INPUT, [])
    job.configure(team, {"slack": service.url("ops"), "send": "alerts"}, **QUICK)
    assert job.command("check", "--send-test").exit_code == Exit.DONE
    assert len(service.requests) == len(service.posts("ops")) == 1


def test_a_run_of_format_1_can_be_released_to_a_channel(job, service):
    job.configure({"webhook": service.url("team")})
    shutil.copytree(Path(__file__).parents[1] / "nightly/format_1", job.folder.path)
    old = job.folder.run()
    assert job.command("send", "--release", old.run_id).exit_code == Exit.DONE
    (post,) = service.posts("team")
    assert "price" in post["headline"]
    assert post["headline"] in old.letter().text
