"""`model.json`, declared: data alone, which the live classes are saved to and loaded from."""

from typing import Annotated, Literal

from pydantic import Field

from reportgen.core.calibration import SavedInverse
from reportgen.core.reading import ColumnReading, Steps
from reportgen.core.record import FORMAT_VERSION, FindingCode, Link, Real, Record, TransformName

Cycle = Literal["year", "week", "day"]


class SavedNumber(Record):
    kind: Literal["number"] = "number"
    column: str
    fill: float | None = None  # None while the column has no gap, so that folds can share a design
    indicator: bool = False  # a second term marks the gaps
    reach: tuple[float, float] | None = None  # values beyond it count as its ends


class SavedCategory(Record):
    kind: Literal["category"] = "category"
    column: str
    reference: str | None  # None where a penalty lets every level have a term
    levels: tuple[str, ...]  # each has a term
    pooled: tuple[str, ...] = ()  # these share one; only format 1 had any
    absorbed: bool = False  # the fit holds the levels' effects, in place of terms
    shares: tuple[float, ...] | None = None  # what an unseen level gets: the average level
    # A formula's expressions, whose values together are the levels. `column` then only names them.
    by: tuple[str, ...] = ()
    fixed: bool = False  # a fixed effect: absorbed, with no penalty, and never listed


class SavedDate(Record):
    kind: Literal["date"] = "date"
    column: str
    origin: float | None  # the trend counts years from this day; None without a trend
    cycles: tuple[Cycle, ...]
    harmonics: int = 2
    weekdays: tuple[int, ...]  # those with a term: all that occur but the first
    fill: float | None = None
    step: float | None = None  # the first day of a new level


class StepMark(Record):
    """One column's value in the first period of a new level."""

    column: str
    at: float
    label: str
    order: tuple[str, ...] = ()  # a category's levels through the year; `at` is a place among them


class SavedClock(Record):
    kind: Literal["clock"] = "clock"
    column: str
    start: float  # of the new level; a week or month is a fraction of its year
    marks: tuple[StepMark, ...]  # the column's own, then its parts'
    blank_is_later: bool
    has_step: bool = True
    line: SavedNumber | None = None  # None without a trend


class SavedSpline(Record):
    kind: Literal["spline"] = "spline"
    column: str
    fill: float
    knots: tuple[float, ...]  # with both ends


class SavedSteps(Record):
    kind: Literal["steps"] = "steps"
    column: str
    values: tuple[float, ...]


SavedPart = Annotated[
    SavedCategory | SavedDate | SavedSpline | SavedSteps, Field(discriminator="kind")
]


class SavedProduct(Record):
    kind: Literal["product"] = "product"
    parts: tuple[SavedPart, SavedPart]
    means: tuple[tuple[float, ...], tuple[float, ...]]  # of each part's terms


class SavedRaw(Record):
    kind: Literal["raw"] = "raw"
    column: str
    levels: tuple[str, ...] | None = None  # of a category, in the order of their codes
    fill: float | None = None  # None leaves a gap as it is
    cycle: Cycle | None = None


class SavedLevelMeans(Record):
    kind: Literal["level_means"] = "level_means"
    column: str
    levels: tuple[str, ...]
    means: tuple[float, ...]
    overall: float  # for an unseen level


class SavedFunction(Record):
    kind: Literal["function"] = "function"
    expression: str  # in a formula's notation
    basis: Literal["value", "poly", "bs", "ns", "scale", "center", "missing"]
    fills: tuple[tuple[str, float], ...] = ()  # for each column's gaps
    degree: int = 1
    knots: tuple[float, ...] = ()  # with both ends
    centre: float = 0.0
    scale: float = 1.0


class SavedFormulaTerm(Record):
    kind: Literal["interaction"] = "interaction"
    parts: tuple[Annotated[SavedCategory | SavedFunction, Field(discriminator="kind")], ...]


SavedEncoding = Annotated[
    SavedNumber
    | SavedClock
    | SavedPart
    | SavedProduct
    | SavedRaw
    | SavedLevelMeans
    | SavedFunction
    | SavedFormulaTerm,
    Field(discriminator="kind"),
]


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
    link: Link | None = None
    lower: float | None = None  # predictions stay within these
    upper: float | None = None
    exposure: str | None = None  # the model is of the target per unit of this column
    quantile: float | None = None  # it predicts this quantile, not the mean


class SavedMatrixFit(Record):
    design: SavedDesign
    response: SavedResponse


class SavedLinear(SavedMatrixFit):
    kind: Literal["linear", "additive"] = "linear"
    intercept: float | None
    weights: list[float]
    # For each absorbed category: its levels, then an unseen level, then the reference.
    level_effects: list[list[float]] = []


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


class SavedWeights(Record):
    """Several weighted sums over one design."""

    intercepts: list[float]
    terms: list[list[float]]  # sums × terms
    levels: list[list[list[float]]]  # absorbed categories × sums × slots


class SavedKernel(SavedMatrixFit):
    kind: Literal["kernel"] = "kernel"
    sums: SavedWeights
    centre: list[float]
    stretch: list[float]
    landmarks: list[list[float]]
    intercept: float
    weights: list[float]


class SavedBoosting(SavedMatrixFit):
    kind: Literal["lightgbm"] = "lightgbm"
    trees: str  # LightGBM's own text format
    start: SavedLinear | None
    centre: float
    scale: float


SavedMember = Annotated[SavedLinear | SavedKernel | SavedBoosting, Field(discriminator="kind")]


class SavedBlend(Record):
    kind: Literal["blend"] = "blend"
    response: SavedResponse
    members: list[SavedMember]
    weights: list[float]


SavedFit = Annotated[
    SavedMember | SavedCurve | SavedEstimator | SavedBlend, Field(discriminator="kind")
]


class WidthByColumn(Record):
    """What a range's width is multiplied by: for each level, or along a number."""

    column: str
    levels: list[str] = []
    at: list[float] = []
    factors: list[float]
    other: float  # for a gap in a number, or an unseen level


class SavedInterval(Record):
    level: float
    transform: TransformName | None  # the scale on which the rest is measured
    knots: list[float]  # predictions
    below: list[Real]  # how far the range reaches at each knot
    above: list[Real]
    growth: float = 0.0  # past the last knot, the width grows as this power of the prediction
    by_column: list[WidthByColumn] = []
    lower: float | None  # what the target cannot pass
    upper: float | None
    limits_predictions: bool = True  # in format 1, only the range stopped there
    unmeasured_below: float | None = None  # past these, the target's cells were such as <1 or >35
    unmeasured_above: float | None = None


class Input(Record):
    reading: ColumnReading
    typical: float | str | None
    middle: float | str | None = None  # what reasons are told against, in place of `typical`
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
    key_id: str | None = None  # of the key under which its private inputs' levels are hashed
    steps: Steps | None = None  # how its inputs are derived, and which rows it is for
    inverse: SavedInverse | None = None  # where it has one input
