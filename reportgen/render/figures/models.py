"""Figures of the search: comparison, tuning, learning and coefficients."""

import math
import statistics

from reportgen.core.result import ModelResult
from reportgen.render.blocks.figures import FigureBlock, LegendKey, Panel
from reportgen.render.figures.common import (
    HALF_HEIGHT,
    keyed_line,
    line_keys,
    list_height,
    panel_size,
    single,
)
from reportgen.render.page import Page
from reportgen.render.painting.drawing import GREY, MARKERS, PALE, WARM, Axis, Drawing, Layer, Style
from reportgen.render.wording import ties

COMPARED = 6
PATH_LINES = 8
# Scores beyond these multiples of a usual one are left off the axis.
COMPARISON_REACH, CURVE_REACH = 4, 5
# An axis is logarithmic from these ratios of its largest value to its smallest.
LOG_ROWS_SPAN, LOG_PARAMETER_SPAN = 20, 30
TERM_AXIS_HEIGHT, TERM_ROW_HEIGHT = 0.6, 0.23
MARKS_SPREAD = 0.6  # the share of a term's row that its models' marks take


def _train_and_held(page: Page) -> list[LegendKey]:
    return [
        LegendKey(page.say("key.held"), page.accent, "solid"),
        LegendKey(page.say("key.train"), GREY, "dashed"),
    ]


def _metric_axis(page: Page) -> Axis:
    return Axis(page.metric(page.result.choice.metric, with_unit=True))


def comparison(page: Page, ranked: list[ModelResult]) -> FigureBlock | None:
    result = page.result
    scored = [model for model in ranked if math.isfinite(model.cv.mean)]
    if len(scored) < 2:
        return None
    # One wild model would otherwise squeeze the others into a dot.
    usual = max(
        abs(page.result.baseline.cv.mean), statistics.median(abs(m.cv.mean) for m in scored)
    )
    if result.choice.metric == "r2":
        usual = max(usual, 1)
    reach = COMPARISON_REACH * usual
    shown = [model for model in scored if not abs(model.cv.mean) > reach]
    places = range(len(shown))
    layers = [
        Layer(
            "spans",
            [min(m.cv.scores) for m in shown],
            places,
            PALE,
            more=[max(m.cv.scores) for m in shown],
        ),
        Layer("marks", [model.cv.mean for model in shown], places, page.accent),
        Layer("marks", [result.winner.cv.mean], [0], WARM, "diamond"),
    ]
    names = Axis(categories=[page.model(model.name) for model in shown])
    drawing = Drawing("half", list_height(len(shown)), _metric_axis(page), names, layers)
    key = {"baseline": "none", "tie": "tie", "kept": "kept", "retested": "retested"}.get(
        page.conclusions.choice_reason, "title"
    )
    if result.choice.passed_over:
        key = "passed_over"
    note = page.say("figure.comparison.note")
    if off_scale := [model.name for model in scored if model not in shown]:
        note += " " + page.say("figure.comparison.off_scale", models=page.models(off_scale))
    title = page.say(
        f"figure.comparison.{key}", model=page.model(result.best), count=len(result.choice.tied) + 1
    )
    return single(page, "comparison", drawing, title, note)


def learning(page: Page) -> FigureBlock | None:
    curve = page.charts.learning
    if curve is None or not page.conclusions.has_model:
        return None
    keys = _train_and_held(page)
    layers = [
        keyed_line(key, curve.rows, y)
        for key, y in zip(keys, (curve.held, curve.train), strict=True)
    ]
    layers.append(Layer("marks", curve.rows, curve.held, page.accent))
    is_wide = curve.rows[-1] > LOG_ROWS_SPAN * curve.rows[0]
    x = Axis(page.say("axis.training_rows"), "log" if is_wide else "whole")
    y = Axis(_metric_axis(page).label, limits=_tame_limits(curve.held, curve.train))
    is_falling = page.conclusions.more_rows_would_help
    title = page.say("figure.learning.falling" if is_falling else "figure.learning.flat")
    return single(
        page,
        "learning",
        Drawing("half", HALF_HEIGHT, x, y, layers),
        title,
        page.say("figure.learning.note", folds=curve.folds),
        keys,
    )


def _tame_limits(held: list[float], train: list[float]) -> tuple[float, float] | None:
    """Leaves out the scores of fits that are many times worse than the best."""
    finite = [value for value in held if math.isfinite(value)]
    usual = min(map(abs, finite), default=0)
    if any(value < 0 for value in finite):  # only R² is ever negative, and its scale is 1
        usual = max(usual, 1)
    reach = CURVE_REACH * usual
    kept = [value for value in (*finite, *train) if abs(value) <= reach]
    return (min(kept), max(kept)) if kept and max(map(abs, finite)) > reach else None


def _parameter_axis(name: str, values: list[float]) -> Axis:
    if min(values) > 0 and max(values) >= LOG_PARAMETER_SPAN * min(values):
        return Axis(name, "log")
    return Axis(name, "whole" if all(isinstance(value, int) for value in values) else "linear")


def tuning(page: Page) -> FigureBlock | None:
    tuned = [m for m in page.result.models if m.tuned_parameter and math.isfinite(m.cv.mean)]
    tuned = ties.charted(page, tuned, lambda model: model.name)
    # The winner's own parameters name the members of a blend.
    in_use = {page.result.best, *page.result.winner.params}
    if not any(model.name in in_use or not model.automatic for model in tuned):
        return None
    keys = _train_and_held(page)
    images: list[Panel] = []
    for model in tuned:
        name = model.tuned_parameter or ""
        points = [model.search[at] for at in model.tuned_points]
        x = [point.params[name] for point in points]
        held, train = [point.mean for point in points], [point.train_mean for point in points]
        layers = [keyed_line(keys[1], x, train), keyed_line(keys[0], x, held)]
        layers.append(Layer("marks", [model.params[name]], [model.cv.mean], WARM, "diamond"))
        y = Axis(_metric_axis(page).label, limits=_tame_limits(held, train))
        drawing = Drawing(*panel_size(len(tuned)), _parameter_axis(name, x), y, layers)
        heading = page.say(
            "figure.tuning.panel",
            model=page.model(model.name),
            parameter=name,
            value=page.setting(model.params[name]),
        )
        images.append(page.panel(f"tuning-{len(images)}", drawing, heading, heading))
    return FigureBlock(
        page.say("figure.tuning.title"), page.say("figure.tuning.note"), images, keys
    )


def _descent_state(model: ModelResult) -> str:
    if model.failure:
        return "diverged"
    return "converged" if model.converged else "unfinished"


def losses(page: Page) -> FigureBlock | None:
    curves = page.charts.losses
    if not curves:
        return None
    images: list[Panel] = []
    states = []
    for curve in curves:
        states.append(_descent_state(page.result.model(curve.name)))
        heading = page.say(f"figure.losses.{states[-1]}", model=page.model(curve.name))
        x = _parameter_axis(page.say("axis.epoch"), [int(epoch) for epoch in curve.x[1:]] or [1])
        y = _parameter_axis(page.metric("mse"), curve.y)
        drawing = Drawing(
            *panel_size(len(curves)), x, y, [Layer("line", curve.x, curve.y, page.accent)]
        )
        shown = heading if len(curves) > 1 else ""
        images.append(page.panel(f"loss-{len(images)}", drawing, heading, shown))
    if len(images) == 1:
        title = images[0].alt
    else:
        title = page.say("figure.losses.title", count=states.count("converged"), total=len(states))
    return FigureBlock(title, page.say("figure.losses.note"), images)


def paths(page: Page) -> FigureBlock | None:
    found = ties.charted(page, page.charts.paths, lambda path: path.model)
    terms = list(dict.fromkeys(name for path in found for name in path.lines))[:PATH_LINES]
    if not terms:
        return None
    keys = dict(zip(terms, line_keys(page, list(map(page.term, terms))), strict=True))
    images: list[Panel] = []
    for path in found:
        layers = [
            keyed_line(keys[name], path.alphas, y) for name, y in path.lines.items() if name in keys
        ]
        layers.append(Layer("upright", x=[path.chosen], colour=GREY))
        axes = _parameter_axis("alpha", path.alphas), Axis(page.say("axis.standardised"))
        heading = page.model(path.model)
        alt = f"{heading}: {page.say('figure.paths.title')}"
        images.append(
            page.panel(
                f"path-{len(images)}", Drawing(*panel_size(len(found)), *axes, layers), alt, heading
            )
        )
    note = page.say("figure.paths.note")
    if (left_out := found[0].terms - len(terms)) > 0:
        note += " " + page.say("list.left_out", shown=len(terms), count=left_out)
    return FigureBlock(page.say("figure.paths.title"), note, images, list(keys.values()))


def side_by_side(page: Page) -> FigureBlock | None:
    ranked = sorted(page.charts.standardised.items(), key=lambda each: each[0] != page.result.best)
    by_model = dict([each for each in ranked if not ties.is_left_out(page, each[0])][:COMPARED])
    terms = list(dict.fromkeys(name for weights in by_model.values() for name in weights))
    if len(terms) < 2:
        return None
    keys, layers = [], [Layer("upright", x=[0], colour=GREY)]
    for at, (label, weights) in enumerate(by_model.items()):
        keys.append(LegendKey(page.model(label), page.colours[at], MARKERS[at % len(MARKERS)]))
        shift = MARKS_SPREAD * ((at + 0.5) / len(by_model) - 0.5)
        for zeroed in (False, True):
            kept = [name for name in weights if (weights[name] == 0) == zeroed]
            places = [terms.index(name) + shift for name in kept]
            style: Style = "cross" if zeroed else keys[-1].style
            layers.append(
                Layer("marks", [weights[name] for name in kept], places, keys[-1].colour, style)
            )
    axes = Axis(page.say("axis.standardised")), Axis(categories=list(map(page.term, terms)))
    drawing = Drawing("full", TERM_AXIS_HEIGHT + TERM_ROW_HEIGHT * len(terms), *axes, layers)
    first, weights = next(iter(by_model.items()))
    largest = page.term(max(weights, key=lambda name: abs(weights[name])))
    title = _zeroes_title(page, list(by_model))
    title = title or page.say("figure.side.title", term=largest, model=page.model(first))
    return single(page, "side-by-side", drawing, title, page.say("figure.side.note"), keys)


def _zeroes_title(page: Page, models: list[str]) -> str | None:
    """Names the model that dropped the most terms, if any did."""
    dropped = {name: page.conclusions.dropped_terms.get(name, 0) for name in models}
    name = max(dropped, key=lambda name: dropped[name])
    if not dropped[name]:
        return None
    total = len(page.result.model(name).coefficients or {})
    return page.say("figure.side.zeroes", model=page.model(name), count=dropped[name], total=total)
