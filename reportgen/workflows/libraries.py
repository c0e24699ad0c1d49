"""The system libraries that a config needs, and that pip cannot bring."""

from collections.abc import Iterator
from contextlib import contextmanager

from reportgen.config.schema import Config
from reportgen.core.errors import ReportgenError, SetupError
from reportgen.models.catalogue import AUTO
from reportgen.render.processes import RenderProcesses


def may_use_lightgbm(config: Config) -> bool:
    return not config.forecast and any(spec.type in (AUTO, "lightgbm") for spec in config.models)


def lightgbm_problem(config: Config) -> str | None:
    from reportgen.models.trees import lightgbm_library

    try:
        if may_use_lightgbm(config):
            lightgbm_library()
    except SetupError as error:
        return str(error)
    return None


def _pdf_problem(config: Config, processes: RenderProcesses) -> str | None:
    from reportgen.render.rehearsal import try_typesetting

    try:
        if "pdf" in config.output.formats:
            try_typesetting("", processes)
    except SetupError as error:
        return str(error)
    return None


@contextmanager
def naming_all_missing(config: Config, processes: RenderProcesses) -> Iterator[None]:
    """The others are tried only once a run has failed, since loading them takes time."""
    try:
        yield
    except ReportgenError as error:
        may_be_a_library = isinstance(error, SetupError) or config.by  # which quotes its segments
        lightgbm = lightgbm_problem(config) if may_be_a_library else None
        if lightgbm and (pdf := _pdf_problem(config, processes)):
            for told, other in (lightgbm, pdf), (pdf, lightgbm):
                if told in str(error) and other not in str(error):
                    raise SetupError(f"{error}\n{other}") from None
        raise
