"""`model.json`: the chosen model, refitted on all usable rows, with what new rows need."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from reportgen.core.reading import ColumnReading
from reportgen.core.record import FORMAT_VERSION, FindingCode, Real, Record, TransformName
from reportgen.core.table import Column, Columns, Floats
from reportgen.features.encodings import CategoryEncoding
from reportgen.features.target import restored, transformed
from reportgen.models.curve_fit import CurveFit
from reportgen.models.estimator_fit import EstimatorFit
from reportgen.models.fit import LinearFit

Flags = NDArray[np.bool_]


class Input(Record):
    reading: ColumnReading
    typical: float | str | None
    bounds: tuple[Real, Real] | None = None  # beyond these the model extrapolates
    levels: list[str] = []


class Predictor(Record):
    format_version: int = FORMAT_VERSION
    name: str
    target: str
    inputs: list[Input]
    fit: Annotated[LinearFit | CurveFit | EstimatorFit, Field(discriminator="kind")]
    level: float
    radius: Real
    never_negative: bool = False  # of the training targets
    critical: list[FindingCode] = []
    versions: dict[str, str] = {}

    @property
    def readings(self) -> list[ColumnReading]:
        return [each.reading for each in self.inputs]

    @property
    def levels(self) -> dict[str, list[str]]:
        return {each.reading.name: each.levels for each in self.inputs if each.levels}

    def predict(self, columns: Columns, count: int) -> dict[str, NDArray[Any]]:
        with np.errstate(all="ignore"):
            prediction = self.fit.predict(columns, count)
            lower, upper = self.bounds(prediction)
        undefined = ~np.isfinite(prediction)
        cautions = {f"{why}: {name}": rows for why, name, rows in self.cautions(columns)}
        cautions["the model has no value for this row"] = undefined
        cautions["negative, although the target never was"] = (prediction < 0) & self.never_negative
        numbers = {"prediction": prediction, "lower": lower, "upper": upper}
        return {
            **{name: np.where(undefined, np.nan, values) for name, values in numbers.items()},
            "caution": _joined(cautions, count),
        }

    def bounds(self, prediction: Floats) -> tuple[Floats, Floats]:
        lower, upper = interval(prediction, self.radius, self.fit.transform)
        floored = self.never_negative & (prediction > 0)
        return np.where(floored, np.maximum(lower, 0), lower), upper

    def cautions(self, columns: Columns) -> list[tuple[str, str, Flags]]:
        found = []
        for each, encoding in zip(self.inputs, self.fit.design.encoder.encodings, strict=True):
            column = columns[each.reading.name]
            if isinstance(encoding, CategoryEncoding):
                found.append(
                    ("unseen level", column.name, encoding.slots(column, slice(None)) == -2)
                )
            elif encoding.width:
                found.append(("missing or unreadable", column.name, column.missing()))
            if each.bounds:
                outside = (column.values < each.bounds[0]) | (column.values > each.bounds[1])
                found.append(("outside the training range", column.name, outside))
        return [caution for caution in found if caution[2].any()]

    def typical_row(self) -> Columns:
        def column(each: Input) -> Column:
            if isinstance(each.typical, float):
                return Column(each.reading, np.array([each.typical]))
            return Column(each.reading, np.zeros(1, np.int32), (str(each.typical),))

        return {each.reading.name: column(each) for each in self.inputs}


def interval(predicted: Any, radius: float, transform: TransformName | None) -> tuple[Any, Any]:
    """Symmetric on the scale that the model was fitted on."""
    centre = transformed(predicted, transform)
    return restored(centre - radius, transform), restored(centre + radius, transform)


def _joined(cautions: dict[str, Flags], count: int) -> NDArray[np.object_]:
    notes = np.full(count, "", object)
    for text, flags in cautions.items():
        rows = np.flatnonzero(flags)
        notes[rows] = np.where(notes[rows] == "", text, notes[rows] + f"; {text}")
    return notes
