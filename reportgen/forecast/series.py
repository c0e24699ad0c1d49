"""What the methods are given: series on one calendar, a row for each and a column per period."""

from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.core.table import Floats


@dataclass(frozen=True)
class Rhythm:
    """Lengths in periods."""

    season: int  # what "last season" repeats; 1 where nothing does
    cycles: tuple[float, ...]  # the patterns to look for, shortest first
    memory: int  # how much of the past a fit reads
    week: int = 0  # where periods are days or hours


@dataclass(frozen=True, eq=False)
class Series:
    """An input has one row where all the series share it. NaN is an unknown value."""

    values: Floats
    horizon: int
    rhythm: Rhythm
    inputs: list[Floats] = field(default_factory=list)  # as long as `values`
    known: list[Floats] = field(default_factory=list)  # longer by the horizon
    lower: float | None = None  # these two are the limits of a share or a rating scale
    upper: float | None = None

    @property
    def periods(self) -> int:
        return self.values.shape[1]

    def before(self, origin: int) -> "Series":
        """All that was known before a period. Every fit starts here, so none sees its future."""
        start = max(0, origin - self.rhythm.memory)
        return replace(
            self,
            values=self.values[:, start:origin],
            inputs=[each[:, start:origin] for each in self.inputs],
            known=[each[:, start : origin + self.horizon] for each in self.known],
        )

    def after(self, origin: int) -> Floats:
        """What happened in the horizon that starts at a period, as far as it has."""
        seen = self.values[:, origin : origin + self.horizon]
        return np.pad(seen, [(0, 0), (0, self.horizon - seen.shape[1])], constant_values=np.nan)
