"""Page one's figures, chosen for the table: about the subject rather than the model."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from reportgen.core.charts import Effect
from reportgen.core.drivers import Driver
from reportgen.render.blocks.figures import FigureBlock
from reportgen.render.figures import data, drivers, errors, focus
from reportgen.render.figures.common import AXIS_HEIGHT, ROW_HEIGHT, single
from reportgen.render.figures.over_time import in_percent, over_time, shift_of
from reportgen.render.page import Page
from reportgen.render.painting.drawing import GREY, Axis, Drawing, Layer, Size
from reportgen.render.wording import numbers
from reportgen.render.wording.course import course_title
from reportgen.render.wording.focus import change_in
from reportgen.render.wording.subject import level

LOWEST = 1.5  # inches
FEWEST_BARS, MOST_LISTED = 3, 8
WORTH_A_CURVE = 0.02  # of the first input's importance
SIMPLE_CHANGES = ("step", "percent_step", "level", "rise")


def page_one_figures(page: Page) -> list[FigureBlock]:
    """At least one. Each is filed anew at its least height, apart from its use elsewhere."""
    elsewhere = dict(page.drawings)
    rows = _rows(page) or [[errors.against_outcomes(page)]]
    drawn, page.drawings = page.drawings, elsewhere
    figures: list[FigureBlock] = []
    for row in rows:
        drawings = [drawn[figure.images[0].src] for figure in row]
        size: Size = "half" if len(row) > 1 else "full"
        for figure, drawing in zip(row, drawings, strict=True):
            height = _list_height(drawing) or max(LOWEST, *map(_list_height, drawings))
            low = replace(drawing, size=size, height=height)
            panel = page.panel(f"page-one-{len(figures)}", low, figure.images[0].alt)
            figures.append(replace(figure, images=[panel]))
    return figures


def _list_height(drawing: Drawing) -> float:
    """0 for a chart that lists no names."""
    names = len(drawing.y.categories)
    return AXIS_HEIGHT + ROW_HEIGHT * names if names else 0


def _rows(page: Page) -> list[list[FigureBlock]]:
    lead, question = page.conclusions.lead, page.result.focus
    wide = over_time(page) if shift_of(page) else _one_input(page) or over_time(page)
    if lead == "focus" and question:
        rows = [[focus.lead(page, question)], [wide] if wide else _in_pairs(page)]
    elif lead == "scenarios" and (compared := _scenarios(page)):
        rows = [[compared], [wide] if wide else _in_pairs(page)]
    elif page.charts.fitted and wide:
        rows = [[wide]]
    else:
        rows = [[first] if (first := wide or _effects(page)) else [], _in_pairs(page)]
    return [row for row in rows if row]


def _in_pairs(page: Page) -> list[FigureBlock]:
    return list(islice(filter(None, _supporting(page)), 2))


def _supporting(page: Page) -> Iterator[FigureBlock | None]:
    followers = {name for driver in page.result.drivers for name in driver.overlaps}
    if len(page.result.drivers) - len(followers) >= FEWEST_BARS and page.conclusions.stated_drivers:
        yield drivers.importance(page, plain=True)
    least = WORTH_A_CURVE * max((each.importance for each in page.result.drivers), default=0)
    told = [each for each in page.conclusions.headline_drivers if each.importance >= least]
    # With its near twin held still, a column's curve would run through rows that cannot occur.
    twins = {name for d in page.result.drivers if d.overlaps for name in (d.column, *d.overlaps)}
    free = [each.column for each in told if each.column not in twins or _is_set_free(page, each)]
    curves = {each.column: each for each in page.charts.effects}
    for curve in filter(None, map(curves.get, free)):
        # Two points say no more than the sentence does.
        if len(curve.x) > 2 and (curve.part or curve.levels or curve.kind != "date"):
            yield _curve(page, curve)
    if page.conclusions.lead == "focus":
        return
    # Where the tile's error comes from other rows, this figure would give a second one.
    if page.conclusions.has_model and page.result.tested.basis == page.result.accuracy.basis:
        yield errors.against_outcomes(page)
    # Under weights, its middle half would be another than the tile's, and limits may hide it.
    if not (page.is_binary or page.weights or page.conclusions.limits_hide_scores):
        yield data.target_distribution(page)


def _is_set_free(page: Page, driver: Driver) -> bool:
    """Its effect holds none of the columns that overlap it equal, or it is no number."""
    is_number = page.columns[driver.column].kind == "number"
    return not is_number or (
        bool(driver.overlaps) and set(driver.overlaps) <= set(driver.moves_with)
    )


def _curve(page: Page, effect: Effect) -> FigureBlock:
    effect = effect.model_copy(update={"y": in_percent(page, effect.y)})
    if effect.levels and effect.kind != "date":
        y, levels = zip(
            *sorted(zip(effect.y, effect.levels, strict=True), reverse=True), strict=True
        )
        effect = effect.model_copy(update={"y": list(y), "levels": list(levels)})
    ends, high, low = drivers.extremes(page, effect)
    outcome = Axis(page.say("axis.probability") if page.is_binary else page.titled(page.predicted))
    values = {"target": page.subject, "column": page.label(effect.column)}
    if effect.levels or effect.part:
        title = page.say("figure.curve.title", high=high, low=low, **values)
    else:  # its ends are only where the drawing stops
        ends, title = [], course_title(page, effect.column, effect.x, effect.y)
    drawing = drivers.effect_drawing(page, effect, ends, outcome, "half", LOWEST)
    note = page.say("figure.curve.note", **values)
    return single(page, f"curve-{effect.column}", drawing, title, note)


def _one_input(page: Page) -> FigureBlock | None:
    fitted = page.charts.fitted
    if not (fitted and page.conclusions.has_model and page.conclusions.lead != "fault"):
        return None
    line = next((each for each in fitted.models if each.name == page.result.best), None)
    if line is None:
        return None
    is_stated = any(each.stated for each in page.result.drivers)
    # A rise that may be mere wandering has still happened, and the figure over time says so.
    if not is_stated and fitted.column == page.result.split.column:
        return None
    title = page.say("figure.course.unclear", target=page.subject, column=page.label(fitted.column))
    title = course_title(page, fitted.column, line.x, line.y) if is_stated else title
    drawing = drivers.over_points(
        page, [Layer("line", line.x, line.y, page.accent)], "full", LOWEST
    )
    return single(page, "one-input", drawing, title, page.say("figure.one_input.note"))


def _with_spans(
    page: Page, label: str, rows: dict[str, tuple[float, float, float]], factor: int
) -> Drawing:
    layers = focus.intervals(page, list(rows.values()), factor)
    return Drawing("full", LOWEST, Axis(label), Axis(categories=list(rows)), layers)


def _effects(page: Page) -> FigureBlock | None:
    """For a study, whose reader asks how large each effect is, and how sure."""
    if not (page.result.winner.formula or page.conclusions.strength == "effects_only"):
        return None
    told = [
        each
        for each in page.conclusions.headline_drivers
        if each.shape in SIMPLE_CHANGES and math.isfinite(each.high - each.low) and not each.split
    ][:MOST_LISTED]
    if len({each.percent for each in told}) != 1:
        return None
    rows = {change_in(page, d.column, d): (d.effect, d.low, d.high) for d in told}
    label, factor = focus.difference_title(page, told[0]), focus.points_factor(page, told[0])
    drawing = _with_spans(page, label, rows, factor)
    drawing.layers.append(Layer("upright", x=[0], colour=GREY))
    largest = max(rows, key=lambda name: abs(rows[name][0]))
    key = "figure.study.title" if len(rows) > 1 else "focus.figure.answers"
    title = page.say(key, target=page.subject, change=largest)
    note = page.say("figure.study.note", level=numbers.percent(page.result.accuracy.confidence))
    return single(page, "study", drawing, title, note)


def _scenarios(page: Page) -> FigureBlock | None:
    shown, left_out = page.top(page.result.scenarios, MOST_LISTED)
    if len({level(page, each.prediction, 5) for each in shown}) < 2:
        return None
    rows = {each.name: (each.prediction, each.lower, each.upper) for each in shown}
    label = page.say("axis.probability") if page.is_binary else page.prediction_heading
    drawing = _with_spans(page, label, rows, 100 if page.is_binary else 1)
    highest = max(page.result.scenarios, key=lambda each: each.prediction)
    key = "figure.scenarios.binary_note" if page.is_binary else "figure.scenarios.note"
    note = page.say(key, level=numbers.percent(page.result.accuracy.prediction_level))
    title = page.say("figure.scenarios.title", name=highest.name)
    return single(page, "scenarios", drawing, title, f"{note} {left_out}".strip())
