"""Cells such as >90 in words: where they lie, and what they mean for a figure."""

import math

from reportgen.core.inference import Censoring, TermEstimate
from reportgen.core.limits import SIGNS, Limits
from reportgen.render.page import Page

OPEN_MARKS = {"above": "≥\xa0", "below": "≤\xa0", "both": "?\xa0", None: ""}


def censoring_notes(page: Page, censoring: Censoring | None) -> list[str]:
    if censoring is None:
        return []
    notes = [page.say("censoring.fit", rows=censoring.rows, target=page.target)]
    if censoring.is_doubtful:
        notes.append(page.say("censoring.doubtful"))
    if censoring.unbounded:
        notes.append(page.say("censoring.unbounded", rows=censoring.unbounded))
    return notes


def where_limited(page: Page, column: str | None = None) -> str:
    """All that is known of those values, such as "50 MPa or more". By default, the target's."""
    column = column or page.result.data.target
    sides = [_side(page, column, each) for each in page.columns[column].limits]
    if len(sides) == 1:
        return sides[0]
    # A segment's column that has since been made private keeps no trace of its sides.
    first, second = sides or (page.say(f"limits.{side}_unnamed") for side in SIGNS)
    return page.say("limits.either", first=first, second=second)


def _side(page: Page, column: str, limits: Limits) -> str:
    if math.isnan(limits.least):
        return page.say(f"limits.{limits.side}_unnamed")
    least, most = (page.value(each, column, digits=6) for each in (limits.least, limits.most))
    if least == most:
        return page.say(f"limits.{limits.side}", limit=least)
    return page.say(f"limits.{limits.side}_several", least=least, most=most)


def scores_note(page: Page) -> str:
    if not page.conclusions.limits_hide_scores:
        return ""
    return page.say("limits.scores", target=page.target, where=where_limited(page))


def open_mark(term: TermEstimate) -> str:
    return OPEN_MARKS[term.open_side]
