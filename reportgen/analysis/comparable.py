"""The estimates in a segment's coefficient tables that can be set against other segments'."""

import re
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.core.inference import Inference, TermEstimate
from reportgen.core.reading import Steps
from reportgen.core.result import ColumnSummary, Result
from reportgen.core.segments import ComparedModel
from reportgen.core.terms import MISSING_LEVEL, OTHER_LEVEL, Term

FEWEST_LEVEL_ROWS = 10  # a robust error from fewer is a guess
FEWEST_FREEDOM = 4
ROUNDING = 1e-9  # an error this small beside its estimate is that of an exact fit
NO_EFFECTS = ("intercept", "missing", "group_mean")
# Their knots, centres and scales are each segment's own.
LEARNT = re.compile(r"\b(ns|bs|scale|center)\(")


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
    found, steps = [], result.data.source.steps
    apart = {model.name for model in result.apart}  # of another quantile than the report
    for table in (each for each in result.inference if each.model not in apart):
        if result.data.has_censored_target and not table.censoring:  # limits have flattened it
            continue
        listed = [terms[each.name] for each in table.terms if each.name in terms]
        # A product, or a term dropped as collinear, changes what the other terms mean.
        products = frozenset(term.name for term in listed if term.kind == "product")
        scale = (table.target_transform, table.link, result.structure.event)
        form = (table.model, table.formula, scale, products, frozenset(table.collinear_terms))
        model = ComparedModel(
            name=table.model,
            target_transform=table.target_transform,
            link=table.link,
            quantile=table.quantile,
            confidence=table.confidence,
            segments=1,
        )
        found.append(Estimates(form, model, list(_entries(segment, table, terms, columns, steps))))
    return found


def _entries(
    segment: str,
    table: Inference,
    terms: dict[str, Term],
    columns: dict[str, ColumnSummary],
    steps: Steps | None,
) -> Iterator[Estimate]:
    listed = [terms.get(e.name) or Term(name=e.name, kind="parameter") for e in table.terms]
    entangled = _entangled(listed, columns, steps)
    for each, term in zip(table.terms, listed, strict=True):
        column = columns.get(term.column or "")
        is_wave = term.kind == "time" and term.part != "trend"  # its pieces mean nothing alone
        if term.kind in NO_EFFECTS or is_wave or (column and column.reading.private):
            continue
        if each.open_side or term.name in entangled or LEARNT.search(term.name):
            continue
        versus, step, rows = None, 1.0, table.rows
        if term.kind == "level" and column:
            versus = _reference(column, listed)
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


def _entangled(listed: list[Term], columns: Collection[str], steps: Steps | None) -> set[str]:
    """Beside its square or its products, a column's own term is not its effect."""
    bent = {name for term in listed for name, _ in term.powers}
    bent |= {each.column or each.name for term in listed for each in term.factors}
    if steps:
        bent |= {name for term in listed for name in steps.behind([term.column or ""])[1:]}
    functions = [term.name for term in listed if term.kind == "function"]
    bent |= {name for name in columns for each in functions if _mentions(each, name)}
    plain = (term for term in listed if term.kind in ("number", "level", "time"))
    return {term.name for term in plain if term.column in bent} | (bent & set(functions))


def _mentions(function: str, column: str) -> bool:
    return column in function and bool(re.search(rf"(?<!\w){re.escape(column)}(?![\w(])", function))


def _reference(column: ColumnSummary, listed: list[Term]) -> str | None:
    """A formula may choose its own, and without an intercept there may be none."""
    own = {term.part for term in listed if term.kind == "level" and term.column == column.name}
    absent = [level for level in column.levels if level not in own]
    if column.reference in absent:
        return column.reference
    return absent[0] if len(absent) == 1 else None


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
