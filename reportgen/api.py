"""The Python interface."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.config.load import Need, load_config
from reportgen.config.schema import Config
from reportgen.core.errors import ConfigError, Exit, exit_code_of
from reportgen.render.processes import RenderProcesses

if TYPE_CHECKING:
    import pandas as pd

    from reportgen.core.findings import Finding
    from reportgen.core.result import Result
    from reportgen.core.segments import Overview
    from reportgen.models.predictor import Predictor
    from reportgen.workflows.job import Finished
    from reportgen.workflows.segments.run import FinishedSegments


class _Run:
    _finished: "Finished | FinishedSegments"

    @property
    def path(self) -> Path:
        """The run's folder, with its documents."""
        return self._finished.run.path

    @property
    def warnings(self) -> list[str]:
        """Missing glyphs, damaged runs, troubled segments, and mail held or not delivered."""
        delivery = self._finished.delivery
        return self._finished.warnings + (delivery.problems if delivery else [])

    @property
    def exit_code(self) -> Exit:
        """What `reportgen run` would exit with."""
        return self._finished.exit_code

    def _repr_html_(self) -> str:
        from reportgen.render.documents.notebook import notebook_view

        run = self._finished.run
        has_page = run.has("report.html")
        content = run.read("report.html").decode() if has_page else run.letter().text
        return notebook_view(content, has_page)


@dataclass(frozen=True, repr=False)
class Report(_Run):
    """A finished run."""

    _finished: "Finished"
    _config: Config

    @property
    def result(self) -> "Result":
        """Everything in results.json, typed. An undefined number is NaN."""
        return self._finished.result

    @property
    def best(self) -> str:
        return self.result.best

    @property
    def findings(self) -> "list[Finding]":
        return self.result.findings

    @property
    def leaderboard(self) -> "pd.DataFrame":
        """A row per model, the chosen one first."""
        import pandas as pd

        rows = {}
        for model in self.result.leaderboard:
            row = model.model_dump(include={"type", "status", "verdict", "params", "nonzero_terms"})
            row |= {"cv_mean": model.cv.mean, "cv_std": model.cv.std}
            row |= {f"test_{key}": value for key, value in model.test or ()}
            row |= {f"train_{key}": value for key, value in model.train or ()}
            rows[model.name] = row
        return pd.DataFrame.from_dict(rows, orient="index").loc[list(rows)].rename_axis("model")

    @property
    def coefficients(self) -> "pd.DataFrame":
        """Terms × models, in the data's units, fitted on the training rows."""
        import pandas as pd

        fitted = {m.name: m.all_coefficients for m in self.result.leaderboard if m.coefficients}
        return pd.DataFrame(fitted).rename_axis("term")

    @property
    def inference(self) -> "pd.DataFrame":
        """Estimates, errors and p-values on all rows, indexed by model and term."""
        import pandas as pd

        from reportgen.core.inference import TermEstimate

        rows = [{"model": t.model, **dict(term)} for t in self.result.inference for term in t.terms]
        frame = pd.DataFrame(rows, columns=["model", *TermEstimate.model_fields])
        return frame.rename(columns={"name": "term"}).set_index(["model", "term"])

    @property
    def forecast(self) -> "pd.DataFrame":
        """The rows of forecast.csv, with dates as dates."""
        from reportgen.workflows.forecast_files import forecast_frame

        if self.result.forecast is None:
            raise ConfigError(
                "This run is no forecast. Add `forecast: {horizon: N}` to its config."
            )
        return forecast_frame(self.result.forecast)

    def predict(
        self, data: "pd.DataFrame | str | Path", *, inverse: bool = False
    ) -> "pd.DataFrame":
        """The rows as given, with `prediction`, `lower`, `upper` and `caution` added.

        With `inverse`, the rows hold the target, and the prediction is of the model's one input.
        """
        from reportgen.store.model import no_model_in
        from reportgen.workflows.predict import require_sound

        model = self._finished.predictor
        if model is None:
            raise no_model_in(self._finished.run)
        require_sound(model, self._config.gate.accept, self.result.run_id)
        return _predicted(model, data, inverse)

    def __repr__(self) -> str:
        return f"<Report {self.result.run_id}: best is {self.best!r}, in {self.path}>"


@dataclass(frozen=True, repr=False)
class SegmentedReport(_Run):
    """A finished run of a config with `by`."""

    _finished: "FinishedSegments"
    _config: Config

    @property
    def result(self) -> "Overview":
        """Everything in the overview's results.json, typed."""
        return self._finished.result

    @property
    def segments(self) -> dict[str, Report]:
        """By value, for those that have a report."""
        outcomes = self._finished.outcomes.items()
        return {v: Report(each.finished, self._config) for v, each in outcomes if each.finished}

    @property
    def ranking(self) -> "pd.DataFrame":
        """A row per segment, also for those without a report; the highest mean first."""
        import pandas as pd

        rows = [
            entry.model_dump(exclude={"figures"})
            | (entry.figures.model_dump(exclude={"concerns"}) if entry.figures else {})
            for entry in self.result.segments
        ]
        return pd.DataFrame(rows).set_index("value").rename_axis(self.result.by.name)

    def predict(self, data: "pd.DataFrame | str | Path") -> "pd.DataFrame":
        """As `Report.predict`, each row by its segment's model."""
        from reportgen.workflows.segments.routing import live_router

        models = {value: each._finished.predictor for value, each in self.segments.items()}
        return _predicted(live_router(self._config, self.result, models).as_model(), data)

    def __repr__(self) -> str:
        count, by = len(self.result.segments), self.result.by.name
        return f"<SegmentedReport {self.result.run_id}: {count} segments by {by!r}, in {self.path}>"


def _predicted(
    model: "Predictor", data: "pd.DataFrame | str | Path", inverse: bool = False
) -> "pd.DataFrame":
    from reportgen.workflows.predict import predict_to_frame

    if isinstance(data, str | Path):
        return predict_to_frame(
            model, load_config({"data": data, "target": model.target}).data, inverse
        )
    return predict_to_frame(model, data, inverse)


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
    needs: list[Need] = ["data"] if data is None else []
    if email:
        needs.append("email")
    settings = _load(config, needs, Path(out) if out else None)
    with RenderProcesses() as processes, warnings.catch_warnings():
        processes.warm_up(settings)
        from reportgen.core.scratch import sweep
        from reportgen.workflows.journal import Journal
        from reportgen.workflows.run import run_config

        sweep()
        try:
            named = _named(estimators)
            if settings.by:
                from reportgen.workflows.segments.run import SegmentsRun

                job = SegmentsRun(settings, processes, Journal(), email, named, keeps_models=True)
                return SegmentedReport(job.run(data), settings)
            finished = run_config(
                settings, processes, Journal(), mail=email, frame=data, estimators=named
            )
        except Exception as error:
            from reportgen.workflows.failed_run import report_failure
            from reportgen.workflows.failure import describe_failure

            cause = describe_failure(error, settings)
            report_failure(settings, cause, exit_code_of(error), mail=email)
            raise
    return Report(finished, settings)


def _load(config: str | Path | Mapping[str, Any], needs: list[Need], out: Path | None) -> Config:
    try:
        return load_config(config, needs=needs, out=out)
    except ConfigError as error:
        if not isinstance(config, Mapping):
            from reportgen.workflows.failed_run import report_failure_of_file

            mail = "email" in needs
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
