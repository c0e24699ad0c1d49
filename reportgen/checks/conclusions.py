"""From a judged result to the decisions that its documents word."""

import math

from reportgen.core.conclusions import Conclusions
from reportgen.core.result import Accuracy, Result

MIN_SHORTFALL = 0.05  # of the rows
SHORTFALL_ERRORS = 2.5


def conclude(result: Result) -> Conclusions:
    return Conclusions(range_fell_short=range_fell_short(result.accuracy))


def range_fell_short(accuracy: Accuracy) -> bool:
    promised = accuracy.prediction_level
    noise = math.sqrt(promised * (1 - promised) / accuracy.rows)
    return promised - accuracy.coverage > max(MIN_SHORTFALL, SHORTFALL_ERRORS * noise)
