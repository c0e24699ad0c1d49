"""The key figures of a page one that answers a focus."""

from dataclasses import replace

from reportgen.core.drivers import Claim
from reportgen.core.focus import Focus
from reportgen.render.blocks.text import Tile
from reportgen.render.page import Page
from reportgen.render.wording import numbers
from reportgen.render.wording.focus import signed
from reportgen.render.wording.subject import level

MOST_DIGITS = 5

BEYOND_CHANCE = ("drift", "gaps")  # doubts that the interval does not show


def focus_tiles(page: Page, focus: Focus) -> list[Tile]:
    found = focus.headline
    if focus.allowed_for:
        count = len(focus.allowed_for)
        tiles = [_tile(page, "raw", found.raw, 0), _tile(page, "adjusted", found.adjusted, count)]
    else:
        tiles = [_tile(page, "plain", found.adjusted, 0)]
    if averages := _plain_averages(page, focus):
        tiles[0] = replace(tiles[0], detail=f"{averages} {tiles[0].detail}")
    return [*tiles, _across_models(page, focus) or _finding(page, focus)]


def _plain_averages(page: Page, focus: Focus) -> str:
    """Without them, a reader cannot tell whether a difference in units is a large one."""
    claim, means = focus.headline.raw, {each.level: each.raw for each in focus.means}
    if claim.percent or claim.is_a_least or focus.quantile:
        return ""
    if claim.level not in means or claim.reference not in means:
        return ""
    first, second = means[claim.level], means[claim.reference]
    digits = min(numbers.digits_to_tell_apart(first, second), MOST_DIGITS)
    return page.say(
        "focus.tile.averages", first=level(page, first, digits), second=level(page, second, digits)
    )


def _tile(page: Page, kind: str, claim: Claim, count: int) -> Tile:
    detail = page.say(
        "focus.tile.interval",
        level=numbers.percent(page.result.accuracy.confidence),
        low=signed(page, claim, claim.low, unit=False),
        high=signed(page, claim, claim.high, unit=False),
    )
    if claim.is_a_least:
        detail = page.say("focus.tile.no_far_end")
    if kind != "plain":
        detail = page.say(f"focus.tile.{kind}_detail", count=count, interval=detail)
    return Tile(page.say(f"focus.tile.{kind}"), signed(page, claim, claim.effect), detail)


def _across_models(page: Page, focus: Focus) -> Tile | None:
    claims = sorted((each.claim for each in focus.comparable), key=lambda each: each.effect)
    if len(claims) < 2 or not focus.is_from_listed or focus.headline.finding in BEYOND_CHANCE:
        return None
    low, high = (signed(page, each, each.effect, unit=False) for each in (claims[0], claims[-1]))
    clear = sum(each.excludes_nil for each in claims)
    return Tile(
        page.say("focus.tile.models", count=len(claims)),
        page.say("list.range", low=low, high=high),
        page.say("focus.tile.models_detail", clear=clear),
    )


def _finding(page: Page, focus: Focus) -> Tile:
    found, count = focus.headline, len(focus.contrasts) // 2
    detail = page.say(f"focus.tile.{found.finding}_detail")
    if count > 1 and found.finding not in BEYOND_CHANCE:
        detail += " " + page.say("focus.tile.corrected", count=count)
    return Tile(page.say("focus.tile.finding"), page.say(f"focus.tile.{found.finding}"), detail)
