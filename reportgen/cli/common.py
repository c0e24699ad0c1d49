"""What every command shares: options, the config, and errors turned into exit codes."""

import os
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reportgen.core.errors import Exit, exit_code_of
from reportgen.core.secrets import redact

if TYPE_CHECKING:
    from reportgen.config.document import Mistake
    from reportgen.config.schema import Config


class _Path(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if sys.platform == "win32":  # whose shells expand nothing
            value = os.path.expanduser(value)  # noqa: PTH111
        return super().convert(value, param, ctx)


def _expand_globs(_: click.Context, __: click.Parameter, paths: Sequence[Path]) -> tuple[Path, ...]:
    if sys.platform != "win32":
        return tuple(paths)
    expanded = []
    for path in paths:
        matches = [] if path.exists() else sorted(glob(str(path), recursive=True))  # noqa: PTH207
        expanded += [Path(match) for match in matches] or [path]
    return tuple(expanded)


PATH = _Path(path_type=Path)
_SECRETS = "reportgen.secrets"

config_argument = click.argument("config", type=PATH)
configs_argument = click.argument(
    "configs", metavar="CONFIG...", nargs=-1, required=True, type=PATH, callback=_expand_globs
)
out_option = click.option("--out", type=PATH, metavar="DIR", help="Use this output folder.")
run_option = click.option(
    "--run", "run_id", metavar="ID", help="A stored run; the newest by default."
)
segment_option = click.option(
    "--segment", metavar="VALUE", help="With `by`: this segment, in place of the overview."
)
env_file_option = click.option(
    "--env-file",
    type=PATH,
    metavar="FILE",
    help="Read ${NAME} values, proxies and certificates from NAME=value lines.",
)


def read_config(
    path: Path, needs: Collection[Any], env_file: Path | None, out: Path | None
) -> "Config":
    from reportgen.config.load import load_config

    def check_names(*arguments: Any) -> "list[Mistake]":
        from reportgen.workflows.name_check import name_mistakes

        return name_mistakes(*arguments)

    config = load_config(path, needs=needs, env_file=env_file, out=out, check_names=check_names)
    keep_out_of_errors(config.document.secrets)
    return config


def keep_out_of_errors(secrets: Collection[str]) -> None:
    """For an error that ends the command, and is shown by code that has no config."""
    click.get_current_context().meta.setdefault(_SECRETS, set()).update(secrets)


@contextmanager
def own_scratch() -> Iterator[Path | None]:
    """Gathers this process's temporary files in a folder that the next command can sweep."""
    import tempfile

    from reportgen.core.scratch import scratch_folder, sweep

    sweep()
    with ExitStack() as stack:
        scratch = None
        with suppress(OSError):  # whatever needs a temporary file reports the lack of room
            scratch = stack.enter_context(scratch_folder())
            stack.callback(setattr, tempfile, "tempdir", tempfile.tempdir)
            tempfile.tempdir = str(scratch)
            if "JOBLIB_TEMP_FOLDER" not in os.environ:  # it would share arrays through /dev/shm
                os.environ["JOBLIB_TEMP_FOLDER"] = str(scratch)
                stack.callback(os.environ.pop, "JOBLIB_TEMP_FOLDER")
        yield scratch


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(Exit.INTERRUPTED)
        except Exception as error:
            from reportgen.workflows.failure import describe_failure

            cause = describe_failure(error, None, with_trace=ctx.params["verbose"])
            click.echo(redact(cause, ctx.meta.get(_SECRETS, ())), err=True)
            ctx.exit(exit_code_of(error))
