"""A result and its charts without what they say of single levels of private columns.

The levels are hashes by now, but "3fa9… buys the most" still tells of one person.
"""

from collections import Counter
from collections.abc import Collection
from typing import TypeVar

from reportgen.core.charts import Charts
from reportgen.core.drivers import Driver
from reportgen.core.inference import Inference
from reportgen.core.result import ColumnSummary, Miss, ModelResult, Result

Value = TypeVar("Value")


def withheld_result(result: Result, private: Collection[str]) -> Result:
    if not private:
        return result
    columns = [_column(each) if each.name in private else each for each in result.data.columns]
    segments = [each for each in result.accuracy.segments if each.column not in private]
    worst = [_miss(each, private) for each in result.accuracy.worst]
    changed = {
        "data": result.data.model_copy(update={"columns": columns}),
        "models": [_model(each, private) for each in result.models],
        "terms": [each for each in result.terms if not owner_of(each.name, private)],
        "inference": [_table(each, private) for each in result.inference],
        "accuracy": result.accuracy.model_copy(update={"segments": segments, "worst": worst}),
        "drivers": [_driver(each) if each.column in private else each for each in result.drivers],
    }
    return result.model_copy(update=changed)


def withheld_charts(charts: Charts, private: Collection[str]) -> Charts:
    if not private:
        return charts
    paths = [
        each.model_copy(update={"lines": _public(each.lines, private)}) for each in charts.paths
    ]
    weights = {model: _public(terms, private) for model, terms in charts.standardised.items()}
    changed = {
        "features": [each for each in charts.features if each.column not in private],
        "effects": [each for each in charts.effects if each.column not in private],
        "paths": [each for each in paths if each.lines],
        "standardised": {model: terms for model, terms in weights.items() if terms},
    }
    return charts.model_copy(update=changed)


def owner_of(term: str, private: Collection[str]) -> str | None:
    """The private column of which the term is a level, or a product with one."""
    return next((name for name in private if f"*{name}[" in f"*{term}"), None)


def _public(by_term: dict[str, Value], private: Collection[str]) -> dict[str, Value]:
    return {term: value for term, value in by_term.items() if not owner_of(term, private)}


def _column(column: ColumnSummary) -> ColumnSummary:
    # An earlier run may have taken the column for a number.
    kept = ("name", "kind", "role", "used", "missing", "reading", "distinct")
    return ColumnSummary(**{field: getattr(column, field) for field in kept})


def _miss(miss: Miss, private: Collection[str]) -> Miss:
    def public(cells: dict[str, Value]) -> dict[str, Value]:
        return {name: cell for name, cell in cells.items() if name not in private}

    return miss.model_copy(update={"keys": public(miss.keys), "inputs": public(miss.inputs)})


def _driver(driver: Driver) -> Driver:
    kept = driver.model_dump(include={"column", "importance", "stated", "doubt", "overlaps"})
    return Driver(**kept, shape="matters" if driver.shape else None)


def _model(model: ModelResult, private: Collection[str]) -> ModelResult:
    if not model.coefficients:
        return model
    hidden = [
        term for term, value in model.coefficients.items() if value and owner_of(term, private)
    ]
    changed = {
        "coefficients": _public(model.coefficients, private),
        "withheld": dict(Counter(owner_of(term, private) for term in hidden)),
        "nonzero_terms": model.nonzero_terms and max(model.nonzero_terms - len(hidden), 0),
    }
    return model.model_copy(update=changed)


def _table(table: Inference, private: Collection[str]) -> Inference:
    absorbed = dict(table.absorbed)
    for term in (*(each.name for each in table.terms), *table.collinear_terms):
        if column := owner_of(term, private):
            absorbed[column] = absorbed.get(column, 1) + 1  # the reference level has no term
    changed = {
        "absorbed": absorbed,
        "terms": [each for each in table.terms if not owner_of(each.name, private)],
        "anova": [each for each in table.anova if not owner_of(each.term, private)],
        "constant_terms": [each for each in table.constant_terms if not owner_of(each, private)],
        "collinear_terms": [each for each in table.collinear_terms if not owner_of(each, private)],
    }
    return table.model_copy(update=changed)
