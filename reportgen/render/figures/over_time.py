"""The target over time, titled by its course."""

import math

import numpy as np

from reportgen.core.drivers import Claim
from reportgen.render.blocks.figures import FigureBlock
from reportgen.render.figures.common import (
    HALF_HEIGHT,
    column_axis,
    single,
)
from reportgen.render.page import Page
from reportgen.render.painting.drawing import GREY, WARM, Axis, Drawing, Layer
from reportgen.render.wording.subject import average_of, moment

FEWEST_TIMES = 4
LONG_SPAN = 1000  # days, over which a month is precise enough
STRETCHES, VISIBLE_ERRORS, ROUNDING = 6, 4, 1e-9


def in_percent(page: Page, values: list[float]) -> list[float]:
    return [100 * each for each in values] if page.is_binary else values


def _outcome_axis(page: Page) -> Axis:
    if page.is_binary:
        return Axis(page.say("axis.observed", **page.outcomes))
    return Axis(page.titled(page.target))


def _course_over_time(values: list[float]) -> tuple[str, int]:
    """By the averages of a few stretches, since single points are noisy; and the peak's place."""
    stretches = np.array_split(np.array(values), min(STRETCHES, len(values) // 2))
    means = [float(each.mean()) for each in stretches]
    scatter = np.sqrt(np.mean([each.var(ddof=1) / len(each) for each in stretches]))
    visible = max(VISIBLE_ERRORS * scatter, ROUNDING * abs(means[0]))
    top = means.index(max(means))
    peak = sum(map(len, stretches[:top])) + int(stretches[top].argmax())
    latest = np.array_split(stretches[-1], 2)[1].mean()  # it may be back at the peak
    if means[top] - max(means[0], means[-1], latest) > visible:
        return "turns", peak
    if abs(means[-1] - means[0]) > visible:
        return "rises" if means[-1] > means[0] else "falls", peak
    return "level", peak


def shift_of(page: Page) -> Claim | None:
    claims = (each for driver in page.conclusions.stated_drivers for each in (driver, *driver.also))
    return next((each for each in claims if each.shape == "shift"), None)


def over_time(page: Page) -> FigureBlock | None:
    line, column = page.charts.timeline, page.result.split.column
    if line is None or column is None or len(line.times) < FEWEST_TIMES:
        return None
    values = in_percent(page, line.actual)
    course, peak = _course_over_time(values)
    start = line.times[0]
    if shift := shift_of(page):
        course, start = "shifts", shift.start
    layers = [Layer("line", line.times, values, page.accent)]
    if course == "turns":
        layers.append(Layer("marks", [line.times[peak]], [values[peak]], WARM, "diamond"))
    notes = [page.say("figure.over_time.averaged" if line.averaged else "figure.over_time.note")]
    change = page.result.changes and page.result.changes.subject
    if change and math.isfinite(change.start):
        layers.append(Layer("upright", x=[change.start], colour=GREY, style="dashed"))
        notes.append(page.say("figure.over_time.new_rows"))
    roughly = line.times[-1] - line.times[0] > LONG_SPAN

    def when(time: float) -> str:
        """A bare 2 or 81 does not read as a time."""
        text = moment(page, time, roughly)
        is_a_number = column in page.columns and page.columns[column].kind == "number"
        if not is_a_number or page.names_times(column) or page.result.structure.time_parts:
            return text
        return f"{page.label(column)} {text}"

    title = page.say(
        f"figure.over_time.{course}",
        measure=page.say("subject.the", measure=average_of(page, per_unit=False))
        if line.averaged
        else page.target,
        start=when(start),
        peak=when(line.times[peak]),
    )
    drawing = Drawing("full", HALF_HEIGHT, column_axis(page, column), _outcome_axis(page), layers)
    return single(page, "over-time", drawing, title, " ".join(notes))
