"""A finished run, as Python sees it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.config.load import load_config
from reportgen.config.schema import Config
from reportgen.core.errors import ConfigError, Exit

if TYPE_CHECKING:
    import pandas as pd

    from reportgen.core.findings import Finding
    from reportgen.core.result import Result
    from reportgen.workflows.job import Finished
    from reportgen.workflows.new_rows import RowModel
    from reportgen.workflows.segments.run import FinishedSegments


@dataclass(frozen=True, repr=False)
class FinishedRun:
    _finished: "Finished | FinishedSegments"
    _config: Config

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
class Report(FinishedRun):
    """A finished run."""

    _finished: "Finished"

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
            raise no_forecast()
        return forecast_frame(self.result.forecast)

    def statsmodels(self, name: str | None = None, *, robust: bool = True) -> Any:
        """statsmodels' results for a coefficient table; by default, the chosen model's.

        Its errors are the report's. Without `robust`, they are the classical ones.
        """
        from reportgen.analysis.as_statsmodels import results_by_name

        if self._config.by or self._config.forecast:
            raise ConfigError(
                "statsmodels: a segment's or a forecast's run keeps no regression. Run one "
                "segment with `where`, and without `by` or `forecast`."
            )
        main = self.result.main_table
        return results_by_name(
            self._finished.tables, name or (main.model if main else None), robust
        )

    def predict(
        self,
        data: "pd.DataFrame | str | Path",
        *,
        inverse: bool = False,
        explain: bool | int = False,
    ) -> "pd.DataFrame":
        """The rows as given, with `prediction`, `lower`, `upper` and `caution` added.

        With `inverse`, the rows hold the target, and the prediction is of the model's one input.
        `explain` adds each row's three main reasons, or as many as it says.
        """
        from reportgen.store.model import no_model_in
        from reportgen.workflows.acceptance import require_sound
        from reportgen.workflows.new_rows import OneModel

        model = self._finished.predictor
        if model is None:
            raise no_model_in(self._finished.run)
        require_sound(model, self._config.gate.accept, self.result.run_id)
        return predicted(OneModel.of(model, inverse), data, explain)

    def __repr__(self) -> str:
        return f"<Report {self.result.run_id}: best is {self.best!r}, in {self.path}>"


def no_forecast() -> ConfigError:
    return ConfigError("This run is no forecast. Add `forecast: {horizon: N}` to its config.")


def predicted(
    model: "RowModel", data: "pd.DataFrame | str | Path", explain: bool | int
) -> "pd.DataFrame":
    from reportgen.workflows.predict import answered_frame, reasons_asked

    reasons = reasons_asked(explain, model.needs.inverse)
    if isinstance(data, str | Path):
        return answered_frame(
            model, load_config({"data": data, "target": model.target}).data, reasons
        )
    return answered_frame(model, data, reasons)
