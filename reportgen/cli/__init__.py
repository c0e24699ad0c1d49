"""The command line: arguments, progress and exit codes. Heavy libraries are imported late."""

import click

from reportgen import __version__
from reportgen.cli.common import Commands


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="reportgen")
def main() -> None:
    """Regression reports from a YAML file."""
