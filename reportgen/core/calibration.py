"""What is stored of a model with one input, beyond its fit."""

from reportgen.core.reading import ColumnReading
from reportgen.core.record import Real, Record


class LackOfFit(Record):
    """Whether the replicates' means stray from the model by more than the replicates differ."""

    column: str
    levels: int  # different values of the input
    f: Real
    df: int
    pure_error_df: int
    p_value: Real
    pure_error_std: Real  # on the model's scale
    significant: bool  # at the table's confidence
    # The scatter at the lowest fitted value over that at the highest, as the test took it.
    noise_ratio: float = 1.0


class WorkingRange(Record):
    """Where among the standards one reading gives the input precisely enough."""

    column: str
    low: Real  # NaN where it does so nowhere
    high: Real
    most_cv: float  # the standard deviation of what is read off, as a share of it
    is_asked: bool = False  # the config lists an assay's curve, and spends no rows on a test
    sets_the_range: bool = False  # the band is the report's range too, which is else conformal


class Band(Record):
    """How far one new measurement may lie from the fit, on the model's scale."""

    error_map: list[list[float]]  # times the fit's slopes by its parameters: its own error
    fitted: tuple[float, float]  # the lowest and highest fitted value
    noise: tuple[float, float]  # a measurement's standard deviation at each
    freedom: int


class SavedInverse(Record):
    target: ColumnReading
    band: Band | None  # None where the model's own range must serve
    lacks_fit: bool = False  # the model is known to have failed its lack-of-fit test
