"""A finished run of a config with `by`, as Python sees it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.api.reports import FinishedRun, Report, no_forecast, predicted

if TYPE_CHECKING:
    import pandas as pd

    from reportgen.core.segments import Overview, SegmentEntry
    from reportgen.workflows.segments.run import FinishedSegments


@dataclass(frozen=True, repr=False)
class SegmentedReport(FinishedRun):
    """A finished run of a config with `by`."""

    _finished: "FinishedSegments"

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
        """A row per segment in the overview's order, also for those without a report."""
        import pandas as pd

        rows = list(map(_ranking_row, self.result.segments))
        return pd.DataFrame(rows).set_index("value").rename_axis(self.result.by.name)

    @property
    def forecast(self) -> "pd.DataFrame":
        """The rows of the combined forecast.csv, with dates as dates."""
        from reportgen.workflows.segments.forecasts import combined_frame

        if self.result.forecast is None:
            raise no_forecast()
        return combined_frame(self.result)

    def predict(
        self,
        data: "pd.DataFrame | str | Path",
        *,
        inverse: bool = False,
        explain: bool | int = False,
    ) -> "pd.DataFrame":
        """As `Report.predict`, each row by its segment's model."""
        from reportgen.workflows.segments.predict import live_router

        return predicted(live_router(self._config, self._finished, inverse), data, explain)

    def __repr__(self) -> str:
        count, by = len(self.result.segments), self.result.by.name
        return f"<SegmentedReport {self.result.run_id}: {count} segments by {by!r}, in {self.path}>"


def _ranking_row(entry: "SegmentEntry") -> dict[str, Any]:
    row = entry.model_dump(exclude={"figures"})
    if figures := entry.figures:
        row |= figures.model_dump(exclude={"concerns", "verdict", "forecast"})
        row |= figures.verdict.model_dump(exclude={"reasons"})
        row |= figures.forecast.total.model_dump() if figures.forecast else {}
    return row
