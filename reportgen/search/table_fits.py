"""Which models get a coefficient table, and on which rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.features.encoder import Recipe
from reportgen.features.extras import GroupMean
from reportgen.features.sample import Sample
from reportgen.models.censored import allowing_for_limits
from reportgen.models.failure import FitError, models_own
from reportgen.models.family import Candidate, Family, Setup, family_for
from reportgen.models.least_squares import MAX_TERMS
from reportgen.models.plan import Plan
from reportgen.models.small_levels import are_matched_sets
from reportgen.models.tuned import Comparison, TableFit
from reportgen.search.gaps import TableRows, gaps_in

BALANCED = 1e-6  # the spread of a term's group means, against its own
GROUPS_PER_TERM = 3


def table_fits(plan: Plan, comparison: Comparison) -> list[TableFit]:
    models = comparison.models
    # A scale that was tried and lost needs no pages of its own.
    wanted = [
        model
        for model in models
        if model is comparison.winner
        or not (model.family.setup.automatic and model.family.setup.transforms)
    ]
    order = [family.setup.name for family in plan.contenders]
    wanted = [model for model in wanted if model.name in order]
    wanted.sort(key=lambda model: order.index(model.name))
    fits = [table_fit(model.family, model.candidate, plan, added=False) for model in wanted]
    has_linear = any(model.family.setup.type == "linear" for model in models)
    has_linear = has_linear or any(fit and fit.candidate.recipe.formula for fit in fits)
    # Beside a penalised model's formula, the table is of the same terms.
    formulas = [m.candidate for m in models if m.candidate.recipe.formula]
    like = formulas[0] if formulas else Candidate(plan.recipe, plan.response, {})
    if not has_linear and plan.partition.everything.design(like.recipe).width <= MAX_TERMS:
        name_is_free = all(model.name != "linear" for model in models)
        name = "linear" if name_is_free else "linear (added)"
        response = plan.response.model_copy(update={"transform": like.response.transform})
        family = family_for(Setup(name, "linear", like.recipe, response))
        params = {"fit_intercept": like.params.get("fit_intercept", True)}
        fits.append(table_fit(family, family.candidate(params), plan, added=True))
    alike = _on_the_same_rows([fit for fit in fits if fit], plan)
    fair = [each for fit in alike if (each := _not_inflated(fit, plan))]
    standing_in = [each.candidate.recipe for each in fair if each.in_place_of_logistic]
    return [each for each in fair if not (each.added and each.candidate.recipe in standing_in)]


def _not_inflated(table: TableFit, plan: Plan) -> TableFit | None:
    """Least squares on the same terms, where not even a conditional logit would do."""
    fit, recipe = table.linearised, table.candidate.recipe
    if not table.overstates or fit.conditioned_on or len(fit.fit.inputs) < 2:
        return table
    family = family_for(replace(table.family.setup, type="linear", response=plan.response))
    candidate, rows = Candidate(recipe, plan.response, {}), (table.sample, table.missing)
    straight = table_fit(family, candidate, plan, added=False, rows=rows)
    return straight and replace(straight, in_place_of_logistic=True)


def _on_the_same_rows(fits: list[TableFit], plan: Plan) -> list[TableFit]:
    """Else a coefficient could differ between two tables only because their rows do."""
    if all(each.sample is fits[0].sample for each in fits):
        return fits
    sample, missing = gaps_in([each.candidate.recipe for each in fits], plan).rows

    def again(fit: TableFit) -> TableFit:
        if np.array_equal(fit.sample.ascending(), sample.ascending()):
            return fit
        return table_fit(fit.family, fit.candidate, plan, fit.added, rows=(sample, missing)) or fit

    return list(map(again, fits))


def table_fit(
    family: Family,
    candidate: Candidate,
    plan: Plan,
    added: bool,
    fitted: Sequence[TableFit] = (),
    keeps_key: bool = False,
    rows: TableRows | None = None,
) -> TableFit | None:
    """One of `fitted` serves again where it is the same regression."""
    sample, missing = rows or gaps_in([candidate.recipe], plan).rows
    recipe = replace(candidate.recipe, indicators=missing in ("imputed", "mixed"))
    if not (recipe.formula or family.formula or keeps_key):
        recipe = _between_groups(recipe, plan, sample, candidate.response.link == "logit")
    candidate = replace(candidate, recipe=recipe)
    for each in fitted:
        if (type(each.family), _essence(each.candidate)) == (type(family), _essence(candidate)):
            return each
    try:
        with models_own(np.linalg.LinAlgError):
            linearised = family.linearise(sample, candidate)
            if linearised and linearised.width and family.is_least_squares:
                linearised = allowing_for_limits(linearised, sample)
    except FitError:
        return None  # the model's own entry gives the reason
    if linearised is None or not linearised.error_map.size:
        return None
    entangled = gaps_in([recipe], plan).entangled if recipe.indicators else {}
    return TableFit(family, candidate, sample, linearised, missing, added, entangled)


def _essence(candidate: Candidate) -> tuple[object, ...]:
    response = candidate.response
    params = {"fit_intercept": True} | candidate.params
    return candidate.recipe, params, response.values_key, response.link, response.quantile


def _between_groups(recipe: Recipe, plan: Plan, sample: Sample, is_logit: bool) -> Recipe:
    """An effect for each group would swallow a column that never varies within one.

    The groups' means of the other terms take the key's place, which leaves those terms' weights
    as they were (Mundlak, 1978).
    """
    structure, columns = plan.structure, sample.columns
    key, nested = structure.groups, set(structure.nested) & set(recipe.features)
    if key not in recipe.features or not nested or columns[key].kind != "category":
        return recipe
    if key == plan.focus:
        return recipe
    if (
        is_logit
        and plan.focus not in nested
        and are_matched_sets(columns[key], sample, plan.response)
    ):
        # Such columns then tell nothing, and group means would inflate the others' log-odds.
        kept = tuple(name for name in recipe.features if name not in nested)
        extras = tuple(each for each in recipe.extras if not nested & set(each.sources))
        return replace(recipe, features=kept, extras=extras)
    recipe = recipe.only(tuple(name for name in recipe.features if name != key))
    encodings = sample.encoder(replace(recipe, extras=())).encodings
    rows, means = sample.ascending(), []
    keys = {key: columns[key].take(rows)}
    for encoding in (each for each in encodings if each.sources[0] not in nested):
        matrix = encoding.matrix(columns, rows)
        for term, values in zip(encoding.terms, matrix.T, strict=True):
            mean = GroupMean.of_term(term, values, keys, key)
            if np.std(mean.means) > BALANCED * values.std():
                means.append(mean)
    between = len(means) + sum(each.width for each in encodings if each.sources[0] in nested)
    if GROUPS_PER_TERM * between > structure.group_count:
        return recipe
    return replace(recipe, extras=(*recipe.extras, *means))
