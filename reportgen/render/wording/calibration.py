"""The lack-of-fit test and the working range in words."""

import math

from reportgen.core.calibration import LackOfFit, WorkingRange
from reportgen.render.page import Page
from reportgen.render.wording import numbers


def lack_of_fit_sentences(page: Page, test: LackOfFit | None) -> list[str]:
    if test is None:
        return []
    figures = page.say(
        "lack_of_fit.test",
        levels=test.levels,
        column=page.label(test.column),
        df=test.df,
        pure_df=test.pure_error_df,
        f=numbers.significant(test.f, digits=3),
        p=p_equals(test.p_value),
    )
    if test.noise_ratio != 1:
        figures += " " + page.say("lack_of_fit.uneven")
    outcome = "found" if test.significant else "none" if test.noise_ratio == 1 else "none_uneven"
    return [figures, page.say(f"lack_of_fit.{outcome}")]


def range_values(page: Page, working: WorkingRange) -> dict[str, str]:
    column = working.column
    return {
        "target": page.target,
        "column": page.label(column),
        "low": page.without_unit(numbers.trimmed(working.low, digits=3), column),
        "high": page.with_unit(numbers.trimmed(working.high, digits=3), column),
        "cv": numbers.percent(working.most_cv),
    }


def range_case(working: WorkingRange) -> str:
    return "range" if math.isfinite(working.low) else "no_range"


def as_a_calibration(page: Page, working: WorkingRange) -> str:
    """In words that are true of a dose-response experiment too."""
    return page.say(f"calibration.{range_case(working)}.if_used", **range_values(page, working))


def p_equals(value: float) -> str:
    text = numbers.p_value(value)
    return f"p\xa0{text}" if text.startswith("<") else f"p\xa0=\xa0{text}"
