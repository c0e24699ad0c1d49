"""`model.json`, declared: data alone, which the live classes are saved to and loaded from."""

from typing import Annotated, Literal

from pydantic import Field

from reportgen.core.reading import ColumnReading
from reportgen.core.record import FORMAT_VERSION, FindingCode, Real, Record, TransformName

Cycle = Literal["year", "week", "day"]


class SavedNumber(Record):
    kind: Literal["number"] = "number"
    column: str
    fill: float | None = None  # None while the column has no gap, so that folds can share a design
    indicator: bool = False  # a second term marks the gaps


class SavedCategory(Record):
    kind: Literal["category"] = "category"
    column: str
    reference: str
    levels: tuple[str, ...]  # each has a term
    pooled: tuple[str, ...]  # these share one
    shares: tuple[float, ...] | None = None  # what an unseen level gets: the average level


class SavedDate(Record):
    kind: Literal["date"] = "date"
    column: str
    origin: float | None  # the trend counts years from this day; None without a trend
    cycles: tuple[Cycle, ...]
    weekdays: tuple[int, ...]  # those with a term: all that occur but the first
    fill: float | None = None


SavedEncoding = Annotated[SavedNumber | SavedCategory | SavedDate, Field(discriminator="kind")]


class SavedDesign(Record):
    encodings: list[SavedEncoding]
    degree: int
    interaction_only: bool
    centre: tuple[float, ...]
    scale: tuple[float, ...]


class SavedResponse(Record):
    column: str
    transform: TransformName | None = None
    bias: float = 0.0  # makes a prediction on the transformed scale a mean in the column's units


class SavedMatrixFit(Record):
    design: SavedDesign
    response: SavedResponse


class SavedLinear(SavedMatrixFit):
    kind: Literal["linear"] = "linear"
    intercept: float | None
    weights: list[float]


class SavedCurve(SavedMatrixFit):
    kind: Literal["curve"] = "curve"
    formula: str
    parameters: dict[str, float]


class SavedEstimator(SavedMatrixFit):
    """The estimator itself lies beside the JSON, in skops' format."""

    kind: Literal["estimator"] = "estimator"
    centre: list[float]
    scale: list[float]
    target_centre: float
    target_scale: float
    size: int | None
    probe: list[Real] | None  # its predictions for fixed, made-up rows; format 1 kept none


SavedFit = Annotated[SavedLinear | SavedCurve | SavedEstimator, Field(discriminator="kind")]


class SavedInterval(Record):
    level: float
    transform: TransformName | None  # the scale on which the radius is measured
    radius: Real
    never_negative: bool  # of the training targets


class Input(Record):
    reading: ColumnReading
    typical: float | str | None
    bounds: tuple[Real, Real] | None = None  # beyond these the model extrapolates
    levels: list[str] = []
    may_be_blank: bool = False  # a blank is a known level, or the column has no term


class SavedModel(Record):
    format_version: int = FORMAT_VERSION
    name: str
    target: str
    inputs: list[Input]
    fit: SavedFit
    interval: SavedInterval
    critical: list[FindingCode]
    versions: dict[str, str]
