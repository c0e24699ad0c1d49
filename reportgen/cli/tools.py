"""The commands around a run: init, check, predict, render and schema."""

import json
import os
from pathlib import Path
from typing import Any

import click

from reportgen.cli.common import (
    PATH,
    config_argument,
    env_file_option,
    keep_out_of_errors,
    out_option,
    own_scratch,
    read_config,
    run_option,
    segment_option,
)
from reportgen.core.errors import Exit
from reportgen.core.formats import FORMATS


def reading_options(command: Any) -> Any:
    """The `data` keys that settle an ambiguous file."""
    for option in (
        click.option("--sheet", help="The sheet to read."),
        click.option(
            "--header-row", type=click.IntRange(min=1), help="The row that holds the names."
        ),
        click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
        click.option("--delimiter", help="The character between fields."),
        click.option("--encoding", help="Such as shift_jis."),
        click.option(
            "--query", metavar="SQL", help="Read DATA as a database address, with this query."
        ),
    ):
        command = option(command)
    return command


def _data_section(data: str, query: str | None, **overrides: Any) -> dict[str, Any]:
    from reportgen.config.source import origin_of

    origin = {"sql": {"url": data, "query": query}} if query else origin_of(data)
    return origin | {key: value for key, value in overrides.items() if value is not None}


@click.command()
@click.argument("data")
@click.option("--target", required=True, metavar="NAME", help="The column to predict.")
@click.option("-o", "--output", type=PATH, metavar="FILE", help="By default, named after DATA.")
@click.option("--language", type=click.Choice(["en", "ko"]), default="en", help="Of the report.")
@reading_options
def init(data: str, target: str, output: Path | None, language: str, **reading: Any) -> None:
    """Write a commented config for a table.

    \b
    Examples:
      reportgen init sales.xlsx --target revenue
      reportgen init "exports/*.csv" --target demand -o demand.yaml
    """
    from reportgen.config.document import Document
    from reportgen.workflows.init import write_config

    given = Document(values=_data_section(data, **reading))
    given.expand(os.environ)
    keep_out_of_errors(given.secrets)
    with own_scratch():
        path = write_config(given.values, target, language, output)
    click.echo(f'Wrote {path}. Next: reportgen run "{path}"')


@click.command()
@config_argument
@click.option("--send-test", is_flag=True, help="Also send a real alert, to whoever gets those.")
@out_option
@env_file_option
def check(config: Path, send_test: bool, out: Path | None, env_file: Path | None) -> None:
    """Find tonight's failure now. Nothing is tuned or written, and no report is sent.

    \b
    Examples:
      reportgen check sales.yaml --env-file secrets.env
      reportgen check sales.yaml --send-test
    """
    from reportgen.cli.terminal import styled
    from reportgen.render.processes import RenderProcesses

    settings = read_config(config, ("data", "email"), env_file, out)
    failed = False
    with own_scratch(), RenderProcesses() as processes:
        processes.warm_up(settings)
        from reportgen.workflows.check import check_all

        for topic, is_sound, text in check_all(settings, processes, env_file, send_test):
            label = styled("ok  ", fg="green") if is_sound else styled("FAIL", fg="red")
            indented = settings.document.redact(text).replace("\n", "\n" + " " * 16)
            click.echo(f"{label}  {topic:<10}{indented}", err=not is_sound)
            failed |= not is_sound
    click.get_current_context().exit(Exit.BAD_INPUT if failed else Exit.DONE)


@click.command()
@config_argument
@click.argument("data")
@click.option(
    "-o",
    "--output",
    type=PATH,
    required=True,
    metavar="FILE",
    help="A .csv, .tsv, .xlsx, .parquet or .jsonl file.",
)
@click.option("--inverse", is_flag=True, help="From a measured target to the model's one input.")
@click.option("--explain", is_flag=True, help="Add each row's three main reasons.")
@click.option("--reasons", type=click.IntRange(1, 100), metavar="N", help="Explain with N reasons.")
@run_option
@reading_options
@out_option
@env_file_option
def predict(
    config: Path,
    data: str,
    output: Path,
    inverse: bool,
    explain: bool,
    reasons: int | None,
    run_id: str | None,
    out: Path | None,
    env_file: Path | None,
    **reading: Any,
) -> None:
    """Add predictions and their intervals to new rows.

    \b
    Examples:
      reportgen predict sales.yaml next_month.xlsx -o forecast.xlsx
      reportgen predict sales.yaml '${DATABASE_URL}' --query "select * from leads" -o leads.csv

    In cmd.exe, write double quotes in place of single ones.
    """
    from reportgen.config.load import load_config
    from reportgen.workflows.predict import predict_to_file, reasons_asked

    count = reasons_asked(reasons or explain, inverse)
    settings = load_config(config, needs=(), env_file=env_file, out=out)
    section = _data_section(data, **reading)
    # Given bare, a ${NAME} may turn out to be an address as well as a path.
    given = {"data": data if section == {"path": data} else section, "target": settings.target}
    new_rows = load_config(given, env_file=env_file)
    keep_out_of_errors(new_rows.document.secrets)
    with own_scratch() as scratch:
        lines = predict_to_file(settings, new_rows.data, output, run_id, scratch, inverse, count)
        click.echo("\n".join(lines))


@click.command()
@config_argument
@run_option
@segment_option
@click.option("--language", type=click.Choice(["en", "ko"]), help="In place of the config's.")
@click.option(
    "--format",
    "formats",
    multiple=True,
    type=click.Choice(FORMATS),
    help="May be repeated.",
)
@click.option(
    "--templates",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="A folder that shadows the built-in templates.",
)
@click.option("-o", "--to", type=PATH, metavar="DIR", help="Write the documents here.")
@out_option
@env_file_option
def render(
    config: Path,
    run_id: str | None,
    segment: str | None,
    language: str | None,
    formats: tuple[str, ...],
    templates: Path | None,
    to: Path | None,
    out: Path | None,
    env_file: Path | None,
) -> None:
    """Rebuild a stored run's documents, without fitting.

    \b
    Examples:
      reportgen render sales.yaml
      reportgen render sales.yaml --language ko --format pdf --format xlsx -o korean
    """
    from reportgen.config.load import load_config
    from reportgen.render.processes import RenderProcesses

    settings = load_config(config, needs=(), env_file=env_file, out=out)
    changes = {
        "language": language or settings.language,
        "output": settings.output.model_copy(
            update={"formats": list(formats) or settings.output.formats}
        ),
        "report": settings.report.model_copy(
            update={"templates": templates or settings.report.templates}
        ),
    }
    settings = settings.model_copy(update=changes)
    with RenderProcesses() as processes:
        processes.warm_up(settings)
        from reportgen.workflows.rerender import rerender

        paths, warnings = rerender(settings, segment, run_id, to, processes)
    for path in paths:
        click.echo(f"Wrote {path}")
    for warning in warnings:
        click.echo(warning, err=True)


@click.command()
def schema() -> None:
    """Print the config's JSON Schema, for completion in editors.

    \b
    Example:
      reportgen schema > reportgen.schema.json
    """
    from reportgen.config.json_schema import json_schema

    click.echo(json.dumps(json_schema(), indent=2))
