"""`reportgen history`."""

import json
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reportgen.cli.common import config_argument, env_file_option, out_option, segment_option
from reportgen.cli.segments import tally
from reportgen.cli.terminal import aligned_rows
from reportgen.core.errors import ReportgenError

if TYPE_CHECKING:
    from reportgen.store.run import StoredRun

Entry = dict[str, Any]


@click.command()
@config_argument
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with each recipient's state.")
@segment_option
@out_option
@env_file_option
def history(
    config: Path, as_json: bool, segment: str | None, out: Path | None, env_file: Path | None
) -> None:
    """List the runs, failed ones too, and their deliveries, newest first.

    \b
    Examples:
      reportgen history sales.yaml
      reportgen history sales.yaml --json
      reportgen history sales.yaml --segment North
    """
    from reportgen.config.load import load_config
    from reportgen.store.folder import OutputFolder

    settings = load_config(config, needs=(), env_file=env_file, out=out)
    folder = OutputFolder.of(settings)
    if segment is not None:
        from reportgen.workflows.segments.stored import find_segment

        folder = find_segment(settings, segment)
    entries = [_entry(run) for run in [*folder.runs(), *folder.failures()]]
    entries.sort(key=lambda entry: entry["run_id"], reverse=True)
    if as_json:
        click.echo(json.dumps(entries, indent=2))
    elif entries:
        click.echo(_table(entries))
    else:
        click.echo(f"No run is stored in {folder.path} yet.")


def _entry(run: "StoredRun") -> Entry:
    """An entry without an `error` has a report."""
    from reportgen.workflows.outbox import delivery_record

    entry: Entry = {"run_id": run.run_id, "path": str(run.path.absolute())}
    try:
        if run.has_failed:
            failed = run.failure()
            entry |= {"status": "failed", "error": failed.cause}
            entry |= failed.model_dump(mode="json", exclude={"cause"})
        else:
            entry |= {"status": "done", "error": None}
            entry |= json.loads(run.summary().model_dump_json(exclude={"run_id"}))
            if run.is_overview:
                entry |= {"best": None, "segments": _segments(run)}
        record = delivery_record(run)
    except ReportgenError as error:
        return entry | {"status": "unreadable", "error": str(error)}
    return entry | {
        "mail": record.describe() if record else "none",
        "delivery": record and record.model_dump(mode="json"),
    }


def _segments(run: "StoredRun") -> list[Entry]:
    from reportgen.core.segments import Overview
    from reportgen.store.names import RESULTS

    shown = {"value", "status", "dir", "run_id"}
    return [each.model_dump(include=shown) for each in run.record(RESULTS, Overview).segments]


def _table(entries: list[Entry]) -> str:
    header = ["Run", "Created", "Rows", "Best", "RMSE", "R2", "Findings", "Mail"]
    lines = aligned_rows([header, *map(_row, entries)], "<<><>><<")
    for entry in entries:
        if entry["status"] == "failed":
            first_line = entry["error"].partition("\n")[0]
            lines.append(f"Run {entry['run_id']} failed: {first_line}")
        elif entry["error"]:
            lines.append(entry["error"])
    return "\n".join(lines)


def _row(entry: Entry) -> list[str]:
    if entry["status"] == "unreadable":
        return [entry["run_id"], "unreadable", *[""] * 6]
    created = f"{datetime.fromisoformat(entry['created']).astimezone():%Y-%m-%d %H:%M}"
    mail = entry["mail"]
    if entry["status"] == "failed":
        return [entry["run_id"], created, "-", "failed", "-", "-", "-", mail]
    if entry["held"] and not entry["delivery"]:
        mail += " (gate failed)"
    rmse, r2 = entry["rmse"], entry["r2"]
    return [
        entry["run_id"],
        created,
        f"{entry['rows']:,}",
        entry["best"] or tally([each["status"] for each in entry["segments"]]),
        "-" if rmse is None else format(rmse, ",.0f" if rmse >= 1000 else ".4g"),
        "-" if r2 is None else f"{r2:.3f}",
        ", ".join(entry["findings"]) or "-",
        mail,
    ]
