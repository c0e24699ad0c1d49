"""Which models get a coefficient table, and on which rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.core.inference import MissingTreatment
from reportgen.core.table import Rows
from reportgen.features.encoder import Recipe
from reportgen.features.extras import GroupMean
from reportgen.features.sample import Sample
from reportgen.models.failure import FitError
from reportgen.models.family import Candidate, Family, Setup, family_for
from reportgen.models.least_squares import MAX_TERMS
from reportgen.models.plan import Plan
from reportgen.models.tuned import Comparison, TableFit

MAX_LOST_SHARE = 0.1
BALANCED = 1e-6  # the spread of a term's group means, against its own
GROUPS_PER_TERM = 3

TableRows = tuple[Sample, MissingTreatment]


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
    return _on_the_same_rows([fit for fit in fits if fit], plan)


def _on_the_same_rows(fits: list[TableFit], plan: Plan) -> list[TableFit]:
    """Else a coefficient could differ between two tables only because their rows do."""
    if all(each.sample is fits[0].sample for each in fits):
        return fits
    everything = plan.partition.everything
    sample, missing = _rows_for([each.candidate.recipe for each in fits], everything)

    def again(fit: TableFit) -> TableFit:
        if len(fit.sample) == len(sample):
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
    everything, recipe = plan.partition.everything, candidate.recipe
    sample, missing = rows or everything.once(
        ("table", recipe), lambda: _rows_for([recipe], everything)
    )
    recipe = replace(recipe, indicators=missing == "imputed")
    if not (recipe.formula or family.formula or keeps_key):
        recipe = _between_groups(recipe, plan)
    candidate = replace(candidate, recipe=recipe)
    for each in fitted:
        if (type(each.family), _essence(each.candidate)) == (type(family), _essence(candidate)):
            return each
    try:
        linearised = family.linearise(sample, candidate)
    except FitError:
        return None  # the model's own entry gives the reason
    if linearised is None or not linearised.error_map.size:
        return None
    return TableFit(family, candidate, sample, linearised, missing, added)


def _essence(candidate: Candidate) -> tuple[object, ...]:
    response = candidate.response
    params = {"fit_intercept": True} | candidate.params
    return candidate.recipe, params, response.values_key, response.link, response.quantile


def _between_groups(recipe: Recipe, plan: Plan) -> Recipe:
    """An effect for each group would swallow a column that never varies within one.

    The groups' means of the other terms take the key's place, which leaves those terms' weights
    as they were (Mundlak, 1978).
    """
    structure, everything = plan.structure, plan.partition.everything
    key, nested = structure.groups, set(structure.nested) & set(recipe.features)
    if key not in recipe.features or not nested or everything.columns[key].kind != "category":
        return recipe
    if key == plan.focus:
        return recipe
    recipe = recipe.only(tuple(name for name in recipe.features if name != key))
    encodings = everything.encoder(replace(recipe, extras=())).encodings
    rows, means = everything.ascending(), []
    for encoding in (each for each in encodings if each.sources[0] not in nested):
        matrix = encoding.matrix(everything.columns, rows)
        for term, values in zip(encoding.terms, matrix.T, strict=True):
            mean = GroupMean.of_term(term, values, everything.columns, key)
            if np.std(mean.means) > BALANCED * values.std():
                means.append(mean)
    between = len(means) + sum(each.width for each in encodings if each.sources[0] in nested)
    if GROUPS_PER_TERM * between > structure.group_count:
        return recipe
    return replace(recipe, extras=(*recipe.extras, *means))


def _rows_for(recipes: Sequence[Recipe], everything: Sample) -> TableRows:
    encoders = {name: everything.encoder(each) for each in recipes for name in each.features}
    columns = [everything.columns[name] for name in encoders]
    gapped = [
        each
        for each in columns
        if each.kind != "category" and each.has_gaps
        if encoders[each.name].own_block(each.name).encoding.width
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
