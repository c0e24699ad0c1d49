"""The three key figures of page one."""

import math
from collections.abc import Callable
from dataclasses import replace

from reportgen.render.blocks.text import Tile
from reportgen.render.page import Page
from reportgen.render.sections.quantiles import quantile_tiles
from reportgen.render.wording import numbers
from reportgen.render.wording.censoring import where_limited
from reportgen.render.wording.subject import level


def tiles(page: Page) -> list[Tile]:
    """The target's level, what the inputs tell of it, and how far a prediction can be trusted."""
    if page.quantile:
        return [_average_tile(page), *quantile_tiles(page, page.quantile)]
    if page.is_binary:
        return [_rate_tile(page), _likeliest_tile(page), _ranking_tile(page)]
    middle = _limits_tile if page.conclusions.limits_hide_scores else _explained_tile
    return [_average_tile(page), middle(page), error_tile(page, page.say("tile.error"))]


def _average_tile(page: Page) -> Tile:
    data, weighted = page.result.data, page.result.tested.weighted_target
    target = weighted or data.column(data.target)
    digits = min(numbers.digits_to_tell_apart(target.q1, target.q3), 5)
    low, high = (level(page, each, digits) for each in (target.q1, target.q3))
    heading, detail = "tile.average", "tile.mostly" if low == high else "tile.middle_half"
    if weighted:
        heading, detail = f"{heading}_weighted", f"{detail}_weighted"
    elif page.weights:  # a stored run may lack the weighted figures
        heading += "_unweighted"
    tile = Tile(
        page.say(heading, target=page.target),
        level(page, target.mean or 0.0, digits),
        page.say(detail, low=low, high=high),
    )
    if not page.conclusions.limits_hide_scores:
        return tile
    tile = replace(tile, detail=page.say("limits.average"))
    return _bounded(page, tile, "mean", lambda value: level(page, value, digits))


def _bounded(page: Page, tile: Tile, figure: str, write: Callable[[float], str]) -> Tile:
    """With what is known of the true figure, or else a heading that says what this one is."""
    low, high = getattr(page.result.tested.true_bounds, figure, (math.nan, math.nan))
    if math.isnan(low) and math.isnan(high):
        return replace(tile, heading=page.say("limits.as_values", heading=tile.heading))
    key = "at_least" if math.isnan(high) else "at_most"
    return replace(tile, number=page.say(f"limits.{key}", low=write(low), high=write(high)))


def _limits_tile(page: Page) -> Tile:
    """In place of the share explained, which nothing bounds."""
    data, say = page.result.data, page.say
    if page.result.tested.true_bounds is None:  # a stored run may have counted unused rows too
        tile = _explained_tile(page)
        return replace(tile, heading=say("limits.as_values", heading=tile.heading))
    rows, used = data.column(data.target).limit_rows, data.rows_used
    where = where_limited(page)
    detail = say("limits.share_detail", rows=rows, used=used, target=page.target, where=where)
    return Tile(say("limits.share"), numbers.percent(rows / used), detail)


def error_tile(page: Page, heading: str) -> Tile:
    accuracy, found, say = page.result.accuracy, page.result.tested, page.say
    detail = say(f"tile.error_{found.basis}", rows=found.rows, repeats=found.repeats)
    is_hidden = page.conclusions.limits_hide_scores
    if math.isfinite(found.new_groups_mae):
        column, error = page.label(str(page.result.structure.groups)), found.new_groups_mae
        detail += " " + say("tile.error_new_groups", column=column, error=page.amount(error))
    elif not is_hidden and "mae" in accuracy.intervals and found.basis == accuracy.basis:
        low, high = map(page.without_unit, map(numbers.rounded, accuracy.intervals["mae"]))
        sure = numbers.percent(accuracy.confidence)
        detail += " " + say("tile.error_interval", level=sure, low=low, high=high)
    tile = Tile(heading, page.amount(found.mae), detail)
    if not is_hidden:
        return tile
    tile = replace(tile, detail=f"{detail} {say('limits.error')}")
    return _bounded(page, tile, "mae", page.amount)


def _explained_tile(page: Page) -> Tile:
    r2, say = page.result.tested.r2, page.say
    if page.conclusions.strength == "unsure":
        return Tile(say("tile.explained"), numbers.UNDEFINED, say("tile.explained_unknown"))
    key = "tile.explained_detail" if r2 > 0 else "tile.explained_none"
    detail = say(key, target=page.target, r2=numbers.r_squared(r2))
    return Tile(say("tile.explained"), numbers.percent(max(r2, 0.0)), detail)


def _rate_tile(page: Page) -> Tile:
    data, event = page.result.data, page.outcomes["event"]
    events = round(data.target_mean * data.rows_used)
    weighted = page.result.tested.weighted_target
    key = "tile.rate_weighted" if weighted else "tile.rate"
    return Tile(
        page.say(key, event=event),
        numbers.percent(weighted.mean if weighted else data.target_mean),
        page.say(f"{key}_detail", count=events, rows=data.rows_used),
    )


def _ranking_tile(page: Page) -> Tile:
    accuracy, found, say = page.result.accuracy, page.result.tested, page.say
    detail = say(f"tile.ranking_{found.basis}", rows=found.rows, repeats=found.repeats)
    low, high = accuracy.intervals.get("auc", (math.nan, math.nan))
    if math.isfinite(found.new_groups_auc):
        column, share = page.label(str(page.result.structure.groups)), found.new_groups_auc
        detail += " " + say("tile.error_new_groups", column=column, error=numbers.percent(share))
    elif numbers.percent(low) != numbers.percent(high) and found.basis == accuracy.basis:
        sure = numbers.percent(accuracy.confidence)
        ends = {"low": numbers.percent(low), "high": numbers.percent(high)}
        detail += " " + say("tile.error_interval", level=sure, **ends)
    return Tile(say("tile.ranking"), numbers.percent(found.auc), detail)


def _likeliest_tile(page: Page) -> Tile:
    bands, say = page.charts.calibration, page.say
    if bands is None or len(bands.y) < 2 or not page.conclusions.has_model:
        return Tile(say("tile.likeliest"), numbers.UNDEFINED, say("tile.likeliest_unknown"))
    least = numbers.percent(bands.y[0])
    if bands.rows:
        sizes = {"top": bands.rows[-1], "bottom": bands.rows[0]}
        detail = say("tile.likeliest_counted", least=least, **sizes, **page.outcomes)
    else:
        detail = say("tile.likeliest_detail", least=least, **page.outcomes)
    return Tile(say("tile.likeliest"), numbers.percent(bands.y[-1]), detail)
