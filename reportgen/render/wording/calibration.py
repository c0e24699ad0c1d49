"""The lack-of-fit test in words."""

from reportgen.core.calibration import LackOfFit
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
    return [figures, page.say("lack_of_fit.found" if test.significant else "lack_of_fit.none")]


def p_equals(value: float) -> str:
    text = numbers.p_value(value)
    return f"p\xa0{text}" if text.startswith("<") else f"p\xa0=\xa0{text}"
