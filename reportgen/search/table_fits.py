"""Which models get a coefficient table, and on which rows."""

from dataclasses import replace

import numpy as np

from reportgen.core.inference import MissingTreatment
from reportgen.core.table import Rows
from reportgen.features.encoder import Recipe
from reportgen.features.sample import Sample
from reportgen.models.failure import FitError
from reportgen.models.family import Candidate, Family, Setup, family_for
from reportgen.models.least_squares import MAX_TERMS
from reportgen.models.plan import Plan
from reportgen.models.tuned import Comparison, TableFit

MAX_LOST_SHARE = 0.1


def table_fits(plan: Plan, comparison: Comparison) -> list[TableFit]:
    everything = plan.partition.everything
    models = comparison.models
    # A scale that was tried and lost needs no pages of its own.
    wanted = [
        model
        for model in models
        if model is comparison.winner
        or not (model.family.setup.automatic and model.family.setup.transforms)
    ]
    fits = [_table_fit(model.family, model.candidate, everything, added=False) for model in wanted]
    has_linear = any(model.family.setup.type == "linear" for model in models)
    has_linear = has_linear or any(fit and fit.candidate.recipe.formula for fit in fits)
    # Beside a penalised model's formula, the table is of the same terms.
    formulas = [m.candidate for m in models if m.candidate.recipe.formula]
    like = formulas[0] if formulas else Candidate(plan.recipe, plan.response, {})
    if not has_linear and everything.design(like.recipe).width <= MAX_TERMS:
        name_is_free = all(model.name != "linear" for model in models)
        name = "linear" if name_is_free else "linear (added)"
        response = plan.response.model_copy(update={"transform": like.response.transform})
        family = family_for(Setup(name, "linear", like.recipe, response))
        params = {"fit_intercept": like.params.get("fit_intercept", True)}
        fits.append(_table_fit(family, family.candidate(params), everything, added=True))
    return [fit for fit in fits if fit]


def _table_fit(
    family: Family, candidate: Candidate, everything: Sample, added: bool
) -> TableFit | None:
    recipe = candidate.recipe
    sample, missing = everything.once(("table", recipe), lambda: _rows_for(recipe, everything))
    candidate = replace(candidate, recipe=replace(recipe, indicators=missing == "imputed"))
    try:
        linearised = family.linearise(sample, candidate)
    except FitError:
        return None  # the model's own entry gives the reason
    if linearised is None or not linearised.error_map.size:
        return None
    return TableFit(family, candidate, sample, linearised, missing, added)


def _rows_for(recipe: Recipe, everything: Sample) -> tuple[Sample, MissingTreatment]:
    columns = [everything.columns[name] for name in recipe.features]
    encoder = everything.encoder(recipe)
    gapped = [
        each
        for each in columns
        if each.kind != "category" and each.has_gaps and encoder.own_block(each.name).encoding.width
    ]
    if not gapped:
        return everything, "none"
    complete = np.ones(len(everything), bool)
    for column in gapped:
        complete &= ~column.missing()
    loses_many = np.count_nonzero(~complete) >= MAX_LOST_SHARE * len(complete)
    loses_a_level = any(
        _level_count(each.values[complete]) < _level_count(each.values)
        for each in columns
        if each.kind == "category"
    )
    if loses_many or loses_a_level:
        return everything, "imputed"
    return everything.of(np.flatnonzero(complete)), "complete_rows"


def _level_count(codes: Rows) -> int:
    return int(np.count_nonzero(np.bincount(codes + 1)))
