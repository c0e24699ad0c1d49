"""What page one opens with: a headline, three key figures, and what qualifies them."""

import math
from dataclasses import dataclass

from reportgen.core.calibration import WorkingRange
from reportgen.core.findings import SubjectChange
from reportgen.core.result import Scenario
from reportgen.render.blocks.text import Tile
from reportgen.render.page import Page
from reportgen.render.sections.focus_tiles import focus_tiles
from reportgen.render.sections.scenarios import cautions, described
from reportgen.render.sections.tiles import error_tile, tiles
from reportgen.render.sections.trust import accuracy_sentence
from reportgen.render.wording import numbers, subject
from reportgen.render.wording.calibration import (
    as_a_calibration,
    p_equals,
    range_case,
    range_values,
)
from reportgen.render.wording.censoring import where_limited
from reportgen.render.wording.claims import effect_sentences
from reportgen.render.wording.focus import answer, qualifications

TILES, DESCRIBED = 3, 8
SLIGHT = 0.01  # a smaller change is told in the target's units


@dataclass(frozen=True)
class Opening:
    headline: str
    tiles: list[Tile]
    more: str = ""


def opening(page: Page) -> Opening:
    lead, result = page.conclusions.lead, page.result
    if lead == "fault":
        return Opening(_fault(page), tiles(page))
    if lead == "focus" and (focus := result.focus):
        more = " ".join(qualifications(page, focus))
        return Opening(answer(page, focus), focus_tiles(page, focus), more)
    if lead == "scenarios":
        return _scenarios(page, result.scenarios)
    if lead == "change" and result.changes and result.changes.subject:
        return _change(page, result.changes.subject)
    if lead == "calibration" and (working := result.tested.working_range):
        return _calibration(page, working)
    if lead == "drivers":
        first, *rest = effect_sentences(page, page.conclusions.headline_drivers[0])
        return Opening(first, tiles(page), " ".join(rest))
    return Opening(accuracy_sentence(page), tiles(page))


def _fault(page: Page) -> str:
    finding = page.conclusions.critical[0]
    stem = f"verdict.{finding.code}"
    key = page.say.first_of(f"{stem}_{finding.variant}", stem)
    return page.say(key, target=page.target, columns=page.labels(finding.columns))


def _calibration(page: Page, working: WorkingRange) -> Opening:
    say, table = page.say, page.result.main_table
    test = table.lack_of_fit if table and table.model == page.result.best else None
    fit = "untested" if test is None else "failed" if test.significant else "passed"
    span = range_case(working)
    values = range_values(page, working) | {"p": p_equals(test.p_value) if test else ""}

    def tile(name: str, case: str) -> Tile:
        parts = name, f"{case}.figure", f"{case}.detail"
        return Tile(*(say(f"calibration.{part}", **values) for part in parts))

    headline = " ".join(say(f"calibration.{case}.sentence", **values) for case in (fit, span))
    if page.conclusions.strength != "closely":
        headline = as_a_calibration(page, working)
        if fit == "failed":
            headline += " " + say("calibration.failed.if_used")
    if test and fit == "passed" and test.noise_ratio != 1:
        fit = "passed_uneven"
    error = error_tile(page, say("calibration.error", **values))
    return Opening(headline, [tile("working", span), tile("fit", fit), error])


def _scenarios(page: Page, scenarios: list[Scenario]) -> Opening:
    say, share = page.say, numbers.percent(page.result.accuracy.prediction_level)
    ranked = sorted(scenarios, key=lambda each: each.prediction)
    lowest, highest = ranked[0], ranked[-1]
    digits = min(numbers.digits_to_tell_apart(lowest.prediction, highest.prediction), 5)

    def told(value: float) -> str:
        return subject.level(page, value, digits)

    def tile(each: Scenario) -> Tile:
        key = "opening.chance_range" if page.is_binary else "opening.range"
        spread = say(key, level=share, low=told(each.lower), high=told(each.upper))
        return Tile(each.name, told(each.prediction), " ".join([spread, *cautions(page, each)]))

    high, low = told(highest.prediction), told(lowest.prediction)
    key = "scenario" if len(ranked) == 1 else "scenarios_alike" if high == low else "scenarios"
    headline = say(
        f"opening.{key}",
        target=page.target if page.exposure else page.subject,
        count=len(ranked),
        highest=highest.name,
        lowest=lowest.name,
        high=high,
        low=low,
    )
    # The headline's two are among the tiles, however many there are.
    by_need = sorted(scenarios, key=lambda each: each not in (lowest, highest))[:TILES]
    shown = [each for each in scenarios if each in by_need]
    usual = tiles(page)
    spare = [usual[-1], usual[0]][: TILES - len(shown)]
    inputs = (
        say("opening.inputs", name=e.name, inputs=described(page, e).rstrip("."))
        for e in scenarios[:DESCRIBED]
    )
    return Opening(
        headline, [*map(tile, shown), *reversed(spare)], " ".join([*inputs, say("opening.others")])
    )


def _change(page: Page, change: SubjectChange) -> Opening:
    say, told = page.say, subject.levels(page, change)
    dates, measure = subject.when(page, change), subject.average_of(page)
    earlier = subject.earlier_rows(page, change)
    gap = change.now - change.before
    size = page.amount(abs(gap))
    is_relative = not page.is_binary and page.change_form == "relative"
    if is_relative and min(change.now, change.before) > 0 and abs(gap) > SLIGHT * change.before:
        size = numbers.percent(abs(gap) / change.before)
    shown = [
        Tile(
            dates or say("opening.new_rows"),
            told["now"],
            say("opening.now", measure=measure, rows=change.rows),
        ),
        Tile(
            say("opening.change"),
            ("+" if gap > 0 else "−") + size,
            say("opening.against", before=told["before"], earlier=earlier),
        ),
    ]
    if math.isfinite(change.expected):
        expected = Tile(say("opening.expected"), told["expected"], say("opening.expected_detail"))
    else:
        expected = tiles(page)[-1]
    more = ""
    if page.conclusions.limits_hide_scores:
        more = say("limits.averages", target=page.target, where=where_limited(page))
    return Opening(subject.change_sentence(page, change), [*shown, expected], more)
