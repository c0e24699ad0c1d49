"""Coefficient tables on all rows, and each model's coefficients from the training rows."""

import math
import re
from typing import Any

from reportgen.core.inference import Inference
from reportgen.core.record import TransformName
from reportgen.core.result import ModelResult
from reportgen.core.terms import INTERCEPT
from reportgen.models.catalogue import BASELINE
from reportgen.render.blocks import Table, numbers, texts, unlike_numbers
from reportgen.render.figures import models as figures
from reportgen.render.page import Page
from reportgen.render.wording import numbers as formats

TERMS = 25
COMPARED_TERMS = 15
COMPARED_MODELS = 5
EQUATION_TERMS = 12
EQUATION_DIGITS = 6
STATISTICS = (
    "r2",
    "adj_r2",
    "f",
    "f_p_value",
    "aic",
    "bic",
    "durbin_watson",
    "jarque_bera",
    "jarque_bera_p_value",
    "condition_number",
    "residual_std",
)


def coefficients(page: Page) -> dict[str, Any]:
    fitted = [m for m in page.result.leaderboard if m.coefficients and m.type != BASELINE]
    equations = [
        (
            page.model(model.name),
            _equation(page, model.target_transform, model.formula, model.all_coefficients),
        )
        for model in fitted[:1]
        if page.result.split.test_rows or all(t.model != model.name for t in page.result.inference)
    ]
    return {
        "tables": [
            _inference(page, table)
            for table in sorted(page.result.inference, key=lambda t: t.model != page.result.best)
        ],
        "train_rows": page.result.split.train_rows,
        "equations": equations,
        "compared": _compared(page, [model for model in fitted if not model.formula]),
        "figures": [figures.side_by_side(page), figures.paths(page)],
    }


def _ranks(page: Page) -> dict[str, int]:
    """The intercept, then the terms with the largest standardised coefficients."""
    largest = [name for weights in page.charts.standardised.values() for name in weights]
    return {name: at for at, name in enumerate(dict.fromkeys([INTERCEPT, *largest]))}


def _equation(
    page: Page, transform: TransformName | None, formula: str | None, values: dict[str, float]
) -> str:
    left = f"{transform}({page.target})" if transform else page.target
    if formula:
        parameters = (
            f"{name} = {formats.trimmed(v, EQUATION_DIGITS)}" for name, v in values.items()
        )
        return page.say(
            "coefficients.where", equation=f"{left} = {formula}", values="; ".join(parameters)
        )
    terms = [(name, value) for name, value in values.items() if value]
    if len(terms) > EQUATION_TERMS + 1:
        rank = _ranks(page)
        terms.sort(key=lambda term: rank.get(term[0], len(rank)))
    # Powers of a raw number cancel each other, so they need more digits to add up.
    digits = EQUATION_DIGITS + 4 * any("^" in name for name in values)
    parts = [
        f"{'−' if value < 0 else '+'}\xa0{formats.trimmed(abs(value), digits)}"
        + ("" if name == INTERCEPT else f"\xa0×\xa0{page.term(name)}")
        for name, value in terms[: EQUATION_TERMS + 1]
    ]
    if len(terms) > len(parts):
        parts.append(page.say("coefficients.more_terms", count=len(terms) - len(parts)))
    right = re.sub(r"^\+\xa0|(?<=^−)\xa0", "", " ".join(parts))
    return f"{left} = {right or 0}"


def table_equation(page: Page, table: Inference) -> str:
    estimates = {term.name: term.estimate for term in table.terms}
    return _equation(page, table.target_transform, table.formula, estimates)


def _inference(page: Page, table: Inference) -> dict[str, Any]:
    say = page.say
    notes = [
        say(
            f"coefficients.missing_{table.missing}",
            rows=table.rows,
            lost=page.result.data.rows_used - table.rows,
        )
    ]
    notes += [say("coefficients.added")] * table.added
    if table.target_transform:
        notes.append(
            say("coefficients.transformed", transform=table.target_transform, target=page.target)
        )
    if not table.has_intercept and not table.formula:
        notes.append(say("coefficients.no_intercept"))
    for key in ("constant_terms", "collinear_terms"):
        if names := getattr(table, key):
            notes.append(say(f"coefficients.{key}", terms=say.listing(map(page.term, names), 12)))
    return {
        "model": page.model(table.model),
        "notes": notes,
        "equation": table_equation(page, table),
        "table": _estimates(page, table),
        "statistics": [
            (say(f"statistic.{name}"), _statistic(name, value))
            for name in STATISTICS
            if math.isfinite(value := getattr(table, name))
        ],
    }


def _statistic(name: str, value: float) -> str:
    if name.endswith("p_value"):
        return formats.p_value(value)
    return formats.r_squared(value) if name.endswith("r2") else formats.significant(value)


def _estimates(page: Page, table: Inference) -> Table:
    say = page.say
    strongest = sorted(
        table.terms, key=lambda t: (t.name != INTERCEPT, -abs(t.t) if math.isfinite(t.t) else 0)
    )
    kept, left_out = page.top(strongest, TERMS)
    terms = kept if left_out else table.terms

    def of(name: str) -> list[float]:
        return [getattr(term, name) for term in terms]

    columns = [
        texts(say("heading.term"), [page.term(term.name) for term in terms]),
        unlike_numbers(say("heading.estimate"), of("estimate")),
        unlike_numbers(say("heading.std_error"), of("std_error"), 3),
        numbers(
            "t",
            of("t"),
            lambda t: formats.fixed(t, 1) if abs(t) < 1e5 else formats.significant(t, 2),
        ),
        numbers("p", of("p_value"), formats.p_value),
        unlike_numbers(say("heading.from"), of("ci_low"), 3),
        unlike_numbers(say("heading.to"), of("ci_high"), 3),
        unlike_numbers(say("heading.robust"), of("robust_std_error"), 3),
    ]
    if table.has_intercept:
        columns += [
            numbers(
                say("heading.standardised"),
                of("standardised"),
                lambda value: formats.fixed(value, 2),
            ),
            numbers("VIF", of("vif"), lambda vif: formats.fixed(vif, 1 if vif < 1000 else 0)),
        ]
    note = say(
        "table.estimates.note",
        level=formats.percent(table.confidence),
        errors=say(f"robust.{table.robust}"),
    )
    if left_out:
        note += f" {say('table.estimates.ordered')} {left_out}"
    return Table(
        say("table.estimates.title", model=page.model(table.model), rows=table.rows), columns, note
    )


def _compared(page: Page, ranked: list[ModelResult]) -> Table | None:
    if not ranked:
        return None
    models, _ = page.top(ranked, COMPARED_MODELS)
    values = [model.all_coefficients for model in models]
    names = list(dict.fromkeys(name for each in values for name in each))
    if len(names) > COMPARED_TERMS and not page.whole:
        rank = _ranks(page)
        names.sort(key=lambda name: rank.get(name, len(rank)))
    shown, left_out = page.top(names, COMPARED_TERMS)
    columns = [texts(page.say("heading.term"), [page.term(name) for name in shown])]
    for model, each in zip(models, values, strict=True):
        heading = page.model(model.name) + (
            f" ({model.target_transform})" if model.target_transform else ""
        )
        columns.append(unlike_numbers(heading, [each.get(name) for name in shown]))
    note = f"{page.say('table.compared.note')} {left_out}"
    if any("alpha" in model.params for model in models):
        note += " " + page.say("table.compared.penalised")
    if others := [model.name for model in ranked[len(models) :]]:
        note += " " + page.say("table.compared.others", models=page.models(others))
    return Table(page.say("table.compared.title", rows=page.result.split.train_rows), columns, note)
