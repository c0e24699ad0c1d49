"""Figures of what the chosen model has learnt."""

from dataclasses import replace

from reportgen.core.charts import Effect, Line
from reportgen.core.drivers import Driver
from reportgen.render.blocks.figures import FigureBlock, Panel
from reportgen.render.figures.common import (
    bars,
    column_axis,
    keyed_line,
    line_keys,
    panel_size,
    single,
    target_axis,
)
from reportgen.render.figures.over_time import in_percent
from reportgen.render.page import Page
from reportgen.render.painting.drawing import GREY, WARM, Axis, Drawing, Layer, Size
from reportgen.render.wording import numbers, ties
from reportgen.render.wording.claims import point

RANKED = {"half": 8, "full": 15}
LINES = 8
NAMED_OVERLAPS = 3
DEGREE_PANELS = 6
LOWEST_DEGREES = 4  # kept, with the highest and the chosen one, where there are too many
TALL_HEIGHT = 2.8
MARGINS_IN_RANGE = 20  # the room above and below the points is a twentieth of their range


def importance(page: Page, size: Size = "half", plain: bool = False) -> FigureBlock | None:
    result = page.result
    if not result.drivers or not result.drivers[0].importance > 0:
        return None
    followers = {name for driver in result.drivers for name in driver.overlaps}
    apart = [driver for driver in result.drivers if driver.column not in followers]
    shown, left_out = page.top(apart, RANKED[size])
    method, names = result.importance_method, [_with_overlaps(page, driver) for driver in shown]
    label, values = page.say(f"axis.{method}"), [driver.importance for driver in shown]
    if method == "permutation":
        label, written = page.titled(label), numbers.like(values, values[0], 3)
    else:
        written, values = list(map(numbers.percent, values)), [100 * share for share in values]
    drawing = bars(page, label, names, values, written, size)
    first = page.labels([shown[0].column, *shown[0].overlaps], NAMED_OVERLAPS)
    key = "figure.importance.loss_title" if method == "loss" else "figure.importance.title"
    title = page.say(key, column=first)
    note = page.say(f"figure.importance.{method}")
    if plain:
        key = "plain_set_title" if shown[0].overlaps else "plain_title"
        first = page.label(shown[0].column)
        title = page.say(f"figure.importance.{key}", column=first, target=page.target)
        note = page.say(f"figure.importance.plain_{method}", target=page.target)
    if any(driver.overlaps for driver in shown):
        note += " " + page.say("figure.importance.overlaps")
    if result.importance_lacks_a_row:
        note += " " + page.say("figure.importance.lacks_a_row")
    note += f" {left_out}"
    return single(page, f"importance-{size}", drawing, title, note)


def _with_overlaps(page: Page, driver: Driver) -> str:
    name = page.label(driver.column)
    return f"{name} (+{len(driver.overlaps)})" if driver.overlaps else name


def effects(page: Page) -> FigureBlock | None:
    curves = [e.model_copy(update={"y": in_percent(page, e.y)}) for e in page.charts.effects]
    if not curves:
        return None
    size, height = panel_size(len(curves))
    limits = min(min(each.y) for each in curves), max(max(each.y) for each in curves)
    label = page.say("axis.probability") if page.is_binary else page.prediction_heading
    images = []
    for at, effect in enumerate(curves):
        ends, heading = _extremes(page, effect)
        predicted = Axis(label, limits=limits)
        drawing = effect_drawing(page, effect, ends, predicted, size, height)
        images.append(page.panel(f"effect-{at}", drawing, heading, heading))
    widest = max(page.charts.effects, key=lambda effect: max(effect.y) - min(effect.y))
    own = [each for each in page.result.drivers if each.column == widest.column]
    is_a_least = any(part.is_a_least for each in own for part in each.split or [each])
    title = page.say(
        "figure.effects.least" if is_a_least else "figure.effects.title",
        column=page.label(widest.column),
        amount=page.amount(max(widest.y) - min(widest.y)),
    )
    return FigureBlock(title, page.say("figure.effects.note"), images)


def extremes(page: Page, effect: Effect) -> tuple[list[int], str, str]:
    """Where the prediction is highest and lowest, and those two places in words."""
    ends = [effect.y.index(max(effect.y)), effect.y.index(min(effect.y))]
    high, low = (
        page.level(effect.levels[end], effect.column)
        if effect.levels
        else point(page, effect.column, effect.x[end], effect.part, effect.x[1] - effect.x[0])
        for end in ends
    )
    return ends, high, low


def _extremes(page: Page, effect: Effect) -> tuple[list[int], str]:
    ends, high, low = extremes(page, effect)
    return ends, page.say(
        "figure.effects.panel", column=page.label(effect.column), high=high, low=low
    )


def effect_drawing(
    page: Page,
    effect: Effect,
    ends: list[int],
    predicted: Axis,
    size: Size,
    height: float,
) -> Drawing:
    at, y = [effect.x[end] for end in ends], [effect.y[end] for end in ends]
    if effect.levels:
        layers = [
            Layer("marks", effect.y, effect.x, page.accent),
            Layer("marks", y, at, WARM, "diamond"),
        ]
        return Drawing(
            size,
            height,
            predicted,
            Axis(categories=[page.level(level, effect.column) for level in effect.levels]),
            layers,
        )
    layers = [
        Layer("line", effect.x, effect.y, page.accent),
        Layer("marks", at, y, WARM, "diamond"),
    ]
    along = column_axis(page, effect.column)
    along = replace(along, scale="clock") if effect.part == "hours" else along
    return Drawing(size, height, along, predicted, layers)


def fitted_curves(page: Page) -> FigureBlock | None:
    fitted = page.charts.fitted
    if fitted is None or not fitted.models:
        return None
    lines = sorted(fitted.models, key=lambda line: line.name != page.result.best)
    lines = ties.charted(page, lines, lambda line: line.name)[:LINES]
    keys = line_keys(page, [page.model(line.name) for line in lines])
    layers = [keyed_line(key, line.x, line.y) for key, line in zip(keys, lines, strict=True)]
    title = page.say(
        "figure.fitted.title",
        target=page.target,
        column=page.label(fitted.column),
        model=keys[0].label,
    )
    note = page.say("figure.fitted.note")
    for effect in page.charts.effects:
        ends, words = _extremes(page, effect)
        x, y = ([values[end] for end in ends] for values in (effect.x, effect.y))
        layers.insert(0, Layer("marks", x, y, WARM, "diamond"))
        note += " " + page.say("figure.fitted.extremes", extremes=words)
    drawing = over_points(page, layers[::-1], "full", TALL_HEIGHT)
    return single(page, "fitted", drawing, title, note, keys)


def degrees(page: Page) -> FigureBlock | None:
    fitted = page.charts.fitted
    if fitted is None or len(fitted.degrees) < 2:
        return None
    model = next(each for each in page.result.models if each.tuned_parameter == "degree")
    chosen = str(model.params["degree"])
    lines: list[Line] = fitted.degrees
    if len(lines) > DEGREE_PANELS:
        kept = [*lines[:LOWEST_DEGREES], lines[-1]]
        lines = [line for line in lines if line in kept or line.name == chosen]
    images: list[Panel] = []
    for line in lines:
        heading = page.say("figure.degrees.panel", degree=line.name)
        layer = Layer("line", line.x, line.y, WARM if line.name == chosen else page.accent)
        drawing = over_points(page, [layer], *panel_size(len(lines)))
        images.append(page.panel(f"degree-{len(images)}", drawing, heading, heading))
    return FigureBlock(
        page.say("figure.degrees.title", degree=chosen), page.say("figure.degrees.note"), images
    )


def over_points(page: Page, lines: list[Layer], size: Size, height: float) -> Drawing:
    fitted = page.charts.fitted
    assert fitted is not None
    low, high = min(fitted.points.y), max(fitted.points.y)
    margin = (high - low) / MARGINS_IN_RANGE
    y = Axis(target_axis(page).label, limits=(low - margin, high + margin))
    dots = Layer("dots", fitted.points.x, fitted.points.y, GREY)
    x = column_axis(page, fitted.column)
    return Drawing(
        size, height, replace(x, scale="log") if fitted.is_geometric else x, y, [dots, *lines]
    )


def surface(page: Page) -> FigureBlock | None:
    found = page.charts.surface
    if found is None:
        return None
    first, second = found.columns
    x, y, z = ([point[at] for point in found.points] for at in range(3))
    layers = [
        Layer("surface", found.x, found.y, page.accent, grid=found.z),
        Layer("dots", x, y, WARM, more=z),
    ]
    drawing = Drawing(
        "half",
        TALL_HEIGHT,
        column_axis(page, first),
        column_axis(page, second),
        layers,
        target_axis(page),
    )
    title = page.say(
        "figure.surface.title",
        target=page.target,
        first=page.label(first),
        second=page.label(second),
    )
    return single(
        page,
        "surface",
        drawing,
        title,
        page.say("figure.surface.note", model=page.model(found.model)),
    )
