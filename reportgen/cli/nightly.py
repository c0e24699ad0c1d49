"""The commands for unattended reports: send, history and schedule."""

import json
import signal
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reportgen.cli.common import config_argument, configs_argument, env_file_option, out_option
from reportgen.cli.terminal import aligned_rows
from reportgen.core.errors import ReportgenError

if TYPE_CHECKING:
    from reportgen.store.run import StoredRun


@click.command()
@config_argument
@click.option(
    "--release",
    metavar="RUN_ID",
    help="Send this run, even if held, to each recipient who has not had it.",
)
@out_option
@env_file_option
def send(config: Path, release: str | None, out: Path | None, env_file: Path | None) -> None:
    """Retry undelivered mail, or release a held report.

    Nothing is refitted, and no confirmed delivery is repeated.

    \b
    Examples:
      reportgen send sales.yaml
      reportgen send sales.yaml --release 20270102T020000Z
    """
    from reportgen.config.load import load_config
    from reportgen.delivery.audience import Audience
    from reportgen.store.folder import OutputFolder
    from reportgen.workflows.deliver import deliver

    settings = load_config(config, needs={"email"}, env_file=env_file, out=out)
    audience = Audience.of(settings)
    folder = OutputFolder.of(settings)
    folder.run(release)  # a mistyped folder is an error, not a new one with nothing owed
    with folder.locked():
        delivery = deliver(settings, folder, audience, release=release)
    for line in delivery.messages or ["Nothing is waiting to be sent."]:
        click.echo(line, err=line in delivery.problems)
    click.get_current_context().exit(delivery.exit_code)


@click.command()
@config_argument
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with each recipient's state.")
@out_option
@env_file_option
def history(config: Path, as_json: bool, out: Path | None, env_file: Path | None) -> None:
    """List the stored runs and their deliveries, newest first.

    \b
    Examples:
      reportgen history sales.yaml
      reportgen history sales.yaml --json
    """
    from reportgen.config.load import load_config
    from reportgen.store.folder import OutputFolder

    folder = OutputFolder.of(load_config(config, needs=(), env_file=env_file, out=out))
    entries = [_entry(run) for run in folder.runs()]
    if as_json:
        click.echo(json.dumps(entries, indent=2))
    elif entries:
        click.echo(_table(entries))
    else:
        click.echo(f"No run is stored in {folder.path} yet.")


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
    from reportgen.delivery.scheduler import Scheduler
    from reportgen.workflows.deliver import alert_failure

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
    scheduler = Scheduler((lambda _: None) if is_once else _log, _log, alert_failure)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: scheduler.stopping.set())
    code = scheduler.run_once(jobs, only_due=if_due) if is_once else scheduler.run_forever(jobs)
    click.get_current_context().exit(code)


def _log(line: str) -> None:
    click.echo(f"{datetime.now():%Y-%m-%d %H:%M:%S} {line}", err=True)


def _entry(run: "StoredRun") -> dict[str, Any]:
    from reportgen.workflows.outbox import delivery_record

    entry: dict[str, Any] = {"run_id": run.run_id, "path": str(run.path.absolute()), "error": None}
    try:
        entry |= json.loads(run.summary().model_dump_json(exclude={"run_id"}))
        record = delivery_record(run)
    except ReportgenError as error:
        return entry | {"error": str(error)}
    return entry | {
        "mail": record.describe() if record else "none",
        "delivery": record and record.model_dump(mode="json"),
    }


def _table(entries: list[dict[str, Any]]) -> str:
    header = ["Run", "Created", "Rows", "Best", "RMSE", "R2", "Findings", "Mail"]
    lines = aligned_rows([header, *map(_row, entries)], "<<><>><<")
    errors = [entry["error"] for entry in entries if entry["error"]]
    return "\n".join(lines + errors)


def _row(entry: dict[str, Any]) -> list[str]:
    if entry["error"]:
        return [entry["run_id"], "unreadable", *[""] * 6]
    rmse, r2, mail = entry["rmse"], entry["r2"], entry["mail"]
    if entry["held"] and not entry["delivery"]:
        mail += " (gate failed)"
    return [
        entry["run_id"],
        f"{datetime.fromisoformat(entry['created']).astimezone():%Y-%m-%d %H:%M}",
        f"{entry['rows']:,}",
        entry["best"],
        "-" if rmse is None else format(rmse, ",.0f" if rmse >= 1000 else ".4g"),
        "-" if r2 is None else f"{r2:.3f}",
        ", ".join(entry["findings"]) or "-",
        mail,
    ]
