"""The commands for unattended reports: send and schedule."""

import signal
from datetime import datetime
from pathlib import Path

import click

from reportgen.cli.common import (
    config_argument,
    configs_argument,
    env_file_option,
    out_option,
    read_config,
    segment_option,
)


@click.command()
@config_argument
@click.option(
    "--release",
    metavar="RUN_ID",
    help="Send this run, even if held, to each recipient who has not had it.",
)
@click.option("--repost", metavar="RUN_ID", help="Post this run's unconfirmed chat messages again.")
@segment_option
@out_option
@env_file_option
def send(
    config: Path,
    release: str | None,
    repost: str | None,
    segment: str | None,
    out: Path | None,
    env_file: Path | None,
) -> None:
    """Retry undelivered mail and posts, or release a held report.

    Nothing is refitted, and no confirmed delivery is repeated.

    \b
    Examples:
      reportgen send sales.yaml
      reportgen send sales.yaml --release 20270102T020000Z
      reportgen send sales.yaml --segment North --release 20270102T020000Z
    """
    from reportgen.workflows import sending

    if repost and (release or segment):
        raise click.UsageError("--repost goes with neither --release nor --segment.")
    settings = read_config(config, {"email"}, env_file, out)
    if repost:
        delivery = sending.repost(settings, repost)
    else:
        delivery = sending.send(settings, segment, release)
    for line in delivery.messages or ["Nothing is waiting to be sent."]:
        click.echo(line, err=line in delivery.problems)
    click.get_current_context().exit(delivery.exit_code)


@click.command()
@configs_argument
@click.option(
    "--print",
    "system",
    type=click.Choice(["cron", "systemd"]),
    help="Print an entry for this timer instead of running.",
)
@click.option("--now", is_flag=True, help="Run once, watching for a hang or crash, and exit.")
@click.option("--if-due", is_flag=True, help="As --now, but only if a scheduled time is unserved.")
@out_option
@env_file_option
def schedule(
    configs: tuple[Path, ...],
    system: str | None,
    now: bool,
    if_due: bool,
    out: Path | None,
    env_file: Path | None,
) -> None:
    """Run configs on their schedules, until stopped.

    \b
    Examples:
      reportgen schedule sales.yaml costs.yaml
      reportgen schedule sales.yaml --print cron --env-file secrets.env
      reportgen schedule sales.yaml --print systemd
    """
    from reportgen.delivery.entries import cron_entry, environment_warning, systemd_entry
    from reportgen.delivery.environment import read_env_file, shell_only_note
    from reportgen.delivery.job import ScheduledJob
    from reportgen.workflows.scheduler import Scheduler

    if bool(system) + now + if_due > 1:
        raise click.UsageError("Give only one of --print, --now and --if-due.")
    jobs = [ScheduledJob(path, env_file, out) for path in dict.fromkeys(configs)]
    if out and len(jobs) > 1:
        raise click.UsageError("Two configs cannot share --out. Set output.dir in each.")
    if system:
        entry = cron_entry if system == "cron" else systemd_entry
        loaded = [(job, job.load()) for job in jobs]
        if note := shell_only_note(read_env_file(env_file)):
            click.echo(f"# {note}")
        click.echo("\n".join(entry(*each) for each in loaded), nl=False)
        for warning in filter(None, (environment_warning(*each) for each in loaded)):
            click.echo(warning, err=True)
        return
    is_once = now or if_due
    # cron mails whatever a job prints, so a night that went well prints nothing.
    scheduler = Scheduler((lambda _: None) if is_once else _log, _log)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: scheduler.stopping.set())
    code = scheduler.run_once(jobs, only_due=if_due) if is_once else scheduler.run_forever(jobs)
    click.get_current_context().exit(code)


def _log(line: str) -> None:
    click.echo(f"{datetime.now():%Y-%m-%d %H:%M:%S} {line}", err=True)
