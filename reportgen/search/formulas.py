"""What can be wrong with a model's formula on this table."""

from collections.abc import Iterator

import numpy as np

from reportgen.core.names import suggest
from reportgen.core.syntax import ExpressionError
from reportgen.core.table import Dataset
from reportgen.features.encoder import Recipe
from reportgen.features.expressions import levels_of, values_of
from reportgen.features.model_formula import MAX_TERMS, Formula
from reportgen.features.notation import Call, Constant, Name, Node, columns_in, written
from reportgen.features.sample import Sample
from reportgen.features.variables import CALENDAR, Variable


def formula_problems(recipe: Recipe, dataset: Dataset, train: Sample) -> list[str]:
    formula = recipe.formula
    if formula is None:
        return []
    if problems := [str(each) for each in _errors(formula, dataset)]:
        return problems
    if (width := train.encoder(recipe).width) > MAX_TERMS:
        problem = f"its levels make {width:,} terms; the limit is {MAX_TERMS:,}."
        return [f"{problem} Put a column of many levels after |, or use fewer interactions."]
    return []


def _errors(formula: Formula, dataset: Dataset) -> Iterator[ExpressionError]:
    for variable in formula.variables:
        value = variable.value
        if isinstance(value, Name) and variable.role in ("value", "levels"):
            yield from _reference_errors(variable, dataset)
        elif errors := list(_kind_errors(value, dataset)):
            yield from errors
        else:
            yield from _undefined(value, dataset)
            yield from _reference_errors(variable, dataset)


def _kind_errors(node: Node, dataset: Dataset) -> Iterator[ExpressionError]:
    match node:
        case Name(name) if dataset.columns[name].kind == "category":
            problem = f"'{name}' is a category, so it cannot stand in a function or a power."
            yield ExpressionError(node.at, f"{problem} Use it alone, or set its `kind: number`.")
        case Call(_, (Name(name), Constant(str(level)))):
            yield from _level_errors(Name(name), level, node.at, dataset, is_test=True)
        case Call(part, (Name(name),)) if part in CALENDAR:
            if dataset.columns[name].kind != "date":
                problem = f"{part} takes a date, and '{name}' is none. Set its `kind: date`."
                yield ExpressionError(node.at, problem)
        case Call(_, arguments):
            for each in arguments:
                yield from _kind_errors(each, dataset)


def _reference_errors(variable: Variable, dataset: Dataset) -> Iterator[ExpressionError]:
    if variable.reference is not None:
        yield from _level_errors(variable.value, variable.reference, variable.at, dataset)


def _level_errors(
    node: Node, level: str, at: int, dataset: Dataset, is_test: bool = False
) -> Iterator[ExpressionError]:
    name = written(node)
    if any(dataset.columns[each].reading.private for each in columns_in(node)):
        yield ExpressionError(at, f"'{name}' is private, so a formula cannot quote its values.")
    elif is_test and dataset.columns[name].kind != "category":
        yield ExpressionError(at, f"'{name}' is no category. Compare it with a number, unquoted.")
    elif level not in (levels := levels_of(name, (node,), dataset.columns).levels):
        yield ExpressionError(at, f"'{level}' is not a level of '{name}'. {suggest(level, levels)}")


def _undefined(node: Node, dataset: Dataset) -> Iterator[ExpressionError]:
    """Leaving such rows out for one model would score the models on different rows."""
    sources = [dataset.columns[name] for name in columns_in(node)]
    numbers = [each for each in sources if each.kind != "category"]
    fills = {each.name: float(np.nanmedian(each.values)) for each in numbers if each.has_gaps}
    values = values_of(node, dataset.columns, slice(None), fills)
    rows = np.flatnonzero(~(np.abs(values) < 1e100))
    if len(rows):
        held = ", ".join(f"{each.name} = {each.values[rows[0]]:g}" for each in numbers)
        first = f"row {dataset.table.row_numbers[rows[0]]:,} ({held})"
        place = first if len(rows) == 1 else f"{len(rows):,} rows, the first being {first}"
        remedy = "Leave them out with `where`, or use a function that suits them, such as log1p."
        yield ExpressionError(node.at, f"{written(node)} has no value in {place}. {remedy}")
