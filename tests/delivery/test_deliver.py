import shlex
import sys
from itertools import count

import pytest

from reportgen.core.errors import Exit, SetupError
from reportgen.workflows.outbox import delivery_record
from tests.delivery.mail_job import ANALYST, BOSS, SENDER, TEAM, MailJob
from tests.delivery.server import HANG_UP, free_port
from tests.store.faults import at_change, fill_disk, in_child, kill, needs_posix
from tests.store.sample import publish, snapshot


def subjects(inbox, address):
    return [mail.message["Subject"] for mail in inbox.to(address)]


@pytest.mark.parametrize(
    "script",
    [
        {"MAIL": ["451 later"] * 3},
        {"DATA": ["451 later", HANG_UP]},
        {BOSS: ["450 greylisted", "452 full"]},
        {BOSS: ["421 closing"]},
        {TEAM: ["421 closing"]},
        {BOSS: [HANG_UP]},
        {BOSS: ["552 too many recipients"]},
        {"QUIT": ["421 closing"]},
        {"QUIT": [HANG_UP]},
    ],
)
def test_a_passing_failure_is_retried_and_everyone_is_served_once(mail_job, inbox, script):
    inbox.script = script
    assert mail_job.night().exit_code == Exit.DONE
    assert mail_job.send().messages == []
    assert [len(inbox.to(each)) for each in (TEAM, BOSS, ANALYST)] == [1, 1, 0]


def test_the_waits_double_and_a_backlog_shares_them(mail_job, monkeypatch):
    waits = []
    mail_job.configure(smtp={"port": free_port(), "retry_wait": "2s"})
    monkeypatch.setattr("reportgen.delivery.courier.time.sleep", waits.append)
    mail_job.queue()
    assert mail_job.night().exit_code == Exit.UNDELIVERED
    assert waits == [2, 4, 8]


def test_the_next_run_delivers_what_is_owed_in_order(mail_job, inbox):
    inbox.script[BOSS] = ["451 later"] * 4
    assert mail_job.night(subject="Monday").exit_code == Exit.UNDELIVERED
    assert f"{BOSS}: 451 later" in inbox.to(ANALYST)[0].text
    assert mail_job.night(subject="Tuesday").exit_code == Exit.DONE
    assert subjects(inbox, TEAM) == subjects(inbox, BOSS) == ["Monday", "Tuesday"]
    assert inbox.to(TEAM)[0].message["Message-ID"] == inbox.to(BOSS)[0].message["Message-ID"]


def test_a_refused_address_spares_the_others_and_is_reported_once(mail_job, inbox):
    inbox.script[TEAM] = ["550 no such user"]
    assert mail_job.night().exit_code == Exit.UNDELIVERED
    assert f"{TEAM}: 550 no such user" in inbox.to(ANALYST)[0].text
    assert delivery_record(mail_job.folder.run()).describe() == "1 delivered, 1 refused"
    assert mail_job.send().exit_code == Exit.DONE
    mail_job.configure(to=["teams@example.org", BOSS])
    assert mail_job.send(release=mail_job.folder.run().run_id).exit_code == Exit.DONE
    assert [mail.recipients for mail in inbox.mails] == [[BOSS], [ANALYST], ["teams@example.org"]]


def test_a_rejected_message_is_not_sent_again(mail_job, inbox):
    inbox.script["DATA"] = ["554 spam"]
    assert "rejected the message: 554 spam" in mail_job.night().problems[0]
    assert mail_job.send().exit_code == Exit.DONE
    assert inbox.to(TEAM) == []


def test_owed_mail_follows_the_config(mail_job, inbox):
    run = mail_job.queue(notices=["Stale."])
    mail_job.configure(to=[TEAM, "new@example.org"], alert_to="successor@example.org")
    assert mail_job.send().exit_code == Exit.DONE
    assert [mail.recipients for mail in inbox.mails] == [[TEAM], ["successor@example.org"]]
    assert delivery_record(run).postings["report"].receipts[BOSS].state == "dropped"


def test_only_a_release_sends_a_held_report(mail_job, inbox):
    held = mail_job.queue(subject="Monday", hold_reasons=["R² is 0.2."])
    assert [mail_job.send().exit_code for _ in range(2)] == [Exit.HELD, Exit.HELD]
    (alert,) = inbox.mails
    assert (alert.recipients, alert.attachments) == ([ANALYST], {})
    assert "R² is 0.2." in alert.text
    command = ["reportgen", "send", str(mail_job.file), "--release", held.run_id]
    assert shlex.split(alert.text.splitlines()[-1]) == command
    assert mail_job.night(subject="Tuesday").exit_code == Exit.DONE
    mail_job.folder.prune(1)
    assert [mail_job.send(release=held.run_id).exit_code for _ in range(2)] == [0, 0]
    assert subjects(inbox, TEAM) == ["Tuesday", "Monday"]
    mail_job.folder.prune(1)
    assert not held.path.exists()


def test_a_hold_alert_and_a_release_outlast_an_outage(mail_job, inbox):
    run = mail_job.queue(hold_reasons=["A leak."])
    for release, code, address in [(None, Exit.HELD, ANALYST), (run.run_id, 3, TEAM)]:
        mail_job.configure(smtp={"port": free_port()})
        assert mail_job.send(release).exit_code == code
        mail_job.configure()
        mail_job.send()
        assert len(inbox.to(address)) == 1


def test_quiet_nights_are_quiet_but_notices_are_told(mail_job, inbox):
    mail_job.configure(when="changed")
    mail_job.night(subject="Monday")
    mail_job.night(changed=False)
    mail_job.night(changed=False, notices=["The data is the same as last night."])
    assert subjects(inbox, TEAM) == ["Monday"]
    assert ["same as last night" in mail.text for mail in inbox.to(ANALYST)] == [True]


def test_no_change_from_an_unsent_run_is_still_news(mail_job, inbox):
    mail_job.configure(when="changed")
    mail_job.night(hold_reasons=["A leak."])
    mail_job.night(subject="After a hold", changed=False)
    publish(mail_job.folder)
    mail_job.night(subject="After --no-email", changed=False)
    mail_job.night(changed=False)
    assert subjects(inbox, TEAM) == ["After a hold", "After --no-email"]


def test_without_alert_to_the_sender_hears_what_nobody_else_does(mail_job, inbox):
    mail_job.configure(alert_to=[], when="changed")
    mail_job.night(notices=["In the report, which goes out."])
    mail_job.night(notices=["Stale."], changed=False)
    mail_job.night(hold_reasons=["A leak."])
    mail_job.fail()
    headlines = [subject.split()[1] for subject in subjects(inbox, SENDER)]
    assert headlines == ["Notice:", "Held:", "Failed:"]


def test_a_run_made_without_mail_is_never_mailed(mail_job, inbox):
    run = publish(mail_job.folder)
    assert mail_job.send().exit_code == Exit.DONE
    with pytest.raises(SetupError, match="made without mail"):
        mail_job.send(release=run.run_id)
    assert inbox.mails == []


@pytest.mark.parametrize("lost", ["delivery.json", "letter.json", "report.pdf"])
def test_a_damaged_run_is_reported_and_the_next_is_sent(mail_job, inbox, lost):
    (mail_job.queue().path / lost).unlink()
    assert mail_job.night(subject="Tuesday").exit_code == Exit.UNDELIVERED
    assert subjects(inbox, TEAM) == ["Tuesday"]
    assert "is damaged" in inbox.to(ANALYST)[0].text


def test_a_failure_alert_hides_secrets_and_never_raises(mail_job, inbox):
    mail_job.config.document.secrets.add("hunter2")
    inbox.script["DATA"] = ["451 later"]
    mail_job.fail("hunter2 at postgres://me:pw@db/sales in caf\udce9.csv")
    assert "*** at postgres://***@db/sales in caf?.csv" in inbox.to(ANALYST)[0].text
    mail_job.configure(smtp={"port": free_port()})
    assert f"to {ANALYST}: cannot talk to" in mail_job.fail()[0]
    assert "hunter2" not in str(snapshot(mail_job.folder.path))


@needs_posix
@pytest.mark.parametrize("fault", [kill, fill_disk])
def test_a_fault_at_any_step_loses_no_mail_and_repeats_none_confirmed(tmp_path, inbox, fault):
    repeats = 0
    for step in count(1):
        inbox.mails.clear()
        (home := tmp_path / str(step)).mkdir()
        mail_job = MailJob(home, inbox)

        def night(mail_job=mail_job, step=step):
            at_change(mail_job.folder.path, step, fault)
            return int(mail_job.night(notices=["Stale."]).exit_code)

        code = in_child(night)
        assert code in (0, -9, Exit.BAD_INPUT, Exit.UNDELIVERED)
        assert mail_job.send().exit_code == Exit.DONE
        mails = [mail for mail in inbox.mails if "Not delivered" not in mail.message["Subject"]]
        distinct = {(mail.message["Message-ID"], *mail.recipients) for mail in mails}
        assert len(distinct) == 2 * len(list(mail_job.folder.runs()))
        repeats += len(mails) - len(distinct)
        if code == 0:
            break
    # Between the server's "250" and one rename lies a step for each message that SMTP cannot close.
    assert repeats == (2 if fault is kill else 0)


@needs_posix
def test_a_night_opens_none_of_the_runs_behind_it(mail_job):
    first = mail_job.queue()
    mail_job.send()
    for day in range(1000):
        (first.path.parent / f"{1000 + day}0101T000000Z").symlink_to(first.path)

    def night():
        opened = []
        sys.addaudithook(lambda event, args: event == "open" and opened.append(str(args[0])))
        mail_job.night()
        return sum("0101T000000Z" in path for path in opened) > 0

    assert in_child(night) == 0
