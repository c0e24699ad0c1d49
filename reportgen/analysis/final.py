"""The model that is stored: the winner, refitted on all usable rows."""

from typing import Any

from reportgen.core.errors import DataError
from reportgen.core.result import Accuracy, ColumnSummary, DataSummary
from reportgen.core.table import Dataset
from reportgen.features.encodings import CategoryEncoding, Encoding
from reportgen.features.sample import Partition
from reportgen.models.fit import Fit, FitError
from reportgen.models.predictor import Input, Predictor
from reportgen.models.tuned import Tuned


def refit_on_all_rows(winner: Tuned, split: Partition) -> Fit:
    fit = winner.family.fit(split.everything, [winner.params])[0] if split.test else winner.fit
    if isinstance(fit, FitError):
        raise DataError(
            f"Model '{winner.name}' won on the training rows but cannot be fitted to all rows. "
            f"{fit.failure.message}"
        )
    return fit


def predictor_for(
    name: str, fit: Fit, dataset: Dataset, data: DataSummary, accuracy: Accuracy
) -> Predictor:
    summaries = {column.name: column for column in data.columns}
    medians = {name: column.median for name, column in summaries.items()}
    encoder = fit.design.encoder.for_new_rows(dataset.columns, medians)
    design = fit.design.model_copy(update={"encoder": encoder})
    ready: Any = fit.model_copy(update={"design": design, "losses": []})
    return Predictor(
        name=name,
        target=dataset.target,
        inputs=[_input(each, summaries[each.column], dataset) for each in encoder.encodings],
        fit=ready,
        level=accuracy.prediction_level,
        radius=accuracy.radius,
        never_negative=bool(dataset.y.min() >= 0),
    )


def _input(encoding: Encoding, summary: ColumnSummary, dataset: Dataset) -> Input:
    reading = summary.reading
    if isinstance(encoding, CategoryEncoding):
        levels = list(dataset.columns[summary.name].levels)
        typical = next(iter(summary.levels), encoding.reference)
        return Input(reading=reading, typical=typical, levels=levels)
    if summary.kind == "number":
        return Input(reading=reading, typical=summary.median, bounds=(summary.min, summary.max))
    # Later dates are what prediction is for; only a trend makes them an extrapolation.
    bounds = (summary.min, summary.max) if "trend" in summary.time_terms else None
    typical_date = summary.median if reading.time_of_day else summary.max
    return Input(reading=reading, typical=typical_date, bounds=bounds)
