"""`reportgen.run`."""

import logging
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.api.reports import Report
from reportgen.api.segmented import SegmentedReport
from reportgen.config.document import Mistake
from reportgen.config.load import Need, load_config
from reportgen.config.schema import Config
from reportgen.config.sound_part import SoundPart
from reportgen.core.errors import ConfigError, exit_code_of
from reportgen.core.garbage import rarely_collected
from reportgen.render.processes import RenderProcesses

if TYPE_CHECKING:
    import pandas as pd


def run(
    config: str | Path | Mapping[str, Any],
    data: "pd.DataFrame | None" = None,
    estimators: Mapping[str, Any] | Sequence[Any] | None = None,
    *,
    out: str | Path | None = None,
    email: bool = True,
) -> Report | SegmentedReport:
    """Does what `reportgen run` does, and raises ReportgenError where that would exit 2 or 5.

    `config` is a path or a dict of the same keys. `data` stands in for the config's `data`.
    `estimators` are unfitted scikit-learn-compatible regressors, by name or in a list; they are
    compared with the config's models, on the same prepared features. A config with `by` gives a
    `SegmentedReport`.
    """
    settings = _load(config, data, email, Path(out) if out else None)
    with RenderProcesses() as processes, warnings.catch_warnings(), rarely_collected():
        processes.warm_up(settings, only_one=True)
        from reportgen.core.scratch import sweep
        from reportgen.workflows.journal import Journal
        from reportgen.workflows.libraries import naming_all_missing
        from reportgen.workflows.run import run_config

        sweep()
        try:
            named = _named(estimators)
            if settings.by:
                from reportgen.workflows.segments.run import SegmentsRun

                job = SegmentsRun(settings, processes, Journal(), email, named, keeps_models=True)
                with naming_all_missing(settings, processes):
                    return SegmentedReport(job.run(data), settings)
            journal = Journal(tell=logging.getLogger("reportgen").warning)
            with naming_all_missing(settings, processes):
                finished = run_config(
                    settings, processes, journal, mail=email, frame=data, estimators=named
                )
        except Exception as error:
            from reportgen.workflows.failed_run import report_failure
            from reportgen.workflows.failure import describe_failure

            cause = describe_failure(error, settings)
            report_failure(settings, cause, exit_code_of(error), mail=email)
            raise
    return Report(finished, settings)


def _load(
    config: str | Path | Mapping[str, Any],
    frame: "pd.DataFrame | None",
    mail: bool,
    out: Path | None,
) -> Config:
    def check_names(values: dict[str, Any], sound: SoundPart) -> list[Mistake]:
        from reportgen.workflows.name_check import name_mistakes

        return name_mistakes(values, sound, frame)

    needs: list[Need] = ["data"] if frame is None else []
    if mail:
        needs.append("email")
    try:
        return load_config(config, needs=needs, out=out, check_names=check_names)
    except ConfigError as error:
        if not isinstance(config, Mapping):
            from reportgen.workflows.failed_run import report_failure_of_file

            report_failure_of_file(Path(config), None, out, str(error), error.exit_code, mail=mail)
        raise


def _named(estimators: Mapping[str, Any] | Sequence[Any] | None) -> list[tuple[str, Any]]:
    if isinstance(estimators, Mapping):
        named = [(str(name), each) for name, each in estimators.items()]
    else:
        named = [(type(each).__name__, each) for each in estimators or ()]
    for name, estimator in named:
        methods = ("fit", "predict", "get_params", "set_params")
        if isinstance(estimator, type) or not all(hasattr(estimator, each) for each in methods):
            raise ConfigError(
                f"estimators: '{name}' must be an instance with {', '.join(methods)}."
            )
    return named
