import json

import pytest
from click.testing import CliRunner

from reportgen.cli import main
from tests.delivery.mail_job import BOSS, TEAM
from tests.store.sample import publish


@pytest.fixture
def reportgen():
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def test_send_exits_with_the_state_of_the_mail(reportgen, mail_job, inbox):
    inbox.script[BOSS] = ["451 later"] * 4
    mail_job.queue()
    result = reportgen("send", mail_job.file)
    assert (result.exit_code, TEAM in result.stdout, BOSS in result.stderr) == (3, True, True)
    assert reportgen("send", mail_job.file).exit_code == 0
    assert reportgen("send", mail_job.file).output == "Nothing is waiting to be sent.\n"
    held = mail_job.queue(hold_reasons=["A leak."])
    assert reportgen("send", mail_job.file).exit_code == 4
    assert reportgen("send", mail_job.file, "--release", "yesterday").exit_code == 2
    with mail_job.folder.locked():
        assert reportgen("send", mail_job.file).exit_code == 5
    assert reportgen("send", mail_job.file, "--release", held.run_id).exit_code == 0
    assert [len(inbox.to(each)) for each in (TEAM, BOSS)] == [2, 2]


def test_history_lists_every_run_damaged_or_not(reportgen, mail_job):
    assert reportgen("history", mail_job.file, "--json").stdout == "[]\n"
    mail_job.night()
    (publish(mail_job.folder).path / "summary.json").write_text("{")
    mail_job.night(hold_reasons=["A leak."])
    _, held, damaged, sent, note = reportgen("history", mail_job.file).stdout.splitlines()
    assert held.endswith("held, 1 alert delivered")
    assert (damaged.split()[1], "is damaged" in note) == ("unreadable", True)
    assert sent.split()[3:] == ["1,200", "ridge", "1.5", "-", "drift", "2", "delivered"]
    entries = json.loads(reportgen("history", mail_job.file, "--json").stdout)
    assert [bool(entry["error"]) for entry in entries] == [False, True, False]
    assert entries[2]["delivery"]["postings"]["report"]["receipts"][TEAM]["state"] == "delivered"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["send"], "email: is missing"),
        (["schedule"], "schedule: is missing"),
        (["schedule", "--if-due"], "schedule: is missing"),
        (["schedule", "--print", "cron"], "schedule: is missing"),
        (["schedule", "--now", "--if-due"], "only one of"),
        (["schedule", "--out", "x", "other.yaml"], "cannot share"),
    ],
)
def test_a_command_says_what_it_lacks(reportgen, tmp_path, monkeypatch, words, message):
    monkeypatch.setattr("signal.signal", lambda *_: None)  # pytest keeps its own Ctrl-C
    (tmp_path / "a.yaml").write_text("data: a.csv\ntarget: y")
    result = reportgen(*words, tmp_path / "a.yaml")
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["a.yaml"]
