"""`charts.json`: what the figures draw, binned or sampled so that rows do not add to it."""

from reportgen.core.record import FORMAT_VERSION, Kind, Real, Record

Values = list[Real]


class Histogram(Record):
    edges: Values
    counts: list[int]


class Points(Record):
    x: Values
    y: Values


class Line(Points):
    name: str


class FeaturePanel(Record):
    """A number or date as points with the target's local mean, or a category as its levels."""

    column: str
    points: Points | None = None
    means: Points | None = None
    levels: list[str] = []
    quartiles: list[tuple[Real, Real, Real]] = []


class Correlations(Record):
    columns: list[str]
    matrix: list[Values]


class CoefficientPath(Record):
    model: str
    alphas: Values
    chosen: float
    lines: dict[str, Values]  # standardised
    terms: int  # how many there are in all


class Effect(Points):
    column: str
    kind: Kind
    levels: list[str] = []
    part: str | None = None  # of a date: its `season` or its `hours`


class LearningCurve(Record):
    folds: int  # that it averages, ending with the last
    rows: list[int]
    train: Values
    held: Values


class Timeline(Record):
    times: Values
    actual: Values
    predicted: Values
    averaged: bool


class Fitted(Record):
    """Curves over the points, where there is one feature."""

    column: str
    points: Points
    models: list[Line]
    degrees: list[Line]
    is_geometric: bool = False  # its values go by ratios, as dilutions do, so they need a log axis


class Surface(Record):
    columns: tuple[str, str]
    model: str
    x: Values
    y: Values
    z: list[Values]
    points: list[tuple[Real, Real, Real]]


class Calibration(Points):
    """Bands of the predicted probability (x), with how often the event happened in each (y)."""

    low: Values
    high: Values
    rows: list[int] = []


class AddedVariable(Points):
    """The focus's term (x) and the target (y), each less what the other terms explain."""

    term: str
    slope: Real
    scale: str | None  # the target's transform or link
    is_weighted: bool  # each row is stretched by the root of its weight


class Charts(Record):
    format_version: int = FORMAT_VERSION
    target: Histogram
    features: list[FeaturePanel]
    correlations: Correlations | None
    paths: list[CoefficientPath]
    standardised: dict[str, dict[str, Real]]  # model → its largest terms
    losses: list[Line]
    effects: list[Effect]
    predicted: Points  # x is the prediction and y the actual value
    residuals: Histogram
    quantiles: Points  # of the normal distribution and of the standardised residuals
    leverage: Points | None
    learning: LearningCurve | None
    timeline: Timeline | None
    fitted: Fitted | None
    surface: Surface | None
    calibration: Calibration | None = None
    added_variable: AddedVariable | None = None
