"""The course of a curve in words that are true of most of the rows, not only of its two ends."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.table import Floats
from reportgen.render.page import Page

STEADY, MOSTLY = 0.9, 0.7  # of a curve's whole swing, between its ends
LEVEL = 0.02  # of that swing: a quarter of the rows that move less have not moved
BULK = 0.8  # of the rise


def course_title(page: Page, column: str, x: Sequence[float], y: Sequence[float]) -> str:
    summary = page.columns[column]
    along, heights = np.array(x), np.array(y)
    course = course_of(along, heights, [summary.q1, summary.median, summary.q3])
    words = {"target": page.subject, "column": page.label(column)}
    if course.startswith("partly"):
        start, end = (page.value(each, column) for each in steepest_stretch(along, heights))
        words |= {"start": start, "end": end}
    return page.say(f"figure.course.{course}", **words)


def course_of(x: Floats, y: Floats, quartiles: Sequence[float]) -> str:
    rise, swing = y[-1] - y[0], np.ptp(y)
    if abs(rise) <= MOSTLY * swing:
        return "turns"
    direction, upward = ("rises", y) if rise > 0 else ("falls", -y)
    if (np.diff(upward) > 0).all():
        return direction
    edges = np.unique(np.clip([x[0], *quartiles, x[-1]], x[0], x[-1]))
    moves = np.diff(np.interp(edges, x, upward))
    if np.mean(moves > LEVEL * swing) <= 0.5:
        return f"partly_{direction}"
    is_steady = abs(rise) >= STEADY * swing and moves.min() >= -LEVEL * swing
    return direction if is_steady else f"mostly_{direction}"


def steepest_stretch(x: Floats, y: Floats) -> tuple[float, float]:
    """The shortest that holds the bulk of the curve's rise or fall."""
    starts, ends = np.nonzero(np.triu((y - y[:, None]) / (y[-1] - y[0]) >= BULK))
    at = np.argmin(x[ends] - x[starts])
    return float(x[starts[at]]), float(x[ends[at]])
