"""`reportgen run`."""

import gc
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from reportgen.cli import segments, terminal
from reportgen.cli.common import (
    PATH,
    configs_argument,
    env_file_option,
    out_option,
    own_scratch,
    read_config,
)
from reportgen.core.errors import Exit, exit_code_of, most_serious
from reportgen.core.formats import document_name

if TYPE_CHECKING:
    from reportgen.config.schema import Config
    from reportgen.render.processes import RenderProcesses
    from reportgen.workflows.job import Finished
    from reportgen.workflows.segments.run import FinishedSegments

    AnyFinished = Finished | FinishedSegments


@dataclass(frozen=True)
class _Options:
    out: Path | None
    env_file: Path | None
    no_email: bool
    preview_email: Path | None
    as_json: bool
    quiet: bool
    verbose: bool

    @property
    def mail(self) -> bool:
        return not self.no_email and self.preview_email is None


@click.command()
@configs_argument
@out_option
@click.option("--no-email", is_flag=True, help="Mail and post nothing, now or later.")
@click.option(
    "--preview-email", type=PATH, metavar="FILE", help="Write the mail as .eml; send nothing."
)
@click.option(
    "--json", "as_json", is_flag=True, help="Print the results as JSON, a line per config."
)
@click.option("-q", "--quiet", is_flag=True, help="Print only problems.")
@click.option("-v", "--verbose", is_flag=True, help="Show each stage's time.")
@env_file_option
@click.option("--watched", type=float, hidden=True, help="The seconds that a scheduler allows.")
@click.pass_context
def run(
    context: click.Context, /, configs: tuple[Path, ...], watched: float | None, **flags: object
) -> None:
    """Tune the models, write the report and mail it.

    \b
    Examples:
      reportgen run sales.yaml
      reportgen run sales.yaml --no-email --out /tmp/trial
      reportgen run north.yaml south.yaml --quiet
    """
    from reportgen.delivery.watch import REPORTED_FAULT, submit_to_watch
    from reportgen.render.processes import RenderProcesses

    if watched:
        submit_to_watch(watched)
    flags["verbose"] = flags["verbose"] or context.find_root().params["verbose"]
    options = _Options(**flags)  # type: ignore[arg-type]
    if len(configs) > 1 and (options.out or options.preview_email):
        raise click.UsageError("Two configs cannot share --out or --preview-email.")
    with own_scratch(), RenderProcesses() as processes:
        codes = [_run_one(path, options, processes) for path in configs]
    code = most_serious(codes)
    context.exit(REPORTED_FAULT if watched and code == Exit.UNEXPECTED else code)


def _run_one(path: Path, options: _Options, processes: "RenderProcesses") -> Exit:
    """A failure here must not stop the next config."""
    from reportgen.workflows.libraries import naming_all_missing

    config = None
    gc.collect(0)  # the last config's table, which would else wait for a million new objects
    try:
        needs = ("data",) if options.no_email else ("data", "email")
        config = read_config(path, needs, options.env_file, options.out)
        with naming_all_missing(config, processes):
            finished = _execute(config, options, processes)
    except Exception as error:
        return _fail(error, path, config, options)
    _show(finished, config, options)
    return finished.exit_code


def _fail(error: Exception, path: Path, config: "Config | None", options: _Options) -> Exit:
    from reportgen.workflows.failed_run import report_failure, report_failure_of_file
    from reportgen.workflows.failure import describe_failure

    cause = describe_failure(error, config, with_trace=options.verbose)
    code, mail = exit_code_of(error), options.mail
    click.echo(cause, err=True)
    if config:
        lines = report_failure(config, cause, code, mail=mail)
    else:
        lines = report_failure_of_file(path, options.env_file, options.out, cause, code, mail=mail)
    for line in lines:
        click.echo(line, err=True)
    return code


def _execute(config: "Config", options: _Options, processes: "RenderProcesses") -> "AnyFinished":
    if options.preview_email:
        from reportgen.delivery.audience import required_email
        from reportgen.workflows.deliver import preview

        required_email(config)
    processes.warm_up(config, only_one=True)
    from reportgen.workflows.journal import Journal
    from reportgen.workflows.run import run_config

    listener = terminal.progress(options.verbose, options.quiet)
    journal = Journal(listener, terminal.teller(options.quiet))
    finished: AnyFinished
    if config.by:
        from reportgen.workflows.segments.run import SegmentsRun

        finished = SegmentsRun(config, processes, journal, options.mail).run()
    else:
        finished = run_config(config, processes, journal, mail=options.mail)
    if options.preview_email:
        preview(config, finished.run, options.preview_email)
    return finished


def _show(finished: "AnyFinished", config: "Config", options: _Options) -> None:
    result, delivery = finished.result, finished.delivery
    problems = delivery.problems if delivery else []
    if options.as_json:
        click.echo(result.model_dump_json().encode())
    if options.as_json or options.quiet:
        problems = _findings(finished, ("critical",)) + problems
    else:
        click.echo("\n".join(_account(finished, config, options)))
    for line in finished.warnings + problems:
        click.echo(config.document.redact(line), err=True)


def _findings(finished: "AnyFinished", severities: tuple[str, ...]) -> list[str]:
    """Those of segments are in their table, and what holds one is among the warnings."""
    from reportgen.workflows.job import Finished

    if not isinstance(finished, Finished):
        return []
    return terminal.finding_lines(finished.result, finished.advice, severities)


def _account(finished: "AnyFinished", config: "Config", options: _Options) -> list[str]:
    """The models, the findings, and what was written and sent."""
    from reportgen.store.folder import OutputFolder
    from reportgen.store.segments import SEGMENTS
    from reportgen.workflows.job import Finished

    delivery = finished.delivery
    names = [*map(document_name, config.output.formats), "results.json"]
    if config.forecast:
        names.append("forecast.csv")
    stale = OutputFolder.of(config).stale_copies()
    paths = [config.output_dir / name for name in names if config.output_dir / name not in stale]
    if options.preview_email:
        paths.append(options.preview_email)
    if isinstance(finished, Finished):
        lines = [*terminal.leaderboard(finished.result), ""]
    else:
        lines = segments.ranking(finished.result)
        paths.append(config.output_dir / SEGMENTS)
    lines += _findings(finished, ("critical", "warning"))
    lines += [f"Wrote {path}" for path in paths]
    if delivery:
        lines += [line for line in delivery.messages if line not in delivery.problems]
    return lines
