"""The focus's answer in words."""

import math

from reportgen.core.drivers import Claim, Driver
from reportgen.core.findings import Changes
from reportgen.core.focus import Focus, FocusContrast, ModelAnswer
from reportgen.render.base_page import BasePage
from reportgen.render.page import Page
from reportgen.render.wording import numbers
from reportgen.render.wording.claims import (
    change_of,
    claim_text,
    effect_sentence,
    near_end,
    shape_of,
)

LISTED_COLUMNS, MOST_ARMS = 8, 5


def bare(page: BasePage, claim: Claim, value: float) -> str:
    """A difference without its unit. The whole part is never rounded away."""
    digits = numbers.digits_to_tell_apart(claim.low, claim.high)
    if page.is_binary and not claim.percent:
        return numbers.significant(100 * value, digits - 1)
    return numbers.significant(value, digits)


def with_unit(page: BasePage, claim: Claim, text: str) -> str:
    if claim.percent:
        return f"{text}%"
    if page.is_binary:
        return page.say("unit.points", number=text)
    return page.with_unit(text, difference=True)


def signed(page: BasePage, claim: Claim, value: float, unit: bool = True) -> str:
    """An effect that has no far end is written as its near one, with ≥ or ≤."""
    if math.isnan(value):
        return numbers.UNDEFINED
    bound = ""
    if claim.is_a_least and value == claim.effect:
        bound, value = "≥\xa0" if value > 0 else "≤\xa0", near_end(claim)
    text = bare(page, claim, value)
    text = with_unit(page, claim, text) if unit or claim.percent else page.without_unit(text)
    return bound + (f"+{text}" if value > 0 else text)


def _directed(page: Page, claim: Claim, value: float) -> str:
    if math.isnan(value) and claim.is_a_least:
        key = "focus.higher" if claim.effect > 0 else "focus.lower"
        return page.say(key, amount=page.say("focus.any_amount"))
    amount = with_unit(page, claim, bare(page, claim, abs(value)))
    return page.say("focus.higher" if value > 0 else "focus.lower", amount=amount)


def change(page: Page, focus: Focus) -> str:
    """What the headline compares."""
    return change_in(page, focus.column, focus.headline.adjusted)


def change_in(page: BasePage, column: str, claim: Claim) -> str:
    shape = shape_of(page, column, claim).removesuffix("_percent")
    return page.say(f"focus.change.{shape}", **change_of(page, column, claim))


def model_name(page: Page, focus: Focus, name: str | None) -> str:
    if name is not None:
        return page.model(name)
    is_bent = focus.basis in ("straight", "bent") and len(focus.models) > 1
    return page.say("focus.bent_model" if is_bent else "focus.own_model")


def name_among_models(page: Page, focus: Focus, answer: ModelAnswer) -> str:
    """Of two regressions that nobody listed, the first is the straight one."""
    if focus.basis in ("straight", "bent") and focus.models[1:] and answer is focus.models[0]:
        return page.say("focus.straight_model")
    return model_name(page, focus, answer.model)


def answer(page: Page, focus: Focus) -> str:
    """The headline: one or two sentences."""
    say, claim, finding = page.say, focus.headline.adjusted, focus.headline.finding
    amount = with_unit(page, claim, bare(page, claim, abs(claim.effect)))
    text, column = claim_text(page, focus.column, claim, amount), page.label(focus.column)
    if focus.allowed_for:
        text = say("drivers.others_equal", claim=text)
    if finding == "clear" and claim.is_a_least:
        return f"{say('drivers.plain', claim=text)} {say('drivers.no_far_end')}"
    if finding == "clear":
        ends = sorted([abs(claim.low), abs(claim.high)])
        low, high = (signed(page, claim, each, unit=False).lstrip("+") for each in ends)
        level = numbers.percent(page.result.accuracy.confidence)
        return say("focus.clear", claim=text, level=level, low=low, high=high)
    return say(
        "focus.taken_up" if focus.taken_up_by else f"focus.{finding}",
        column=column,
        columns=page.labels(focus.taken_up_by),
        target=page.target,
        claim=text,
        low=_directed(page, claim, claim.low),
        high=_directed(page, claim, claim.high),
    )


def answer_changed(page: Page, changes: Changes) -> str:
    focus = page.result.focus
    assert focus
    now, before = (page.say(f"focus.state.{each}") for each in (focus.state, changes.focus_before))
    column = page.label(focus.column)
    return page.say("focus.news", column=column, target=page.target, now=now, before=before)


def as_claim(focus: Focus, pair: FocusContrast) -> Claim:
    """A pair's difference in the headline's terms."""
    headline = focus.headline.adjusted
    values = {"effect": pair.estimate, "low": pair.ci_low, "high": pair.ci_high}
    if headline.percent:
        values = {key: 100 * math.expm1(min(value, 700)) for key, value in values.items()}
    return headline.model_copy(update={**values, "level": pair.level, "reference": pair.versus})


def _other_levels(page: Page, focus: Focus) -> list[str]:
    """Which of the pairs the headline is, and each arm against any control."""
    say, headline = page.say, focus.headline.adjusted
    pairs = [each for each in focus.contrasts if each.adjusted]
    arms = [each for each in pairs if focus.control and each.versus == focus.control]
    clear = [each for each in pairs if each.clear]
    largest = max(clear, key=lambda each: abs(each.estimate), default=None)
    if largest and (largest.level, largest.versus) == (headline.level, headline.reference):
        key = "focus.pairs_largest"
    elif arms:
        key = "focus.pairs_counted" if clear else "focus.pairs_counted_none"
    else:
        key = "focus.pairs" if clear else "focus.pairs_none"
    lines = [say(key, count=len(pairs), levels=len(focus.means), clear=len(clear))]
    if 0 < len(arms) <= MOST_ARMS:
        told = "; ".join(_arm(page, focus, each) for each in arms)
        lines.append(say("focus.arms", control=page.level(focus.control, focus.column), arms=told))
    return lines


def _arm(page: Page, focus: Focus, pair: FocusContrast) -> str:
    claim = as_claim(focus, pair)
    key = "focus.arm_least" if claim.is_a_least else "focus.arm"
    return page.say(
        key if pair.clear else f"{key}_uncertain",
        level=page.level(pair.level, focus.column),
        amount=signed(page, claim, claim.effect),
        low=signed(page, claim, claim.low, unit=False),
        high=signed(page, claim, claim.high, unit=False),
    )


def which_models(page: Page, focus: Focus) -> list[str]:
    """The model that answers need not be the one that predicts."""
    result = page.result
    if result.winner is result.baseline or focus.model == result.best:
        return []
    return [page.say("focus.two_models", chosen=page.model(result.best))]


def qualifications(page: Page, focus: Focus) -> list[str]:
    """What a reader must know before acting on the headline."""
    say, column, lines = page.say, page.label(focus.column), []
    if len(focus.means) > 2:
        lines += _other_levels(page, focus)
    if focus.taken_up_by:
        lines.append(say("focus.may_follow", column=column))
    elif focus.headline.finding == "uncertain":
        lines.append(say("focus.no_proof"))
    if focus.averaged_over:
        lines.append(say("focus.average", columns=page.labels(focus.averaged_over)))
    if focus.split:
        driver = Driver(column=focus.column, importance=0, split=focus.split)
        lines.append(effect_sentence(page, driver))
    if focus.allowed_for:
        columns = page.labels(focus.allowed_for, LISTED_COLUMNS)
        lines.append(say("focus.allowed", columns=columns, column=column))
    else:
        lines.append(say("focus.nothing_allowed", column=column))
    if focus.inseparable:
        lines.append(
            say("focus.inseparable", columns=page.labels(focus.inseparable), column=column)
        )
    if len(focus.comparable) > 1 and focus.basis != "straight":
        low, *_, high = sorted(focus.comparable, key=lambda each: each.claim.effect)
        lines.append(
            say(
                "focus.moves",
                count=len(focus.comparable),
                low=signed(page, low.claim, low.claim.effect),
                high=signed(page, high.claim, high.claim.effect),
                first=name_among_models(page, focus, low),
                last=name_among_models(page, focus, high),
            )
        )
    return lines
