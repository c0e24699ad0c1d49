"""Failures and their alerts wait like reports, and no damaged file goes out."""

import json
import zipfile
from io import BytesIO
from pathlib import Path

import pytest
from click.testing import CliRunner

from reportgen.cli import main
from reportgen.core.errors import Exit, SetupError
from reportgen.store.run import StoredRun
from reportgen.store.soundness import require_sound
from tests.delivery.mail_job import ANALYST, BOSS, TEAM
from tests.delivery.server import free_port
from tests.store.sample import publish


def invoke(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def headlines(inbox):
    return [mail.message["Subject"].split()[1] for mail in inbox.to(ANALYST)]


def edit(mail_job, **changes):
    mail_job.file.write_text(json.dumps(json.loads(mail_job.file.read_text()) | changes))


@pytest.mark.parametrize("trouble", ["down", "greylisting"])
def test_a_failures_alert_waits_and_is_sent_once(mail_job, inbox, trouble):
    if trouble == "down":
        mail_job.configure(smtp={"port": free_port()})
    else:
        inbox.script[ANALYST] = ["450 greylisted"] * 4
    mail_job.fail()
    assert inbox.mails == []
    _, row, cause = invoke("history", mail_job.file).stdout.splitlines()
    assert (row.split()[4], row.endswith("1 alert pending")) == ("failed", True)
    assert cause.endswith("failed: No table.")
    mail_job.configure()
    assert [invoke("send", mail_job.file).exit_code for _ in range(2)] == [0, 0]
    assert headlines(inbox) == ["Failed:"]
    assert "No table." in inbox.mails[0].text
    assert list(mail_job.folder.runs()) == []


def test_a_broken_config_still_sends_waiting_mail_from_its_own_folder(mail_job, inbox, tmp_path):
    mail_job.queue()
    mail_job.folder.path.rename(tmp_path / "elsewhere")
    edit(mail_job, modles=["linear"], output={"dir": "elsewhere"})
    assert invoke("run", mail_job.file).exit_code == Exit.BAD_INPUT
    assert [mail.recipients for mail in inbox.mails] == [[TEAM, BOSS], [ANALYST]]
    assert not mail_job.folder.path.exists()


@pytest.mark.parametrize("text", ["target: [", '{"target": "y", "email": {"smtp": "${UNSET}"}}'])
def test_an_alert_waits_for_the_email_section_to_be_mended(mail_job, inbox, text):
    mail_job.night()
    mail_job.file.write_text(text)
    assert invoke("run", mail_job.file).exit_code == Exit.BAD_INPUT
    mail_job.configure()
    mail_job.night()
    mail_job.night()
    assert headlines(inbox) == ["Failed:"]


def test_a_failure_without_mail_is_listed_and_never_mailed(mail_job, inbox):
    assert invoke("run", mail_job.file, "--no-email").exit_code == Exit.BAD_INPUT
    assert invoke("send", mail_job.file).exit_code == Exit.DONE
    (entry,) = json.loads(invoke("history", mail_job.file, "--json").stdout)
    assert (entry["status"], entry["exit_code"], entry["mail"]) == ("failed", 2, "none")
    assert ("a.csv" in entry["error"], inbox.mails) == (True, [])


def test_a_mistake_in_a_new_config_makes_no_folder(tmp_path):
    (tmp_path / "new.yaml").write_text("data: a.csv\ntraget: y")
    assert invoke("run", tmp_path / "new.yaml").exit_code == Exit.BAD_INPUT
    assert [path.name for path in tmp_path.iterdir()] == ["new.yaml"]


@pytest.mark.parametrize("refusals", [0, 4])
def test_a_busy_folder_is_reported_once_and_its_mail_left_alone(mail_job, inbox, refusals):
    mail_job.queue()
    inbox.script[ANALYST] = ["450 greylisted"] * refusals
    with mail_job.folder.locked():
        mail_job.fail("Busy.")
    assert inbox.to(TEAM) == []
    mail_job.send()
    assert (headlines(inbox), len(list(mail_job.folder.failures()))) == (["Failed:"], 1)


def test_failures_push_out_no_report(mail_job):
    edit(mail_job, output={"keep": 1})
    run = publish(mail_job.folder)
    for _ in range(3):
        invoke("run", mail_job.file)
    assert (list(mail_job.folder.runs()), len(list(mail_job.folder.failures()))) == ([run], 1)


def test_word_of_a_refused_address_waits_too(mail_job, inbox):
    inbox.script = {TEAM: ["550 no such user"], ANALYST: ["450 greylisted"] * 4}
    assert mail_job.night().exit_code == Exit.UNDELIVERED
    assert [mail_job.send().exit_code for _ in range(2)] == [Exit.DONE, Exit.DONE]
    assert ["550 no such user" in mail.text for mail in inbox.to(ANALYST)] == [True]


def test_an_alert_that_is_refused_for_good_does_not_wait(mail_job, inbox):
    inbox.script = {TEAM: ["550 no such user"], ANALYST: ["550 no such user"]}
    assert mail_job.night().exit_code == Exit.UNDELIVERED
    assert mail_job.send().messages == []


@pytest.mark.parametrize("name", ["report.pdf", "chart.png", "letter.json"])
@pytest.mark.parametrize("damage", [lambda _: b"", lambda whole: whole.replace(b"2027", b"2072")])
def test_a_damaged_file_is_not_mailed_until_it_is_restored(mail_job, inbox, name, damage):
    path = mail_job.queue().path / name
    whole = path.read_bytes()
    path.write_bytes(damage(whole))
    assert mail_job.send().exit_code == Exit.UNDELIVERED
    assert inbox.to(TEAM) == []
    assert f"{name}: run {path.parent.name} is damaged" in inbox.to(ANALYST)[0].text
    path.write_bytes(whole)
    assert mail_job.send().exit_code == Exit.DONE
    assert len(inbox.to(TEAM)) == 1


def workbook():
    with zipfile.ZipFile(content := BytesIO(), "w") as archive:
        archive.writestr("sheet.xml", "<sheet/>")
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "whole"),
    [
        ("report.pdf", b"%PDF-1.7\n1 0 obj\n%%EOF\n"),
        ("report.html", b"<!DOCTYPE html><html><p>Prices went up again.</p></html>\n"),
        ("report.xlsx", workbook()),
        ("chart.png", b"\x89PNG\r\n\x1a\n\0\0\0\0IEND\xaeB`\x82"),
    ],
    ids=["pdf", "html", "xlsx", "png"],
)
def test_without_a_checksum_a_file_is_judged_by_its_form(tmp_path, name, whole):
    (tmp_path / name).write_bytes(whole)
    require_sound(StoredRun(tmp_path), name, {})
    for damaged in (whole[: len(whole) // 2], bytes(len(whole))):
        (tmp_path / name).write_bytes(damaged)
        with pytest.raises(SetupError, match="is damaged"):
            require_sound(StoredRun(tmp_path), name, {})


def test_an_old_run_that_is_open_elsewhere_stays_for_now(mail_job, monkeypatch):
    old, _ = publish(mail_job.folder), publish(mail_job.folder)

    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "rename", refuse)
    (warning,) = mail_job.folder.prune(1)
    assert (old.run_id in warning, old.path.exists()) == (True, True)
