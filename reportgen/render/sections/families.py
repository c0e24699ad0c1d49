"""What a reader must know of a table's family, its weights, and any rows that it left out."""

import math

from reportgen.core.inference import Inference, Separation
from reportgen.core.result import ModelResult
from reportgen.render.page import Page
from reportgen.render.wording import numbers


def left_side(page: Page, model: ModelResult | Inference) -> str:
    if model.link == "logit":
        return page.say("coefficients.log_odds", target=page.target, event=page.outcomes["event"])
    left = f"{page.target} / {page.label(page.exposure)}" if page.exposure else page.target
    if model.link:
        return page.say("family.log_mean", target=left)
    left = f"{model.target_transform}({left})" if model.target_transform else left
    quantile = model.quantile if isinstance(model, Inference) else model.share
    return (
        page.say("family.quantile_of", target=left, aim=page.share(quantile)) if quantile else left
    )


def family_notes(page: Page, table: Inference) -> list[str]:
    say, notes = page.say, []
    if table.separation:
        notes.append(say("family.separated_rows", reasons=separations(page, table.separation)))
    if table.link == "logit":
        notes.append(say("coefficients.logistic"))
        if table.conditioned_on:
            notes.append(say("family.conditional", column=page.label(table.conditioned_on)))
        if table.model in page.conclusions.overstated_tables:
            notes.append(say("family.few_rows_per_level"))
    elif table.link:
        notes.append(say("family.log_link", target=page.target))
    elif table.quantile:
        notes.append(say("family.quantile", quantile=left_side(page, table)))
    elif page.is_binary:
        notes.append(say("coefficients.linear_probability", predicted=page.predicted))
    if table.in_place_of_logistic:
        notes.append(say("family.in_place_of_logistic"))
    if table.is_overdispersed:
        notes.append(overdispersion(page, table))
    if table.type == "negative_binomial" and not table.dispersion:
        notes.append(say("family.no_dispersion"))
    if table.exposure:
        notes.append(say("family.exposure", column=page.label(table.exposure)))
    if table.weights:
        notes.append(say("family.weights", column=page.label(table.weights)))
    return notes


def overdispersion(page: Page, table: Inference) -> str:
    return page.say(
        "family.overdispersed",
        ratio=numbers.fixed(table.overdispersion, 1),
        factor=numbers.fixed(math.sqrt(table.overdispersion), 1),
    )


def separations(page: Page, found: list[Separation]) -> str:
    def one(each: Separation) -> str:
        if not each.columns:
            return page.say("family.by_several_terms", rows=each.rows)
        what = page.term(each.term) if each.term else page.labels(each.columns)
        key = "family.by_levels" if each.levels and not each.term else "family.by_term"
        return page.say(key, what=what, count=each.levels, rows=each.rows)

    return page.say.listing(map(one, found))
