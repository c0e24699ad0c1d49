"""The estimates in a segment's coefficient tables that can be set against other segments'."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.core.inference import Inference, TermEstimate
from reportgen.core.result import ColumnSummary, Result
from reportgen.core.segments import ComparedModel
from reportgen.core.terms import MISSING_LEVEL, OTHER_LEVEL, Term

FEWEST_LEVEL_ROWS = 10  # a robust error from fewer is a guess
FEWEST_FREEDOM = 4
ROUNDING = 1e-9  # an error this small beside its estimate is that of an exact fit


@dataclass(frozen=True)
class Estimate:
    segment: str
    term: Term
    versus: str | None  # of a level, its reference
    step: float  # of a number, a round change of about its spread
    value: float
    robust_error: float
    classical_error: float
    freedom: float


@dataclass(frozen=True)
class Estimates:
    """One coefficient table of one segment. Tables of equal `form` estimate the same things."""

    form: Hashable
    model: ComparedModel
    entries: list[Estimate]


def estimates_of(segment: str, result: Result) -> list[Estimates]:
    columns = {column.name: column for column in result.data.columns}
    # A result does not list the terms that are just a column.
    terms = {name: Term(name=name, kind="number", column=name) for name in columns}
    terms |= {term.name: term for term in result.terms}
    found = []
    for table in result.inference:
        listed = [terms[each.name] for each in table.terms if each.name in terms]
        # A product, or a term dropped as collinear, changes what the other terms mean.
        products = frozenset(term.name for term in listed if term.kind == "product")
        scale = (table.target_transform, table.link, result.structure.event)
        form = (table.model, table.formula, scale, products, frozenset(table.collinear_terms))
        model = ComparedModel(
            name=table.model,
            target_transform=table.target_transform,
            link=table.link,
            confidence=table.confidence,
            segments=1,
        )
        found.append(Estimates(form, model, list(_entries(segment, table, terms, columns))))
    return found


def _entries(
    segment: str, table: Inference, terms: dict[str, Term], columns: dict[str, ColumnSummary]
) -> Iterator[Estimate]:
    for each in table.terms:
        term = terms.get(each.name) or Term(name=each.name, kind="parameter")
        column = columns.get(term.column or "")
        is_wave = term.kind == "time" and term.part != "trend"  # its pieces mean nothing alone
        if term.kind in ("intercept", "missing") or is_wave or (column and column.reading.private):
            continue
        versus, step, rows = None, 1.0, table.rows
        if term.kind == "level" and column:
            versus = column.reference
            pair = {str(term.part), str(versus)}
            rows = min(column.levels.get(level, 0) for level in pair)
            if rows < FEWEST_LEVEL_ROWS or pair & {OTHER_LEVEL, MISSING_LEVEL}:
                continue
        elif term.kind == "number" and column and column.std > 0:
            step = _round_step(column)
        errors = (each.robust_std_error, each.std_error)
        if all(ROUNDING * abs(each.estimate) < error < np.inf for error in errors):
            freedom = min(rows - 1, _freedom(each, table))
            if freedom >= FEWEST_FREEDOM:
                yield Estimate(segment, term, versus, step, each.estimate, *errors, freedom)


def _round_step(column: ColumnSummary) -> float:
    if column.distinct == 2:  # such as a flag, which has only the one step
        return column.max - column.min
    return float(10 ** np.floor(np.log10(2 * column.std)))


def _freedom(term: TermEstimate, table: Inference) -> float:
    """The table's interval tells how few independent groups or stretches are behind the error."""
    upper = (1 + table.confidence) / 2
    reach = (term.robust_ci_high - term.estimate) / max(term.robust_std_error, term.std_error)
    implied = special.stdtridf(upper, reach) if reach > special.ndtri(upper) else np.inf
    return float(np.fmin(implied, table.rows - len(table.terms)))
