"""Whether a target's cells such as >50 leave its scores in doubt."""

from reportgen.core.reading import FEW_LIMITS
from reportgen.core.result import Accuracy, Result

SLIGHT = 0.05  # of the average error


def limits_hide_scores(result: Result) -> bool:
    """Not where they leave little room, as <0.1 does in amounts that run into the hundreds."""
    if not result.data.has_censored_target:
        return False
    bounds = result.tested.true_bounds
    return not (bounds and bounds.room <= SLIGHT * result.tested.mae)


def limits_hide_coverage(accuracy: Accuracy) -> bool:
    """Whether the range kept its promise turns on rows that could not be judged."""
    surely = accuracy.coverage - accuracy.coverage_unknown
    return accuracy.coverage_unknown > FEW_LIMITS and surely < accuracy.prediction_level
