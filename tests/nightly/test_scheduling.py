import os
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest

from reportgen.core.days import SECONDS_IN_A_DAY
from reportgen.delivery.job import ScheduledJob, Timer
from reportgen.delivery.watch import REPORTED_FAULT
from reportgen.workflows.scheduler import Scheduler
from tests.delivery.mail_job import ANALYST, TEAM
from tests.nightly.project import Project, wait_until
from tests.store.faults import needs_posix

pytestmark = [needs_posix, pytest.mark.filterwarnings("ignore:Session.login_data")]

LEAP_DAY = {"cron": "0 2 29 2 *", "timezone": "Asia/Seoul"}  # so that no real time falls in a test


@pytest.fixture
def mute_source():
    """A data source that takes the connection and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        yield server, {"url": f"http://127.0.0.1:{server.getsockname()[1]}/sales.csv"}


def overdue(project):
    timer = Timer(ScheduledJob(project.file))
    timer.serve(time.time() - 3000 * SECONDS_IN_A_DAY)
    return timer.mark


def read_until(process, *wanted):
    log = ""
    while not all(text in log for text in wanted):
        log += (line := process.stderr.readline())
        assert line, log
    return log


def test_the_cron_line_mails_the_pdf_once_from_a_bare_environment(project, inbox, tmp_path):
    project.configure(pdf=True, schedule=LEAP_DAY)
    printed = project.invoke("schedule", "--print", "cron")
    command = printed.stdout.splitlines()[-1].split(" ", 5)[5]
    assert "%" not in command.replace(r"\%", "")  # cron would end the command there
    (tmp_path / "reportgen").mkdir()  # a clone in the home folder must not be imported
    for _ in range(2):
        tick = subprocess.run(
            ["/bin/sh", "-c", command.replace(r"\%", "%")],
            env={"PATH": "/usr/bin:/bin", "HOME": str(tmp_path)},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert (tick.returncode, tick.stdout) == (0, ""), tick.stderr
    assert tick.stderr == printed.stderr == ""
    (mail,) = inbox.to(TEAM)
    assert list(mail.attachments.values()) == [project.folder.run().read("report.pdf")]


def test_a_broken_config_alerts_once_however_often_cron_looks_in(project, inbox):
    project.configure(schedule={"cron": "nightly"})
    ticks = [project.start("schedule", "--if-due") for _ in range(2)]
    for tick in ticks:
        tick.communicate()
    assert sorted(tick.returncode for tick in ticks) == [0, 2]
    assert ["five fields" in mail.text for mail in inbox.to(ANALYST)] == [True]


def test_one_hang_stops_nothing_else_and_downtime_is_made_up_once(
    project, inbox, tmp_path, mute_source
):
    stuck = Project(tmp_path / "stuck", inbox)
    stuck.configure(data=mute_source[1], schedule=LEAP_DAY)
    project.configure(schedule=LEAP_DAY)
    marks = [overdue(stuck), overdue(project)]
    scheduler = project.start("schedule", str(stuck.file))
    try:
        with mute_source[0].accept()[0]:
            read_until(scheduler, f"{project.file}: next run at")
            runs = psutil.Process(scheduler.pid).children(recursive=True)
            scheduler.send_signal(signal.SIGTERM)
            assert "stopped with the scheduler" in scheduler.communicate()[1]
    finally:
        scheduler.kill()
    assert scheduler.returncode == 0
    assert have_ended(runs)
    assert (len(project.mailed_to(TEAM)), inbox.to(ANALYST)) == (1, [])
    # The run that was cut short is still due at the next start.
    assert [time.time() - mark.stat().st_mtime > SECONDS_IN_A_DAY for mark in marks] == [
        True,
        False,
    ]
    with stuck.folder.locked():
        pass


def test_a_run_over_its_time_is_stopped_and_reported(project, inbox, mute_source):
    project.configure(data=mute_source[1], schedule=LEAP_DAY | {"timeout": "1s"})
    tick = project.start("schedule", "--now")
    assert "schedule.timeout" in tick.communicate()[1]
    assert tick.returncode == 1
    assert "stopped after 0:00:01" in inbox.to(ANALYST)[0].text


def test_a_run_that_is_killed_is_reported(project, inbox, mute_source):
    project.configure(data=mute_source[1])
    tick = project.start("schedule", "--now")
    with mute_source[0].accept()[0]:
        os.killpg(psutil.Process(tick.pid).children()[0].pid, signal.SIGKILL)
        tick.communicate()
    assert tick.returncode == 1
    assert "killed or crashed" in inbox.to(ANALYST)[0].text


def have_ended(processes):
    return not any(
        each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in processes
    )


def kill_scheduler(scheduler):
    """Returns the processes of its run."""
    processes = psutil.Process(scheduler.pid).children(recursive=True)
    scheduler.kill()
    scheduler.wait()
    return processes


def look_in(project):
    with project.start("schedule", "--if-due") as scheduler:
        log = scheduler.communicate()[1]
    assert scheduler.returncode == 0, log


def test_a_run_ends_with_its_scheduler_and_is_made_up_for(project, inbox, mute_source):
    project.configure(data=mute_source[1], schedule=LEAP_DAY)
    overdue(project)
    with project.start("schedule") as scheduler, mute_source[0].accept()[0]:
        run = kill_scheduler(scheduler)
        wait_until(lambda: have_ended(run))
    project.configure(schedule=LEAP_DAY)
    look_in(project)
    look_in(project)
    assert len(inbox.to(TEAM)) == 1
    assert ["its scheduler was killed" in mail.text for mail in inbox.to(ANALYST)] == [True]


def test_a_run_that_is_mailing_finishes_and_is_not_repeated(project, inbox):
    project.configure(schedule=LEAP_DAY)
    overdue(project)
    inbox.after_accepting = [1]
    with project.start("schedule") as scheduler:
        wait_until(lambda: inbox.mails)
        run = kill_scheduler(scheduler)
        look_in(project)
        wait_until(lambda: have_ended(run))
    look_in(project)
    assert (len(inbox.mails), len(list(project.folder.runs()))) == (1, 1)


def test_a_run_killed_with_its_scheduler_is_sent_and_not_made_again(project, inbox):
    project.configure(schedule=LEAP_DAY, smtp={"retry_wait": "60s"})
    overdue(project)
    inbox.script["MAIL"] = ["451 later"]
    with project.start("schedule") as scheduler:
        wait_until(lambda: not inbox.script["MAIL"])
        run = kill_scheduler(scheduler)
        os.killpg(run[0].pid, signal.SIGKILL)
        wait_until(lambda: have_ended(run))
    look_in(project)
    assert (len(inbox.mails), len(list(project.folder.runs()))) == (1, 1)


def test_a_run_keeps_to_its_timeout_without_a_scheduler():
    # The match never gives up the interpreter, like a library that hangs.
    program = (
        "import re; from reportgen.delivery.watch import submit_to_watch\n"
        "submit_to_watch(0.2); re.match('(a+)+b', 'a' * 99)"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE) as run:
        try:
            assert run.wait(30) == 1
        finally:
            run.kill()


@pytest.mark.parametrize(("code", "alerts"), [(1, 1), (REPORTED_FAULT, 0)])
def test_exit_code_1_is_not_taken_for_a_report(project, inbox, monkeypatch, code, alerts):
    """It is what `taskkill /F` leaves."""
    command = [sys.executable, "-c", f"raise SystemExit({code})"]
    monkeypatch.setattr(ScheduledJob, "command", lambda *_: command)
    scheduler = Scheduler(print, print)
    assert scheduler.run_once([ScheduledJob(project.file, project.env)], only_due=False) == 1
    assert len(inbox.to(ANALYST)) == len(list(project.folder.failures())) == alerts
