import shlex
import sys
from itertools import count

import pytest

from reportgen.core.errors import Exit, SetupError
from reportgen.workflows.deliver import alert_failure, delivery_record
from tests.delivery.office import ANALYST, BOSS, SENDER, TEAM, Office
from tests.delivery.server import HANG_UP, free_port
from tests.store.faults import at_change, fill_disk, in_child, kill, needs_posix
from tests.store.sample import publish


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
def test_a_passing_failure_is_retried_and_everyone_is_served_once(office, inbox, script):
    inbox.script = script
    assert office.night().exit_code == Exit.DONE
    assert office.send().messages == []
    assert [len(inbox.to(each)) for each in (TEAM, BOSS, ANALYST)] == [1, 1, 0]


def test_the_waits_double_and_a_backlog_shares_them(office, monkeypatch):
    waits = []
    office.configure(smtp={"port": free_port(), "retry_wait": "2s"})
    monkeypatch.setattr("reportgen.delivery.courier.time.sleep", waits.append)
    office.queue()
    assert office.night().exit_code == Exit.UNDELIVERED
    assert waits == [2, 4, 8]


def test_the_next_run_delivers_what_is_owed_in_order(office, inbox):
    inbox.script[BOSS] = ["451 later"] * 4
    assert office.night(subject="Monday").exit_code == Exit.UNDELIVERED
    assert f"{BOSS}: 451 later" in inbox.to(ANALYST)[0].text
    assert office.night(subject="Tuesday").exit_code == Exit.DONE
    assert subjects(inbox, TEAM) == subjects(inbox, BOSS) == ["Monday", "Tuesday"]
    assert inbox.to(TEAM)[0].message["Message-ID"] == inbox.to(BOSS)[0].message["Message-ID"]


def test_a_refused_address_spares_the_others_and_is_reported_once(office, inbox):
    inbox.script[TEAM] = ["550 no such user"]
    assert office.night().exit_code == Exit.UNDELIVERED
    assert f"{TEAM}: 550 no such user" in inbox.to(ANALYST)[0].text
    assert delivery_record(office.folder.run()).describe() == "1 delivered, 1 refused"
    assert office.send().exit_code == Exit.DONE
    office.configure(to=["teams@example.org", BOSS])
    assert office.send(release=office.folder.run().run_id).exit_code == Exit.DONE
    assert [mail.recipients for mail in inbox.mails] == [[BOSS], [ANALYST], ["teams@example.org"]]


def test_a_rejected_message_is_not_sent_again(office, inbox):
    inbox.script["DATA"] = ["554 spam"]
    assert "rejected the message: 554 spam" in office.night().problems[0]
    assert office.send().exit_code == Exit.DONE
    assert inbox.to(TEAM) == []


def test_owed_mail_follows_the_config(office, inbox):
    run = office.queue(notices=["Stale."])
    office.configure(to=[TEAM, "new@example.org"], alert_to="successor@example.org")
    assert office.send().exit_code == Exit.DONE
    assert [mail.recipients for mail in inbox.mails] == [[TEAM], ["successor@example.org"]]
    assert delivery_record(run).postings["report"].receipts[BOSS].state == "dropped"


def test_only_a_release_sends_a_held_report(office, inbox):
    held = office.queue(subject="Monday", hold_reasons=["R² is 0.2."])
    assert [office.send().exit_code for _ in range(2)] == [Exit.HELD, Exit.HELD]
    (alert,) = inbox.mails
    assert (alert.recipients, alert.attachments) == ([ANALYST], {})
    assert "R² is 0.2." in alert.text
    command = ["reportgen", "send", str(office.file), "--release", held.run_id]
    assert shlex.split(alert.text.splitlines()[-1]) == command
    assert office.night(subject="Tuesday").exit_code == Exit.DONE
    office.folder.prune(1)
    assert [office.send(release=held.run_id).exit_code for _ in range(2)] == [0, 0]
    assert subjects(inbox, TEAM) == ["Tuesday", "Monday"]
    office.folder.prune(1)
    assert not held.path.exists()


def test_a_hold_alert_and_a_release_outlast_an_outage(office, inbox):
    run = office.queue(hold_reasons=["A leak."])
    for release, code, address in [(None, Exit.HELD, ANALYST), (run.run_id, 3, TEAM)]:
        office.configure(smtp={"port": free_port()})
        assert office.send(release).exit_code == code
        office.configure()
        office.send()
        assert len(inbox.to(address)) == 1


def test_quiet_nights_are_quiet_but_notices_are_told(office, inbox):
    office.configure(when="changed")
    office.night(subject="Monday")
    office.night(changed=False)
    office.night(changed=False, notices=["The data is the same as last night."])
    assert subjects(inbox, TEAM) == ["Monday"]
    assert ["same as last night" in mail.text for mail in inbox.to(ANALYST)] == [True]


def test_no_change_from_an_unsent_run_is_still_news(office, inbox):
    office.configure(when="changed")
    office.night(hold_reasons=["A leak."])
    office.night(subject="After a hold", changed=False)
    publish(office.folder)
    office.night(subject="After --no-email", changed=False)
    office.night(changed=False)
    assert subjects(inbox, TEAM) == ["After a hold", "After --no-email"]


def test_without_alert_to_the_sender_hears_what_nobody_else_does(office, inbox):
    office.configure(alert_to=[], when="changed")
    office.night(notices=["In the report, which goes out."])
    office.night(notices=["Stale."], changed=False)
    office.night(hold_reasons=["A leak."])
    assert alert_failure(office.config, "No table.") == [f"Alerted {SENDER}."]
    headlines = [subject.split()[1] for subject in subjects(inbox, SENDER)]
    assert headlines == ["Notice:", "Held:", "Failed:"]


def test_a_run_made_without_mail_is_never_mailed(office, inbox):
    run = publish(office.folder)
    assert office.send().exit_code == Exit.DONE
    with pytest.raises(SetupError, match="made without mail"):
        office.send(release=run.run_id)
    assert inbox.mails == []


@pytest.mark.parametrize("lost", ["delivery.json", "letter.json", "report.pdf"])
def test_a_damaged_run_is_reported_and_the_next_is_sent(office, inbox, lost):
    (office.queue().path / lost).unlink()
    assert office.night(subject="Tuesday").exit_code == Exit.UNDELIVERED
    assert subjects(inbox, TEAM) == ["Tuesday"]
    assert "is damaged" in inbox.to(ANALYST)[0].text


def test_a_failure_alert_hides_secrets_and_never_raises(office, inbox):
    office.config.document.secrets.add("hunter2")
    inbox.script["DATA"] = ["451 later"]
    alert_failure(office.config, "hunter2 at postgres://me:pw@db/sales in caf\udce9.csv")
    assert "*** at postgres://***@db/sales in caf?.csv" in inbox.to(ANALYST)[0].text
    office.configure(smtp={"port": free_port()})
    assert alert_failure(office.config, "No table.")[0].startswith(f"Could not alert {ANALYST}")


@needs_posix
@pytest.mark.parametrize("fault", [kill, fill_disk])
def test_a_fault_at_any_step_loses_no_mail_and_repeats_none_confirmed(tmp_path, inbox, fault):
    repeats = 0
    for step in count(1):
        inbox.mails.clear()
        (home := tmp_path / str(step)).mkdir()
        office = Office(home, inbox)

        def night(office=office, step=step):
            at_change(office.folder.path, step, fault)
            return int(office.night(notices=["Stale."]).exit_code)

        code = in_child(night)
        assert code in (0, -9, Exit.BAD_INPUT, Exit.UNDELIVERED)
        assert office.send().exit_code == Exit.DONE
        mails = [mail for mail in inbox.mails if "Not delivered" not in mail.message["Subject"]]
        distinct = {(mail.message["Message-ID"], *mail.recipients) for mail in mails}
        assert len(distinct) == 2 * len(list(office.folder.runs()))
        repeats += len(mails) - len(distinct)
        if code == 0:
            break
    # Between the server's "250" and one rename lies a step for each message that SMTP cannot close.
    assert repeats == (2 if fault is kill else 0)


@needs_posix
def test_a_night_opens_none_of_the_runs_behind_it(office):
    first = office.queue()
    office.send()
    for day in range(1000):
        (first.path.parent / f"{1000 + day}0101T000000Z").symlink_to(first.path)

    def night():
        opened = []
        sys.addaudithook(lambda event, args: event == "open" and opened.append(str(args[0])))
        office.night()
        return sum("0101T000000Z" in path for path in opened) > 0

    assert in_child(night) == 0
