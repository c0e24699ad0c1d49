import queue
import re
import shutil
import subprocess
import threading
import time
from datetime import UTC, datetime

import pytest

from reportgen.config.nightly import Schedule
from reportgen.core.errors import SetupError
from reportgen.delivery.entries import cron_entry, environment_warning, systemd_entry
from reportgen.delivery.job import ScheduledJob, Timer
from reportgen.delivery.schedule import next_times
from reportgen.store.files import write_atomically
from reportgen.workflows.scheduler import Scheduler

DAY = 86_400
needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")


def make_job(folder, cron, timezone="null", more=""):
    folder.mkdir(exist_ok=True)
    text = f'data: a.csv\ntarget: y\nschedule: {{cron: "{cron}", timezone: {timezone}}}\n{more}'
    (folder / "가격 a.yaml").write_text(text, "utf-8")
    return ScheduledJob(folder / "가격 a.yaml")


@pytest.mark.parametrize(
    ("cron", "after", "expected"),
    [
        ("30 2 * * *", "2027-03-13T12:00Z", ["03-14 03:00 EDT", "03-15 02:30 EDT"]),
        ("30 1 * * *", "2027-11-06T12:00Z", ["11-07 01:30 EDT", "11-08 01:30 EST"]),
        ("30 1 * * *", "2027-11-07T06:10Z", ["11-08 01:30 EST", "11-09 01:30 EST"]),
        ("0 * * * *", "2027-11-07T04:30Z", ["11-07 01:00 EDT", "11-07 01:00 EST"]),
    ],
)
def test_a_time_comes_once_across_clock_changes(cron, after, expected):
    schedule = Schedule(cron=cron, timezone="America/New_York")
    times = next_times(schedule, 2, datetime.fromisoformat(after))
    assert [f"{each:%m-%d %H:%M %Z}" for each in times] == expected


def test_without_a_zone_the_machines_is_used():
    (moment,) = next_times(Schedule(cron="15 2 * * *"), 1)
    assert time.localtime(moment.timestamp())[3:5] == (2, 15)
    assert moment > datetime.now(UTC)


@pytest.mark.parametrize("days_ago", [10, -400])
def test_downtime_or_a_wild_clock_is_made_up_for_once(tmp_path, days_ago):
    def restarted():
        timer = Timer(make_job(tmp_path, "0 2 1-31 * *", "Asia/Seoul"))
        timer.follow(timer.job.load())
        return timer

    restarted().serve(time.time() - days_ago * DAY)
    assert restarted().seconds_left() < 0
    restarted().serve(time.time())
    assert 0 < restarted().seconds_left() <= DAY


@pytest.mark.parametrize(
    ("cron", "zone", "times", "mode"),
    [
        ("0 2 * * mon-fri", "null", "0 2 * * mon-fri", "--now"),
        ("20 2 * * *", "Asia/Kathmandu", "05,20,35,50 * * * *", "--if-due"),
        ("0 2 L * *", "null", "00,15,30,45 * * * *", "--if-due"),
    ],
)
def test_cron_is_given_only_times_that_it_understands(tmp_path, cron, zone, times, mode):
    job = make_job(tmp_path, cron, zone)
    comment, line = cron_entry(job, job.load()).splitlines()
    assert comment.startswith("#")
    assert line.startswith(f"{times} ")
    assert f" schedule {mode} " in line


@pytest.mark.parametrize("name", ["a\n* * * * * id", "a\\b"])
@pytest.mark.parametrize("entry", [cron_entry, systemd_entry])
def test_a_path_that_no_entry_can_hold_is_refused(tmp_path, entry, name):
    job = make_job(tmp_path, "0 2 * * *")
    with pytest.raises(SetupError, match="cannot hold"):
        entry(ScheduledJob(job.config, out=tmp_path / name), job.load())


def test_a_variable_that_only_this_shell_has_is_pointed_out(tmp_path, monkeypatch):
    monkeypatch.setenv("HEADING", "Prices")
    job = make_job(tmp_path, "0 2 * * *", more='title: "${HEADING}"')
    assert "HEADING is not set" in environment_warning(job, job.load())
    (tmp_path / "env").write_text("HEADING=Prices")
    assert environment_warning(ScheduledJob(job.config, tmp_path / "env"), job.load()) is None


@needs_systemd
def test_systemd_accepts_the_units(tmp_path):
    job = make_job(tmp_path / '100% "$HOME" it\'s', "30 2 * * *", "America/New_York")
    text = systemd_entry(job, job.load())
    assert '100%% \\"$$HOME\\" it\'s' in text
    assert '"--if-due"' in text  # systemd alone would skip the night the clocks go forward
    _, *parts = re.split(r"(?m)^# ~/.config/systemd/user/(.+)\n", text)
    for name, unit in zip(parts[::2], parts[1::2], strict=True):
        (tmp_path / name).write_text(unit, "utf-8")
    command = ["systemd-analyze", "verify", *(tmp_path / name for name in parts[::2])]
    verdict = subprocess.run(command, capture_output=True, text=True)
    assert (verdict.returncode, "reportgen" in verdict.stderr) == (0, False)


@needs_systemd
@pytest.mark.parametrize(
    "cron", ["0 2 * * *", "*/20 9-10 * * 1-5", "5 4 1,15 * 7", "0 6 */2 jan,jul mon", "0 0 1 * 0-6"]
)
def test_systemd_fires_when_reportgen_would(tmp_path, cron):
    job, start = make_job(tmp_path, cron, "Asia/Seoul"), datetime(2027, 1, 2, tzinfo=UTC)
    calendars = re.findall(r"OnCalendar=(.*)", systemd_entry(job, job.load()))
    command = ["systemd-analyze", "calendar", "--iterations=12", "--base-time=2027-01-02 UTC"]
    printed = subprocess.check_output([*command, *calendars], text=True)
    times = next_times(job.load().schedule, 12, start)
    expected = [f"{each.astimezone(UTC):%F %T}" for each in times]
    assert sorted(set(re.findall(r"(\d{4}-\S+ \S+) UTC", printed)))[:12] == expected


def test_the_scheduler_follows_edits_to_the_config(tmp_path, monkeypatch):
    monkeypatch.setattr("reportgen.workflows.scheduler.POLL_SECONDS", 0.01)
    job, log = make_job(tmp_path, "0 2 29 2 *", "Asia/Seoul"), queue.Queue()
    scheduler = Scheduler(log.put, log.put)
    thread = threading.Thread(target=scheduler.run_forever, args=([job],))
    thread.start()
    try:
        assert "02-29 02:00 KST" in log.get(timeout=30)
        for text, expected in [
            ('target: y\nschedule: {cron: "0 5 29 2 *", timezone: UTC}', "02-29 05:00 UTC"),
            ("target: [", "05:00 UTC. That is by its last sound schedule"),
            ("target: y", "has no schedule now"),
        ]:
            write_atomically(job.config, text.encode())
            assert expected in log.get(timeout=30)
    finally:
        scheduler.stopping.set()
        thread.join()
