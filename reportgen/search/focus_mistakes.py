"""Why a `focus` cannot be answered on this table, found before any fitting."""

import numpy as np

from reportgen.core.table import Dataset
from reportgen.models.aliasing import restating
from reportgen.models.family import Setup
from reportgen.models.least_squares import MAX_TERMS
from reportgen.models.plan import Plan

MAX_LEVELS = 60


def focus_problem(name: str, dataset: Dataset, plan: Plan | None) -> str | None:
    """Without a sound plan, only what is wrong with the column itself."""
    use = next(each for each in dataset.uses if each.reading.name == name)
    if use.reading.private:
        remedy = "Name another column, or set its `private: false`."
        return f"'{name}' is private, so its values cannot be compared in a report. {remedy}"
    if use.reading.kind == "date":
        remedy = "Derive a flag or a number from it, such as before and after, and name that."
        return f"'{name}' is a date. {remedy}"
    if use.role != "feature":
        return f"'{name}' is set aside ({use.role.replace('_', ' ')}). Name another column."
    column = dataset.columns[name]
    values = len(np.unique(column.values[~column.missing()]))
    if values + (column.kind != "number" and column.has_gaps) < 2:
        return f"'{name}' is the same in every row that is used. Name a column that varies."
    if plan is None:
        return None
    setups = [each.setup for each in plan.contenders if name in each.setup.recipe.features]
    if not setups:
        return f"'{name}' is in no model. Add it to a model's formula or features."
    problems = [problem_in(setup, name, values, plan) for setup in setups]
    return problems[0] if all(problems) else None


def problem_in(setup: Setup, name: str, values: int, plan: Plan) -> str | None:
    everything = plan.partition.everything
    design = everything.design(setup.recipe)
    own = [each for each in design.encoder.categories if each.sources == (name,)]
    if any(each.fixed for each in own):
        return f"'{name}' is a fixed effect, and those are not estimated. Move it before the |."
    if own and values > MAX_LEVELS:
        remedy = "Group them with `derive`, or keep some with `where`."
        return f"'{name}' has {values:,} levels; the limit for comparing is {MAX_LEVELS}. {remedy}"
    if own and values >= len(everything):
        return f"'{name}' has one row for each level, so chance cannot be judged. Add rows."
    if not any(name in each.sources and each.width for each in design.encoder.encodings):
        return f"'{name}' is only part of a fixed effect. Give it a term before the |."
    if setup.recipe.formula is None or design.width > min(MAX_TERMS, len(everything) - 2):
        return None
    if others := restating(name, everything, design, plan.response):
        listed = ", ".join(f"'{each}'" for each in others)
        return (
            f"'{name}' cannot be told apart from {listed} in the model '{setup.name}': with those "
            "held equal, it does not vary. Take them out of the formula."
        )
    return None
