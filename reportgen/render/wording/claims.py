"""An effect in words."""

import math
import re

from reportgen.core.days import moment_of
from reportgen.core.drivers import Claim, Condition, Driver
from reportgen.render.base_page import BasePage
from reportgen.render.page import Page
from reportgen.render.wording import numbers
from reportgen.render.wording.subject import moment

DAYS_IN_A_MONTH = 28  # with dates this far apart, a season is told by its month
DAYS_IN_A_THIRD = 10
MOST_DIGITS = 6
NAMED_RIVALS = 5
# Such a column's 0 and 1 stand for two kinds, and neither is the lack of the other.
TWO_KINDS = re.compile(r"(?i)(?<![a-z])(sex|gender|group|arm|type|class|race)$|성별|구분|유형|그룹")
PERIODS = ((365, "year"), (28, "month"), (7, "week"), (0, "day"))


def effect_sentence(page: Page, driver: Driver) -> str:
    return " ".join(effect_sentences(page, driver))


def effect_sentences(page: Page, driver: Driver) -> list[str]:
    """The first can stand alone as a headline."""
    say, column = page.say, driver.column
    if driver.shape == "matters":
        key = "drivers.matters" if page.columns[column].reading.private else "drivers.tangled"
        key = "drivers.together" if driver.moves_with else key
        named = page.labels([column, *driver.moves_with], 4)
        return [say(key, column=named, target=page.subject)]
    if driver.shape == "extremes":
        return _extremes(page, driver)
    if driver.split:
        sentences = _split(page, driver)
    else:
        text = claim_text(page, column, driver)
        if driver.bands_of:
            text = say("drivers.beyond_trend", claim=text, column=page.label(driver.bands_of))
        elif _holds_others_equal(page, driver):
            text = say("drivers.others_equal", claim=text)
        sentences = [_with_interval(page, text, driver)]
    sentences += [_with_interval(page, claim_text(page, column, c), c) for c in driver.also]
    if any(each.is_a_least for each in driver.split or [driver]):
        sentences.append(say("drivers.no_far_end"))
    if driver.depends_on and not driver.split:
        sentences.append(say("drivers.depends_on", column=page.label(driver.depends_on)))
    if driver.is_reversed:
        sentences.append(say("drivers.reversed"))
    if driver.bands_of:
        sentences.append(say("drivers.bands_of", column=page.label(driver.bands_of)))
    if driver.moves_with:
        sentences.append(say("drivers.moves_with", columns=page.labels(driver.moves_with, 3)))
    return sentences


def _extremes(page: Page, driver: Driver) -> list[str]:
    written = numbers.percent if page.is_binary else page.value

    def named(level: str | None, others: int) -> str:
        key = "drivers.level_and_others" if others else "drivers.level_alone"
        return page.say(key, level=page.level(level, driver.column), count=others)

    is_tied = driver.as_high or driver.as_low
    text = page.say(
        "drivers.extremes_tied" if is_tied else "drivers.extremes",
        highest=named(driver.level, driver.as_high),
        lowest=named(driver.reference, driver.as_low),
        column=page.label(driver.column),
        target=page.subject,
        level=page.level(driver.level, driver.column),
        reference=page.level(driver.reference, driver.column),
        high=written(driver.end),
        low=written(driver.start),
    )
    if math.isfinite(driver.step):
        return [text, page.say("drivers.few_rows_left_out", rows=int(driver.step))]
    return [text]


def _holds_others_equal(page: Page, driver: Driver) -> bool:
    model, focus = page.result.effects_model, page.result.focus
    named = 1 if driver.split else 0  # the column that the effect depends on
    if focus and focus.column == driver.column:
        return len(focus.allowed_for) > named
    has_others = len(page.result.drivers) > 1 + named + len(driver.moves_with)
    return has_others and not (model and model.is_selected)


def size(page: Page, claim: Claim, value: float, with_unit: bool = True) -> str:
    digits = min(numbers.digits_to_tell_apart(claim.low, claim.high), MOST_DIGITS)
    if claim.percent:
        return f"{numbers.rounded(value, digits)}%"
    if with_unit:
        return page.amount(value, digits)
    return (
        numbers.rounded(100 * value, digits - 1)
        if page.is_binary
        else page.without_unit(numbers.rounded(value, digits))
    )


def _amount(page: Page, claim: Claim, written: str = "") -> str:
    """Of one that has no far end, only the near end is sure."""
    if claim.is_a_least and claim.excludes_nil:
        return page.say("drivers.at_least", amount=size(page, claim, abs(near_end(claim))))
    return written or size(page, claim, abs(claim.effect))


def near_end(claim: Claim) -> float:
    return claim.low if claim.effect > 0 else claim.high


def claim_text(page: Page, column: str, claim: Claim, amount: str = "") -> str:
    """Without its interval or its full stop."""
    direction = page.say("drivers.higher" if claim.effect > 0 else "drivers.lower")
    if claim.shape == "shift":
        change = {"start": moment(page, claim.start)}
        is_a_count = page.columns[column].kind == "number" and not page.names_times(column)
        if is_a_count and not page.result.structure.time_parts:
            change["start"] = f"{page.label(column)} {change['start']}"
    else:
        change = change_of(page, column, claim)
    return page.say(
        f"drivers.{shape_of(page, column, claim)}",
        target=page.subject,
        amount=_amount(page, claim, amount),
        direction=direction,
        **change,
    )


def shape_of(page: BasePage, column: str, claim: Claim) -> str:
    """The phrase that tells it."""
    if claim.shape in ("step", "rise") and _is_a_mark(page, column):
        if claim.rivals:
            return "flag_against" if 0 < len(claim.versus) <= NAMED_RIVALS else "flag_among"
        return "flag"
    if claim.shape == "level" and page.columns[column].kind == "date":
        return "weekday"
    is_a_pair = claim.shape == "step" and page.columns[column].distinct == 2
    if claim.shape == "rise" or is_a_pair or (claim.given and claim.shape == "swing"):
        return "when" if page.names_times(column) else "rise"
    if (
        claim.shape == "swing"
        and column in page.record.structure.time_parts[:1]
        and page.names_times(column)
    ):
        return "season_percent" if claim.percent else "season"
    is_a_gap = claim.shape in ("swing", "season", "hours")
    return f"{claim.shape}_percent" if is_a_gap and claim.percent else str(claim.shape)


def _is_a_mark(page: BasePage, column: str) -> bool:
    """A 1 that says yes, and a 0 that says no."""
    summary = page.columns[column]
    is_two_valued = (summary.distinct, summary.min, summary.max) == (2, 0, 1)
    return is_two_valued and not (page.own_levels(column) or TWO_KINDS.search(page.label(column)))


def change_of(page: BasePage, column: str, claim: Claim) -> dict[str, str]:
    summary = page.columns[column]
    ends = (summary.min, summary.max) if claim.shape == "step" else (claim.start, claim.end)
    start, end = (point(page, column, each, claim.shape, claim.step) for each in ends)
    step = page.with_unit(numbers.trimmed(claim.step), column, difference=True)
    if claim.shape == "percent_step":
        step = f"{numbers.trimmed(claim.step)}%"
    if claim.shape == "trend":
        step = page.say("period." + next(name for days, name in PERIODS if claim.step >= days))
    dates = [each for each in page.columns.values() if each.kind == "date" and each.used]
    is_the_time = len(dates) <= 1 and summary.name in (
        page.record.structure.time,
        *page.record.structure.time_parts,
    )
    return {
        "column": page.label(column),
        "which": "" if is_the_time else page.say("drivers.which", column=page.label(column)),
        "level": page.level(claim.level, column),
        "reference": page.level(claim.reference, column),
        "rivals": page.labels([column, *claim.rivals], NAMED_RIVALS),
        "versus": " / ".join(map(page.label, claim.versus)),
        "step": step,
        "start": start,
        "end": end,
    }


def point(page: BasePage, column: str, value: float, part: str | None, step: float) -> str:
    """A value of a column; for a date's `part`, a time of the year or of the day."""
    if part == "hours":
        return numbers.day(value, time_of_day=True)
    if part != "season":
        return page.value(value, column)
    day = moment_of(value)
    month = page.say(f"month.{day.month}")
    if step >= DAYS_IN_A_MONTH:
        return month
    third = ("early", "mid", "late")[min((day.day - 1) // DAYS_IN_A_THIRD, 2)]
    return page.say(f"month.{third}", month=month)


def _with_interval(page: Page, text: str, claim: Claim) -> str:
    if claim.is_a_least or not math.isfinite(claim.low):
        return page.say("drivers.plain", claim=text)
    return page.say("drivers.with_interval", claim=text, **_ends(page, claim))


def _ends(page: Page, claim: Claim) -> dict[str, str]:
    """In the direction of the effect, so that one of the other direction is negative."""
    low, high = sorted(math.copysign(1, claim.effect) * end for end in (claim.low, claim.high))
    return {"low": size(page, claim, low, False), "high": size(page, claim, high, False)}


def _split(page: Page, driver: Driver) -> list[str]:
    """The main part, which is stored last, in full if it is sure; then the other against it."""

    def is_unsure(claim: Claim) -> bool:
        return not claim.excludes_nil

    def part(claim: Claim, key: str) -> str:
        assert claim.given
        change = change_of(page, driver.column, claim)
        ending = "_unsure" if is_unsure(claim) else "_least" if claim.is_a_least else ""
        return page.say(
            f"drivers.{key}{ending}",
            condition=_condition(page, claim.given),
            change=page.say(f"drivers.change_{shape_of(page, driver.column, claim)}", **change),
            target=page.subject,
            amount=_amount(page, claim),
            direction=page.say("drivers.higher" if claim.effect > 0 else "drivers.lower"),
            **_ends(page, claim),
        )

    second, first = sorted(driver.split, key=lambda each: not is_unsure(each))
    changes = [change_of(page, driver.column, each) for each in driver.split]
    is_alike = first.shape == second.shape and changes[0] == changes[1]
    opening = "part_equal" if _holds_others_equal(page, driver) and not is_unsure(first) else "part"
    return [part(first, opening), part(second, "other_part" if is_alike else "part")]


def _condition(page: Page, given: Condition) -> str:
    column = page.label(given.column)
    if given.level is None:
        return page.say("drivers.at", column=column, value=page.value(given.value, given.column))
    return page.say("drivers.among", column=column, level=page.level(given.level, given.column))
