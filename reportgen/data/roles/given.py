"""The roles that the config gives to columns, before their cells have a say."""

from collections.abc import Collection

from reportgen.config.references import bound_formula, model_columns
from reportgen.config.schema import Config
from reportgen.core.reading import Role
from reportgen.features.model_formula import columns_of
from reportgen.features.notation import Name
from reportgen.models.catalogue import AUTO

KEPT: tuple[Role, ...] = ("target", "feature", "split")
# Nothing of these columns' cells, not even a unit, may reach a report.
UNDESCRIBED: tuple[Role, ...] = ("excluded", "not_listed", "identifier", "free_text")


def named_by_models(config: Config, names: Collection[str]) -> set[str]:
    return {name for spec in config.models for name in model_columns(spec, names)}


def has_only_formulas(config: Config) -> bool:
    """Then a column that none of them names has no part to play."""
    return all(spec.model_formula and not spec.model_formula.has_dot for spec in config.models)


def is_automatic(config: Config) -> bool:
    """Then no listed model expects a number column to have one slope."""
    return all(spec.type == AUTO for spec in config.models)


def given_roles(config: Config, names: Collection[str]) -> dict[str, Role]:
    """Has no entry for a column whose own cells decide. Later rules overrule earlier ones."""
    roles: dict[str, Role] = {}
    if config.features:
        roles |= dict.fromkeys(names, "not_listed")
    roles |= dict.fromkeys(config.exclude, "excluded")
    if column := config.split.column:
        only_splits = column in roles or config.split.method == "group"
        roles[column] = "split" if only_splits else "feature"
    if config.weights:
        roles[config.weights] = "weights"
    if config.exposure:
        roles[config.exposure] = "exposure"
    roles |= dict.fromkeys(config.features or (), "feature")
    if config.focus:
        roles[config.focus] = "feature"
    roles |= dict.fromkeys(named_by_models(config, names), "feature")
    roles[config.target] = "target"
    return roles


def computed_with(config: Config, names: Collection[str]) -> set[str]:
    """The columns that some formula takes as more than a set of levels."""
    found: set[str] = set()
    for spec in config.models:
        if formula := bound_formula(spec, names):
            terms = (each for term in formula.terms for each in term if each.role != "levels")
            sums = (each for each in formula.variables if not isinstance(each.value, Name))
            found.update(columns_of([*terms, *sums]))
        elif spec.formula:
            found.update(model_columns(spec, names))
    return found
