"""The command line: arguments, progress and exit codes. Heavy libraries are imported late."""

import click

from reportgen import __version__
from reportgen.cli import nightly, tools
from reportgen.cli.common import Commands
from reportgen.cli.history import history
from reportgen.cli.run import run


@click.group(
    cls=Commands,
    commands=[
        run,
        tools.init,
        tools.check,
        tools.predict,
        tools.render,
        tools.schema,
        history,
        nightly.send,
        nightly.schedule,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="reportgen")
@click.option("-v", "--verbose", is_flag=True, help="Show stage times, and details of a fault.")
def main(verbose: bool) -> None:
    """Regression reports from a YAML file.

    \b
    Examples:
      reportgen init sales.xlsx --target revenue
      reportgen run sales.yaml
      reportgen predict sales.yaml next_month.xlsx -o forecast.xlsx

    \b
    Exit codes: 0 done, 1 unexpected failure, 2 wrong config, data or set-up,
    3 mail not fully delivered, 4 mail held by the gate, 5 another run is active.
    """
