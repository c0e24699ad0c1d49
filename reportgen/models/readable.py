"""The regression that effects are read from, and what each column is worth to it."""

from dataclasses import dataclass, field

from reportgen.models.tuned import TableFit


@dataclass(frozen=True)
class Worth:
    """In shares of the target's variance."""

    explained: float
    losses: dict[str, float]  # the first of an overlapping set has the whole set's
    p_values: dict[str, float] = field(default_factory=dict)  # were the rows independent
    set_p_values: dict[str, float] = field(default_factory=dict)  # by each set's first column
    sets: list[list[str]] = field(default_factory=list)
    # Columns that cannot be told from another of their set, and so are told with it.
    followers: dict[str, list[str]] = field(default_factory=dict)
    lacks_a_row: bool = False  # which held most of the variance


@dataclass(frozen=True)
class Readable:
    worth: Worth
    table: TableFit | None  # None where no unpenalised fit is possible
    lean: dict[str, TableFit] = field(default_factory=dict)  # where a column needs another model
    curves: list[str] = field(default_factory=list)
    pairs: list[tuple[str, str]] = field(default_factory=list)
    is_selected: bool = False  # there were too many columns for the rows
