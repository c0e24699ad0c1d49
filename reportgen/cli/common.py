"""What every command shares: options, and errors turned into exit codes."""

from pathlib import Path
from typing import Any

import click

from reportgen.core.errors import Exit, ReportgenError

PATH = click.Path(path_type=Path)

config_argument = click.argument("config", type=PATH)
configs_argument = click.argument(
    "configs", metavar="CONFIG...", nargs=-1, required=True, type=PATH
)
out_option = click.option("--out", type=PATH, metavar="DIR", help="Use this output folder.")
env_file_option = click.option(
    "--env-file", type=PATH, metavar="FILE", help="Read ${NAME} values from NAME=value lines."
)


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ReportgenError as error:
            click.echo(str(error), err=True)
            ctx.exit(error.exit_code)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(Exit.INTERRUPTED)
