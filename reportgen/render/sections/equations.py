"""A model written out as an equation."""

import re
from collections.abc import Iterable

from reportgen.core.inference import Inference
from reportgen.core.result import ModelResult
from reportgen.core.terms import INTERCEPT
from reportgen.render.page import Page
from reportgen.render.sections.families import left_side
from reportgen.render.wording import numbers

EQUATION_TERMS = 12
EQUATION_DIGITS = 6
DIGITS_WITH_POWERS = 10  # powers of a raw number cancel each other, so they need more to add up


def training_equations(page: Page, model: ModelResult) -> list[tuple[str, str]]:
    has_table = any(table.model == model.name for table in page.result.inference)
    if has_table and not page.result.split.test_rows:
        return []  # it would repeat the equation from all rows
    equation = _equation(page, model, model.all_coefficients)
    return [
        (
            page.model(model.name),
            _with_unlisted(page, equation, [*model.withheld, *model.fixed_effects]),
        )
    ]


def ranks_of(page: Page) -> dict[str, int]:
    """The intercept, the terms with the largest standardised coefficients, then the clearest."""
    largest = [name for weights in page.charts.standardised.values() for name in weights]
    table = page.result.main_table
    tested = [term for term in table.terms if term.std_error > 0] if table else []
    tested.sort(key=lambda term: -abs(term.estimate) / term.std_error)
    names = dict.fromkeys([INTERCEPT, *largest, *(term.name for term in tested)])
    return {name: at for at, name in enumerate(names)}


def _equation(page: Page, model: ModelResult | Inference, values: dict[str, float]) -> str:
    left, formula = left_side(page, model), model.formula
    if model.type == "curve":
        parameters = (
            f"{name} = {numbers.trimmed(v, EQUATION_DIGITS)}" for name, v in values.items()
        )
        return page.say(
            "coefficients.where", equation=f"{left} = {formula}", values="; ".join(parameters)
        )
    terms = [(name, value) for name, value in values.items() if value]
    if len(terms) > EQUATION_TERMS + 1:
        rank = ranks_of(page)
        terms.sort(key=lambda term: rank.get(term[0], len(rank)))
    digits = DIGITS_WITH_POWERS if any("^" in name for name in values) else EQUATION_DIGITS
    parts = [_summand(page, name, value, digits) for name, value in terms[: EQUATION_TERMS + 1]]
    if len(terms) > len(parts):
        parts.append(page.say("coefficients.more_terms", count=len(terms) - len(parts)))
    # The first term has no plus, and no space after its minus.
    right = re.sub(r"^\+\xa0|(?<=^−)\xa0", "", " ".join(parts))
    return f"{left} = {right or 0}"


def _summand(page: Page, term: str, value: float, digits: int) -> str:
    sign = "−" if value < 0 else "+"
    number = f"{sign}\xa0{numbers.trimmed(abs(value), digits)}"
    return number if term == INTERCEPT else f"{number}\xa0×\xa0{page.term(term)}"


def table_equation(page: Page, table: Inference) -> str:
    values = {term.name: term.estimate for term in table.terms}
    return _with_unlisted(page, _equation(page, table, values), table.absorbed)


def _with_unlisted(page: Page, equation: str, columns: Iterable[str]) -> str:
    effects = (page.say("coefficients.level_effect", column=page.label(c)) for c in columns)
    return " + ".join([equation, *effects])
