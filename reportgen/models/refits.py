"""Every fit that follows the choice, so that the analysis makes none."""

from dataclasses import dataclass

from reportgen.core.charts import LearningCurve
from reportgen.features.sample import Sample
from reportgen.models.fit import Fit
from reportgen.models.focus import FocusFits
from reportgen.models.readable import Readable
from reportgen.models.retest import Retest
from reportgen.models.tuned import TableFit


@dataclass(frozen=True)
class Refits:
    final: Fit  # the winner on all rows
    unseen_by: tuple[Sample, Fit]  # held-out rows, and a fit of the winner that never saw them
    learning: LearningCurve | None
    tables: list[TableFit]
    readable: Readable
    repeated: Retest | None
    new_groups: Retest | None
    focus: FocusFits | None = None
