"""Crontab lines and systemd units that run a config on its schedule."""

import re
import shlex
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim

from reportgen.config.nightly import Schedule
from reportgen.config.schema import Config
from reportgen.core.errors import SetupError
from reportgen.delivery.environment import read_env_file
from reportgen.delivery.job import ScheduledJob, required_schedule

MAX_CRON_COMMAND = 990  # Debian's cron takes no more
_VALUE = r"(?:\d+|[A-Za-z]{3})"
_ITEM = rf"(?:(?:\*|{_VALUE}-{_VALUE})(?:/\d+)?|{_VALUE})"
_CLASSIC_FIELD = re.compile(rf"{_ITEM}(?:,{_ITEM})*")
_WEEKDAYS = ("Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat")


def cron_entry(job: ScheduledJob, config: Config) -> str:
    schedule = required_schedule(config)
    # Debian's and macOS's cron ignore CRON_TZ, so reportgen judges the time in a named zone.
    is_exact = schedule.timezone is None and _is_classic(schedule)
    times = schedule.cron if is_exact else f"{_ticks(schedule)} * * * *"
    command = shlex.join(_command(job, is_exact)).replace("%", r"\%")
    if len(command.encode()) > MAX_CRON_COMMAND:
        raise SetupError(f"{job.config}: the paths are too long for cron. Use shorter ones.")
    return f"{_comment(schedule, is_exact)}\n{times} {command}\n"


def systemd_entry(job: ScheduledJob, config: Config) -> str:
    schedule = required_schedule(config)
    is_exact = _is_classic(schedule) and not _meets_clock_change(schedule)
    calendars = _calendars(schedule) if is_exact else [f"*-*-* *:{_ticks(schedule)}:00"]
    name = _unit_name(job)
    program, *arguments = _command(job, is_exact)
    words = [program, *(argument.replace("$", "$$") for argument in arguments)]
    quoted = ['"' + word.replace('"', r"\"").replace("%", "%%") + '"' for word in words]
    lines = [
        f"# ~/.config/systemd/user/{name}.service",
        "[Unit]",
        f"Description={name}",
        "",
        "[Service]",
        "Type=oneshot",
        f"ExecStart={' '.join(quoted)}",
        "",
        f"# ~/.config/systemd/user/{name}.timer",
        _comment(schedule, is_exact),
        f"# Start it with: loginctl enable-linger; systemctl --user enable --now {name}.timer",
        "[Unit]",
        f"Description={name}",
        "",
        "[Timer]",
        *(f"OnCalendar={calendar}" for calendar in calendars),
        "Persistent=true",
        "",
        "[Install]",
        "WantedBy=timers.target",
    ]
    return "\n".join(lines) + "\n"


def environment_warning(job: ScheduledJob, config: Config) -> str | None:
    """A timer passes on none of the shell's variables, so the env file must hold them all."""
    known = dict.fromkeys(read_env_file(job.env_file), "")
    if unset := config.document.expand({"HOME": "", "LOGNAME": "", **known})[1]:
        return f"A timer starts without this shell's variables:\n{config.document.error(unset)}"
    return None


def _command(job: ScheduledJob, is_exact: bool) -> list[str]:
    words = job.command("schedule", "--now" if is_exact else "--if-due")
    for word in words:
        # Crons disagree on what a backslash means, and no entry can hold a line break.
        if re.search(r"[\x00-\x1f\x7f\\\ud800-\udfff]", word):
            raise SetupError(
                f"{word!r}: an entry cannot hold a backslash or control character. "
                "Rename it, or use `reportgen schedule` without --print."
            )
    return words


def _unit_name(job: ScheduledJob) -> str:
    spelled = re.sub(r"[^A-Za-z0-9_-]", lambda match: match[0].encode().hex(), job.config.stem)
    return f"reportgen-{spelled[:200]}"


def _comment(schedule: Schedule, is_exact: bool) -> str:
    when = f'# reportgen: "{schedule.cron}" in {schedule.timezone or "local time"}.'
    return when if is_exact else f"{when} Looks in often, and runs only when a report is due."


def _is_classic(schedule: Schedule) -> bool:
    """Whether every cron reads it: no L, # or 5/10."""
    return all(_CLASSIC_FIELD.fullmatch(field) for field in schedule.cron.split())


def _meets_clock_change(schedule: Schedule) -> bool:
    """systemd skips a time that falls into the hour lost in spring."""
    zone = ZoneInfo(schedule.timezone) if schedule.timezone else None
    year = datetime.now(UTC).year + 1
    offsets = {datetime(year, m, 1, tzinfo=UTC).astimezone(zone).utcoffset() for m in range(1, 13)}
    hours = _parsed(schedule).hours
    return len(offsets) > 1 and len(hours) < 24 and not hours.isdisjoint({23, 0, 1, 2, 3})


def _parsed(schedule: Schedule) -> CronSim:
    return CronSim(schedule.cron, datetime.now(UTC))


def _ticks(schedule: Schedule) -> str:
    """Zones differ by whole quarter hours, so these minutes meet the schedule in any of them."""
    minutes = _parsed(schedule).minutes
    return _listed({(minute + shift) % 60 for minute in minutes for shift in (0, 15, 30, 45)}, 60)


def _calendars(schedule: Schedule) -> list[str]:
    cron = _parsed(schedule)
    clock = f"{_listed(cron.hours, 24)}:{_listed(cron.minutes, 60)}:00 {schedule.timezone or ''}"
    months, days = _listed(cron.months, 12), _listed(cron.days, 31)
    names = [name for n, name in enumerate(_WEEKDAYS) if {n, n or 7} & set(cron.weekdays)]
    weekdays = "" if len(names) == len(_WEEKDAYS) else ",".join(names)
    # Where both are restricted, cron fires on either; systemd does so across two lines.
    dates = [(weekdays, days)] if cron.day_and else [(weekdays, "*"), ("", days)]
    return [f"{weekday} *-{months}-{day} {clock}".strip() for weekday, day in dates]


def _listed(values: set[int], of: int) -> str:
    return "*" if len(values) == of else ",".join(f"{value:02}" for value in sorted(values))
