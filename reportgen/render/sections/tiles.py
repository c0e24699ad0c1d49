"""The three key figures of page one."""

import math

from reportgen.render.blocks.text import Tile
from reportgen.render.page import Page
from reportgen.render.sections.quantiles import quantile_tiles
from reportgen.render.wording import numbers


def tiles(page: Page) -> list[Tile]:
    if page.quantile:
        return [*quantile_tiles(page, page.quantile), _range_tile(page)]
    if page.is_binary:
        return [_rate_tile(page), _ranking_tile(page), _brier_tile(page)]
    return [_error_tile(page), _range_tile(page), _explained_tile(page)]


def _error_tile(page: Page) -> Tile:
    accuracy, found, say = page.result.accuracy, page.result.tested, page.say
    detail = say(f"tile.error_{found.basis}", rows=found.rows, repeats=found.repeats)
    if math.isfinite(found.new_groups_mae):
        column, error = page.label(str(page.result.structure.groups)), found.new_groups_mae
        detail += " " + say("tile.error_new_groups", column=column, error=page.amount(error))
    elif "mae" in accuracy.intervals and found.basis == accuracy.basis:
        low, high = map(numbers.rounded, accuracy.intervals["mae"])
        level = numbers.percent(accuracy.confidence)
        detail += " " + say("tile.error_interval", level=level, low=low, high=high)
    return Tile(say("tile.error"), page.amount(found.mae), detail)


def _explained_tile(page: Page) -> Tile:
    r2, say = page.result.tested.r2, page.say
    if page.conclusions.strength == "unsure":
        return Tile(say("tile.explained"), numbers.UNDEFINED, say("tile.explained_unknown"))
    key = "tile.explained_detail" if r2 > 0 else "tile.explained_none"
    detail = say(key, r2=numbers.r_squared(r2))
    return Tile(say("tile.explained"), numbers.percent(max(r2, 0.0)), detail)


def _range_tile(page: Page) -> Tile:
    accuracy, say = page.result.accuracy, page.say
    heading = say("tile.range", level=numbers.percent(accuracy.prediction_level))
    lower, middle, upper = accuracy.typical_range
    if page.conclusions.range_is_lopsided:
        number = f"−{page.amount(middle - lower)} / +{page.amount(upper - middle)}"
    else:
        number = f"± {page.amount(upper - middle)}"
    follows = accuracy.range_follows or accuracy.range_follows_prediction
    if follows or page.conclusions.range_is_lopsided:
        detail = say("tile.range_around", middle=page.with_unit(numbers.rounded(middle)))
    else:
        detail = say("tile.range_detail")
    if math.isfinite(accuracy.coverage):
        detail += " " + say(
            "tile.range_short" if page.conclusions.range_fell_short else "tile.range_held",
            share=numbers.percent(accuracy.coverage),
        )
    return Tile(heading, number, detail)


def _rate_tile(page: Page) -> Tile:
    data, event = page.result.data, page.outcomes["event"]
    events = round(data.target_mean * data.rows_used)
    return Tile(
        page.say("tile.rate", event=event),
        numbers.percent(data.target_mean),
        page.say("tile.rate_detail", count=events, rows=data.rows_used),
    )


def _ranking_tile(page: Page) -> Tile:
    accuracy, found, say = page.result.accuracy, page.result.tested, page.say
    detail = say(f"tile.ranking_{found.basis}", rows=found.rows, repeats=found.repeats)
    low, high = accuracy.intervals.get("auc", (math.nan, math.nan))
    if math.isfinite(found.new_groups_auc):
        column, share = page.label(str(page.result.structure.groups)), found.new_groups_auc
        detail += " " + say("tile.error_new_groups", column=column, error=numbers.percent(share))
    elif math.isfinite(low) and found.basis == accuracy.basis:
        level = numbers.percent(accuracy.confidence)
        ends = {"low": numbers.percent(low), "high": numbers.percent(high)}
        detail += " " + say("tile.error_interval", level=level, **ends)
    return Tile(say("tile.ranking"), numbers.percent(found.auc), detail)


def _brier_tile(page: Page) -> Tile:
    found = page.result.tested
    baseline = numbers.significant(found.rule_rmse**2, 3)
    return Tile(
        page.say("tile.brier"),
        numbers.significant(found.rmse**2, 3),
        page.say("tile.brier_detail", baseline=baseline),
    )
